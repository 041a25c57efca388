//! A hidden trait that repeats the name of each method, and that no type ever has.
//!
//! ```text
//! trait __DuckExtNames { fn color(&mut self) -> Unclaimed { Unclaimed } }
//! impl<H: Host<Duck>> __DuckExtNames for H where for<'never> Duck: Host<Duck> {}
//! ```
//!
//! The compiler shows a bound's own message only if the type that lacks it is the receiver's, down to
//! its lifetimes. `&self` shortens those, so a `&Duck` or a view never matches; `&mut self` keeps them.
//! This works wherever the trait is in scope. The check against shadowing uses the same methods.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Generics, parse_quote};

use super::attrs::{Place, route};
use super::generics::push_predicate;
use super::{Context, as_generated, deprecation, hosts};

pub(super) struct Names<'n> {
    context: &'n Context<'n>,
    name: Ident,
    pub(super) generics: Generics,
    pub(super) methods: Vec<Method>,
}

pub(super) struct Method {
    pub(super) cfg: TokenStream,
    pub(super) name: Ident,
    pub(super) arity: usize,
}

impl<'n> Names<'n> {
    pub(super) fn new(context: &'n Context) -> Self {
        let name = format_ident!("__{}Names", context.category.header.ident.unraw());
        let (mut methods, mut seen) = (Vec::new(), HashSet::new());
        for member in &context.category.members {
            let cfg = route(&member.attrs, Place::Expression);
            for (name, arity) in member.methods() {
                // Attribute macros may choose between two methods of one name.
                if seen.insert((name.unraw(), cfg.to_string())) {
                    methods.push(Method { cfg: cfg.clone(), name: as_generated(name), arity });
                }
            }
        }
        Self { context, name: as_generated(&name), generics: context.free_generics(), methods }
    }

    pub(super) fn trait_ref(&self) -> TokenStream {
        let (name, (_, arguments, _)) = (&self.name, self.generics.split_for_impl());
        quote!(#name #arguments)
    }

    pub(super) fn declaration(&self) -> TokenStream {
        let Self { context, name, generics, methods } = self;
        let (private, vis, where_clause) =
            (&context.private, context.crate_visibility(), &generics.where_clause);
        let lints = route(&context.category.attrs, Place::Helper);
        let methods = methods.iter().map(|Method { cfg, name, arity }| {
            let parameters = (0..*arity).map(|_| quote!(_: ()));
            quote!(#cfg fn #name(&mut self, #(#parameters),*) -> #private::Unclaimed { #private::Unclaimed })
        });
        quote!(#[doc(hidden)] #lints #vis trait #name #generics #where_clause { #(#methods)* })
    }

    pub(super) fn implementation(&self) -> TokenStream {
        let (context, name) = (self.context, self.trait_ref());
        let host = deprecation::implementor(context, quote!(__AssocHost));
        let implement = |(cfg, is_local)| {
            let (mut generics, bound) = (self.generics.clone(), hosts::receiver_bound(context, is_local));
            generics.params.push(parse_quote!(__AssocHost: ?::core::marker::Sized));
            push_predicate(&mut generics, quote!(__AssocHost: #bound));
            // The target is on the compiler's list of types that were tried, so naming it adds no line.
            let never = context.target.as_ref().map_or_else(|| quote!(()), |target| quote!(#target));
            push_predicate(&mut generics, quote!(for<'__never> #never: #bound));
            let (generics, _, where_clause) = generics.split_for_impl();
            quote!(#cfg impl #generics #name for #host #where_clause {})
        };
        context.threadings().into_iter().map(implement).collect()
    }
}
