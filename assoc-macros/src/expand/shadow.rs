//! Refuses a method that is named like one of the target's own.
//!
//! ```text
//! fn check(target: &mut String) where for<'never> str: __TextNames {
//!     assert_unclaimed((*target).lines());    // finds any other method first
//! }
//! ```
//!
//! A clash with another arity also gets the compiler's error for that. A path would spare it, but finds
//! functions with no `self`, and is ambiguous beside a trait's method.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Type, parse_quote};

use super::Context;
use super::generics::push_predicate;
use super::names::{Method, Names};
use crate::types::{first_type_argument, without_parameters};

/// The compiler's time for a function grows faster than its length.
const CHECKS_PER_FUNCTION: usize = 64;

pub(super) fn expand(context: &Context, names: &Names) -> TokenStream {
    let Context { private, target: Some(target), category, .. } = context else { return quote!() };
    let allowed: HashSet<Ident> = category.args.shadows.iter().map(IdentExt::unraw).collect();
    let methods = names.methods.iter().filter(|method| !allowed.contains(&method.name.unraw()));
    let checks = methods.map(|Method { cfg, name, arity }| {
        let arguments = (0..*arity).map(|_| quote!(#private::any_argument()));
        let call = quote_spanned!(name.span()=> (*__target).#name(#(#arguments),*));
        quote!(#cfg #private::assert_unclaimed(#call);)
    });

    let mut generics = names.generics.clone();
    let concrete = without_parameters(target, &context.storage_generics);
    let depth = concrete.as_ref().map_or_else(|| generic_depth(private, target), |ty| depth(private, ty));
    let target = concrete.as_ref().unwrap_or(target);
    let chain = quote!(<#target as #private::DerefChain<__ASSOC_DEPTH>>);
    let names = names.trait_ref();
    push_predicate(&mut generics, quote!(for<'__never> #chain::Last: #names));
    if concrete.is_some() {
        for step in [quote!(First), quote!(Second), quote!(Third)] {
            push_predicate(&mut generics, quote!(for<'__never> #chain::#step: ::core::ops::DerefMut));
        }
    }
    let (generics, _, where_clause) = generics.split_for_impl();
    let checks: Vec<_> = checks.collect();
    let functions = checks.chunks(CHECKS_PER_FUNCTION).enumerate().map(|(number, checks)| {
        let name = format_ident!("__assoc_check{number}");
        quote!(fn #name #generics (__target: &mut (#target)) #where_clause { #(#checks)* })
    });
    quote! {
        const _: () = {
            use #private::NoDeref as _;
            const __ASSOC_DEPTH: ::core::primitive::usize = #depth;
            #(#functions)*
        };
    }
}

/// How many `Deref`s to look through.
fn depth(private: &TokenStream, target: &Type) -> TokenStream {
    let derefs = quote!(#private::Derefs::<#target>);
    // Nothing behind a `&` can be borrowed mutably, so the chain ends at one.
    quote!(#private::depth(&[
        #derefs::FIRST && !#derefs::FIRST_REF,
        #derefs::SECOND && !#derefs::SECOND_REF,
        #derefs::THIRD && !#derefs::THIRD_REF,
    ]))
}

/// A constant cannot name a parameter, and only for a `Vec` is it safe to put another type in its place.
fn generic_depth(private: &TokenStream, target: &Type) -> TokenStream {
    let mut sample = target.clone();
    match first_type_argument(&mut sample) {
        Some((name, element)) if name == "Vec" => *element = parse_quote!(()),
        _ => return quote!(0),
    }
    // An allocator or a lifetime would still name a parameter.
    if quote!(#sample).to_string().contains([',', '\'']) {
        quote!(0)
    } else {
        quote!(#private::depth(&[#private::Derefs::<#sample>::FIRST_MUT]))
    }
}
