//! From tokens to the model.

mod args;
mod attrs;
mod groups;
mod list;
mod options;

use std::mem;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Item, TraitItem, Visibility};

use crate::errors::Errors;
use crate::fallback::without_property_attributes;
use crate::model::{Args, Attr, Attrs, Category, Member, MemberKind, Options, Property};
use crate::types::words;

pub(crate) fn category(args: TokenStream, item: TokenStream, errors: &mut Errors) -> Option<Category> {
    let words = words(quote!(#args #item));
    let args = args::parse(args, errors);
    let Item::Trait(mut header) = errors.keep(syn::parse2(item))? else {
        let message =
            "`#[category(Type)]` goes on a trait: `trait TypeExt { #[property] fn name(&self) -> T; }`";
        return errors.keep(Err(syn::Error::new(Span::call_site(), message)));
    };
    errors.keep(header.modifiers.require_empty())?;
    groups::make_visible(&mut header);
    let attrs = attrs::unfold(mem::take(&mut header.attrs));
    let members = mem::take(&mut header.items).into_iter().map(|item| member(item, &args, errors)).collect();
    Some(Category { args, attrs, header, members, words })
}

fn member(mut item: TraitItem, args: &Args, errors: &mut Errors) -> Member {
    let (markers, others): (Vec<Attr>, _) = attrs::unfold(take_attrs(&mut item, errors))
        .0
        .into_iter()
        .partition(|attr| attr.meta.path().is_ident("property"));
    if let TraitItem::Fn(method) = &item {
        errors.keep(method.modifiers.require_empty());
    }
    let kind = match item {
        TraitItem::Fn(method) if !markers.is_empty() => {
            let mut options = Options::default();
            let is_broken = errors.any_in(|errors| options = options::parse(&markers, args, errors));
            MemberKind::Property(Box::new(Property::new(method, options, is_broken)))
        }
        item => {
            for marker in markers {
                errors.at(marker.meta, "`#[property]` goes on a getter: `fn name(&self) -> T;`");
            }
            MemberKind::Item(Box::new(item))
        }
    };
    Member { attrs: Attrs(others), kind }
}

fn take_attrs(item: &mut TraitItem, errors: &mut Errors) -> Vec<Attribute> {
    match item {
        TraitItem::Const(item) => mem::take(&mut item.attrs),
        TraitItem::Fn(item) => mem::take(&mut item.attrs),
        TraitItem::Type(item) => mem::take(&mut item.attrs),
        TraitItem::Macro(item) => mem::take(&mut item.attrs),
        TraitItem::Verbatim(tokens) => match without_visibility(tokens.clone()) {
            Some((visibility, private)) => {
                errors.at(visibility, "remove this: a trait's items are as visible as the trait");
                *item = private;
                take_attrs(item, errors)
            }
            None => {
                *tokens = without_property_attributes(mem::take(tokens));
                Vec::new()
            }
        },
        _ => Vec::new(),
    }
}

/// syn leaves `pub fn` in a trait unparsed, which would hide a property from us.
fn without_visibility(item: TokenStream) -> Option<(Visibility, TraitItem)> {
    let split =
        |input: ParseStream| Ok((input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?));
    let (attrs, visibility, rest): (_, Visibility, TokenStream) = split.parse2(item).ok()?;
    let private = syn::parse2(quote!(#(#attrs)* #rest)).ok()?;
    (!matches!(visibility, Visibility::Inherited)).then_some((visibility, private))
}
