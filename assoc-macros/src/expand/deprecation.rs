//! Implements a `#[deprecated]` category without a warning, and without hiding those of its bodies.
//!
//! Only code inside a deprecated item may name it freely, so that is where the implementations go.
//!
//! ```text
//! #[deprecated]
//! trait DuckExt {
//!     fn __assoc_implementations() where Self: Sized { const _: () = { impl<H> DuckExt for __AssocSame<H> { .. } }; }
//! }
//! ```

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::Context;

/// Puts the hidden `items` in a block: the first result goes inside the trait, and the second beside it.
pub(super) fn place(
    context: &Context,
    attrs: &TokenStream,
    items: &TokenStream,
) -> (TokenStream, TokenStream) {
    if context.category.attrs.find("deprecated").is_none() {
        return (quote!(), quote!(#attrs const _: () = { #items };));
    }
    let inside = quote! {
        #[doc(hidden)]
        fn __assoc_implementations() where Self: ::core::marker::Sized {
            #attrs const _: () = {
                type __AssocSame<T> = T;
                #items
            };
        }
    };
    (inside, quote!())
}

/// The type after an implementation's `for`. In a function, `non_local_definitions` wants a local name there.
pub(super) fn implementor(context: &Context, host: impl ToTokens) -> TokenStream {
    match context.category.attrs.find("deprecated") {
        Some(_) => quote!(__AssocSame<#host>),
        None => quote!(#host),
    }
}

/// For a subtrait, which must stand beside the category. It has none of the user's code.
pub(super) fn allow(context: &Context) -> Option<TokenStream> {
    let conditions = &context.category.attrs.find("deprecated")?.conditions;
    Some(quote!(#[cfg_attr(all(#(#conditions),*), allow(deprecated))]))
}
