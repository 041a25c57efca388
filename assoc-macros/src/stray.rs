//! A `#[property]` that comes out of a macro call in a category, after the category has been expanded.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Error, TraitItemFn};

use crate::expand::stub;

/// The error, and a method that spares its callers another.
pub(crate) fn property(item: TokenStream) -> TokenStream {
    let message = "`#[category]` cannot see a property that a macro call declares: \
        make the macro generate the whole category instead";
    let error = Error::new(Span::call_site(), message).into_compile_error();
    let method = syn::parse2(item).ok().map(|TraitItemFn { sig, .. }| {
        let body = stub();
        quote!(#sig #body)
    });
    quote!(#error #method)
}
