//! A `host =` type that is not spelt like a host. Only the compiler can tell an alias from a mistake.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Generics, Type, WherePredicate, parse_quote};

use super::Context;
use crate::types::{pointee, without_parameters};

/// The type inside `host`.
pub(super) fn target(private: &TokenStream, host: &Type, parameters: &Generics) -> Type {
    pointee(host).unwrap_or_else(|| {
        let is_host = without_parameters(host, parameters)
            .map(|host| quote!(<{ use #private::NoDeref as _; #private::Derefs::<#host>::IS_HOST }>));
        parse_quote!(<#host as #private::Holds #is_host>::Held)
    })
}

/// The one error for a type that is no host.
pub(super) fn check(context: &Context) -> Option<TokenStream> {
    let (private, alias) = (&context.private, checked_alias(context)?);
    Some(quote!(const _: () = #private::assert_host::<#alias>();))
}

/// Spares each accessor an error of its own. The `for` keeps the compiler from testing it.
pub(super) fn assumption(context: &Context) -> Option<WherePredicate> {
    let Context { krate, host, target, .. } = context;
    checked_alias(context).and_then(|_| syn::parse2(quote!(for<'__never> #host: #krate::Host<#target>)).ok())
}

fn checked_alias(context: &Context) -> Option<Type> {
    let alias = context.host.as_ref().filter(|host| pointee(host).is_none())?;
    without_parameters(alias, &context.storage_generics)
}
