//! A category's other items. A method's body moves to the implementation, where `Self` is a sized
//! host and so has every accessor.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{FnArg, Pat, Signature, TraitItem, TraitItemType, parse_quote};

use super::attrs::{Place, route};
use super::{Context, Parts};
use crate::model::Attrs;

/// The body of a method that an error has been reported for.
pub(super) fn stub() -> TokenStream {
    quote!({ ::core::unreachable!() })
}

pub(super) fn add(context: &Context, attrs: &Attrs, item: &TraitItem, parts: &mut Parts) {
    let (declaration_attrs, body_attrs) = (route(attrs, Place::Declaration), route(attrs, Place::Body));
    match item {
        TraitItem::Fn(method) => {
            let body = method.default.as_ref().filter(|_| !context.category.args.is_broken);
            let body = body.map(ToTokens::to_token_stream);
            add_method(context, declaration_attrs, body_attrs, method.sig.clone(), body, parts);
        }
        TraitItem::Type(ty) => {
            let Some((_, value)) = &ty.default else { return };
            let declared = TraitItemType { default: None, ..ty.clone() };
            let (name, generics, where_clause) = (&ty.ident, &ty.generics, &ty.generics.where_clause);
            parts.declared.extend(quote!(#declaration_attrs #declared));
            parts.implemented.extend(quote!(#body_attrs type #name #generics = #value #where_clause;));
        }
        _ => {
            let all_attrs = route(attrs, Place::Trait);
            parts.declared.extend(quote!(#all_attrs #item));
            if let TraitItem::Const(syn::TraitItemConst { default: None, ident, ty, .. }) = item {
                let stub = stub();
                parts.implemented.extend(quote!(#body_attrs const #ident: #ty = #stub;));
            }
        }
    }
}

/// With no body, the method is a stub.
pub(super) fn add_method(
    context: &Context,
    declaration_attrs: TokenStream,
    body_attrs: TokenStream,
    mut sig: Signature,
    body: Option<TokenStream>,
    parts: &mut Parts,
) {
    let declared = without_patterns(sig.clone());
    parts.declared.extend(quote!(#declaration_attrs #declared;));
    context.pin_instantiation(&mut sig);
    let stub = stub();
    let body = body.map_or_else(|| quote!(#[allow(unused)] #sig #stub), |body| quote!(#sig #body));
    parts.implemented.extend(quote!(#body_attrs #body));
}

/// `fn f(mut self, mut a: A, (b, c): B)` becomes `fn f(self, a: A, _: B)`.
fn without_patterns(mut sig: Signature) -> Signature {
    for input in &mut sig.inputs {
        match input {
            FnArg::Receiver(receiver) => receiver.mutability = None,
            FnArg::Typed(typed) => match &mut *typed.pat {
                Pat::Ident(name) => (name.by_ref, name.mutability, name.subpat) = (None, None, None),
                pattern => *pattern = parse_quote!(_),
            },
        }
    }
    sig
}
