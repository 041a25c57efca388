//! Which types a category is implemented for, in each of its forms.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Generics, ItemTrait};

use super::generics::{add_static_bounds, fresh_lifetime, fresh_type, push_predicate};
use super::{Context, named_host, storage};
use crate::types::pointee;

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
/// unmet, so an implementation asks for this one alone.
pub(super) fn receiver_bound(context: &Context, is_local: bool) -> TokenStream {
    let target = context.target.as_ref().map(ToTokens::to_token_stream);
    let Context { krate, private, category, .. } = context;
    let name = receiver_trait(context, is_local);
    match (&context.host, target) {
        (Some(host), target) => quote!(#name<#host, #target>),
        (None, None) if category.args.scoped => quote!(#name<#private::AnyType>),
        (None, None) => {
            let threading = storage::threading(is_local);
            quote!(#name<#krate::policy::#threading>)
        }
        (None, Some(target)) => match context.target.as_ref().and_then(pointee) {
            Some(inner) if !category.args.scoped && !is_local => {
                quote!(#private::HostOfPointer<#target, #inner>)
            }
            _ => quote!(#name<#target>),
        },
    }
}

pub(super) fn receiver_trait(context: &Context, is_local: bool) -> TokenStream {
    let Context { private, category, .. } = context;
    let name = match (category.args.scoped, category.needs_borrowed_view(), is_local) {
        _ if category.args.handle => quote!(MustBeAViewFromScopeOfHandle),
        (true, false, false) => quote!(MustBeAViewFromScopeOf),
        (true, false, true) => quote!(MustBeAViewFromLocalScopeOf),
        (true, true, false) => quote!(MustBeABorrowedViewFromScopeOf),
        (true, true, true) => quote!(MustBeABorrowedViewFromLocalScopeOf),
        _ if context.host.is_some() => quote!(MustBeTheHost),
        _ if context.target.is_none() => quote!(MustBeInArcOrRc),
        (false, _, false) => quote!(MustBeInArcRcOrObject),
        (false, _, true) => quote!(MustBeInRcOrLocalObject),
    };
    quote!(#private::#name)
}

/// The generics and the type of the implementation.
pub(super) fn implementor(context: &Context, is_local: bool) -> (Generics, TokenStream) {
    let Context { krate, category, .. } = context;
    let mut generics = context.target_generics();
    let any = fresh_type(category, "ThisHost");
    let (params, host) = match &context.host {
        _ if category.args.is_broken => (vec![quote!(#any)], quote!(#any)),
        Some(host) => {
            generics.make_where_clause().predicates.extend(named_host::assumption(context));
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
    add_declared_bounds(context, &mut generics);
    (generics, host)
}

/// What the trait's header asks of any implementation.
pub(super) fn add_declared_bounds(context: &Context, generics: &mut Generics) {
    let ItemTrait { generics: declared, supertraits, .. } = &context.category.header;
    add_static_bounds(generics, declared);
    if !supertraits.is_empty() {
        push_predicate(generics, quote!(Self: #supertraits));
    }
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
    let kind = match (category.needs_borrowed_view(), &context.target) {
        (_, Some(target)) if category.args.handle => quote!(#krate::ByHandle<#target>),
        (true, Some(target)) => quote!(#krate::Borrowed<#lifetime, #target>),
        (true, None) => {
            let target = parameter("ThisTarget", quote!(?::core::marker::Sized + 'static));
            quote!(#krate::Borrowed<#lifetime, #target>)
        }
        (false, Some(target)) => parameter("ThisKind", quote!(#krate::ViewKind<#lifetime, Target = #target>)),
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
