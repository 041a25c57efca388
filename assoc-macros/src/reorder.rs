//! Lets `#[async_trait]` run first, wherever it is written. It must see a method's body in the trait
//! to add the bounds that the body needs.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Attribute;
use syn::parse::{ParseStream, Parser};

use crate::model::Category;

/// The option that prevents a second move, as an unresolved `async_trait` stays on the trait.
pub(crate) const MARKER: &str = "__reordered";

/// The same item, with `#[category]` moved below `#[async_trait]`, if it has that attribute.
pub(crate) fn after_async_trait(
    category: &Category,
    args: TokenStream,
    item: TokenStream,
) -> Option<TokenStream> {
    if category.args.is_reordered {
        return None;
    }
    let path = category.attrs.find("async_trait")?.meta.path().segments.last()?;
    let split = |input: ParseStream| Ok((input.call(Attribute::parse_outer)?, input.parse::<TokenStream>()?));
    let (mut attrs, rest) = split.parse2(item).ok()?;
    let is_it = |attr: &Attribute| attr.path().segments.last().is_some_and(|last| last.ident == path.ident);
    let first = attrs.remove(attrs.iter().position(is_it)?);
    let krate = category.args.krate();
    let needs_comma = args.clone().into_iter().last().is_some_and(|last| last.to_string() != ",");
    let (comma, marker) = (needs_comma.then(|| quote!(,)), format_ident!("{MARKER}"));
    Some(quote!(#first #[#krate::category(#args #comma #marker)] #(#attrs)* #rest))
}
