//! Which types a category is implemented for, in each of its forms.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::Generics;

use super::generics::{add_static_bounds, fresh_lifetime, fresh_type, push_predicate};
use super::{Context, storage};
use crate::types::{mentions, pointee};

/// Lets `impl DuckExt` and `dyn DuckExt` be used as hosts of a duck.
pub(super) fn supertraits(context: &Context) -> Vec<TokenStream> {
    let Context { krate, category, .. } = context;
    // A supertrait cannot have an elided lifetime.
    let target = context.target.as_ref().filter(|_| context.elided.is_empty());
    match (category.args.scoped, target) {
        _ if category.args.is_broken => Vec::new(),
        (true, _) => {
            let deref = target.map(|target| quote!(::core::ops::Deref<Target = #target>));
            deref.into_iter().chain((!context.target_borrows).then(|| quote!(#krate::AnyHost))).collect()
        }
        (false, Some(target)) => vec![quote!(#krate::Host<#target>)],
        (false, None) if context.target.is_none() => vec![quote!(#krate::SharedHost)],
        (false, None) => vec![quote!(#krate::AnyHost)],
    }
}

/// The bound whose message a wrong receiver gets. The compiler shows it only if no other trait is
/// unmet, so the implementation asks for this one alone.
pub(super) fn receiver_bound(context: &Context, is_local: bool) -> TokenStream {
    let Context { krate, private, lifetime, target, .. } = context;
    if context.category.args.scoped {
        let local = if is_local { "Local" } else { "" };
        let borrowed = if needs_borrowed_view(context) { "Borrowed" } else { "" };
        let is_for_handles = context.category.args.handle;
        let name = if is_for_handles {
            format_ident!("HandleViewOf")
        } else {
            format_ident!("{local}{borrowed}ViewOf")
        };
        let target = target.as_ref().map_or_else(|| quote!(#private::AnyType), ToTokens::to_token_stream);
        return quote!(#private::#name<#lifetime, #target>);
    }
    match (&context.host, target, is_local) {
        (Some(host), ..) => quote!(#private::SameHost<#host>),
        (None, Some(target), true) => quote!(#private::RcOrLocalObjectOf<#target>),
        (None, Some(target), false) => match pointee(target) {
            Some(inner) => quote!(#private::HostOfPointer<#target, #inner>),
            None => quote!(#private::ArcRcOrObjectOf<#target>),
        },
        (None, None, _) => {
            let threading = storage::threading(is_local);
            quote!(#private::ArcOrRc<#krate::policy::#threading>)
        }
    }
}

/// A body that passes parts of `self.get()` to `of` needs its host borrowed for as long as the scope.
fn needs_borrowed_view(context: &Context) -> bool {
    let category = context.category;
    let descends =
        || category.bodies().any(|body| ["get", "scope", "of"].iter().all(|word| mentions(body, word)));
    category.scope_lifetime().is_some() || (!category.words.contains("of_shared") && descends())
}

/// The generics and the type of the implementation.
pub(super) fn implementor(context: &Context, is_local: bool) -> (Generics, TokenStream) {
    let Context { krate, category, .. } = context;
    let mut generics = context.target_generics();
    let any = fresh_type(category, "ThisHost");
    let (params, host) = match &context.host {
        _ if category.args.is_broken => (vec![quote!(#any)], quote!(#any)),
        Some(host) => {
            // If an alias is no host, this spares each accessor an error of its own.
            if let (Some(target), None, false) =
                (&context.target, pointee(host), context.is_generic() || context.target_borrows)
            {
                push_predicate(&mut generics, quote!(#host: #krate::Host<#target>));
            }
            if is_local {
                push_predicate(&mut generics, quote!(#host: #krate::AnyHost<#krate::policy::Nonatomic>));
            }
            (Vec::new(), quote!(#host))
        }
        None if category.args.scoped => view(context, is_local, &mut generics),
        None => {
            let bound = receiver_bound(context, is_local);
            (vec![quote!(#any: ?::core::marker::Sized + #bound)], quote!(#any))
        }
    };
    generics.params.extend(params.into_iter().flat_map(syn::parse2::<syn::GenericParam>));
    add_static_bounds(&mut generics, &category.header.generics);
    let supertraits = &category.header.supertraits;
    if !supertraits.is_empty() {
        push_predicate(&mut generics, quote!(Self: #supertraits));
    }
    (generics, host)
}

fn view(context: &Context, is_local: bool, generics: &mut Generics) -> (Vec<TokenStream>, TokenStream) {
    let Context { krate, lifetime, category, .. } = context;
    let view = fresh_lifetime(category, "view");
    let mut params = vec![quote!(#view)];
    if category.scope_lifetime().is_none() {
        params.push(quote!(#lifetime));
    }
    let mut parameter = |stem, bound: TokenStream| {
        let name = fresh_type(category, stem);
        params.push(quote!(#name: #bound));
        quote!(#name)
    };
    let kind = match (needs_borrowed_view(context), &context.target) {
        (_, Some(target)) if category.args.handle => quote!(#krate::ByHandle<#target>),
        (true, Some(target)) => quote!(#krate::Borrowed<#lifetime, #target>),
        (true, None) => {
            let target = parameter("ThisTarget", quote!(?::core::marker::Sized + 'static));
            quote!(#krate::Borrowed<#lifetime, #target>)
        }
        (false, Some(_)) => parameter("ThisKind", receiver_bound(context, is_local)),
        (false, None) => parameter("ThisKind", quote!(#krate::ViewKind<#lifetime, Target: 'static>)),
    };
    let flavor = if is_local {
        quote!(#krate::policy::Nonatomic)
    } else {
        parameter("ThisFlavor", quote!(#krate::policy::Threading))
    };
    if let Some(handle) = context.target.as_ref().filter(|_| category.args.handle && !is_local) {
        push_predicate(generics, quote!(#handle: #krate::policy::Shareable<#flavor>));
    }
    // Leaves a handle that lacks `Hash` or the like with only the error that says so.
    if category.args.handle && !context.target_borrows {
        push_predicate(generics, quote!(Self: #krate::AnyHost));
    }
    (params, quote!(#krate::View<#view, #lifetime, #kind, #flavor>))
}
