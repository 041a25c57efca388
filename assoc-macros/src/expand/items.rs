//! A category's other items. A method's body moves to the implementation, where `Self` is a sized
//! host and so has every accessor.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{
    FnArg, Pat, ReceiverKind, Signature, Token, TraitItem, TraitItemConst, TraitItemFn, TraitItemType,
    TypeParamBound, TypePath, WherePredicate, parse_quote,
};

use super::attrs::{Place, route};
use super::{Context, Items, Parts};
use crate::model::{Attr, Attrs, end_of};
use crate::types::mentions;

/// The body of a method that never runs.
pub(crate) fn stub() -> TokenStream {
    quote!({ ::core::unreachable!() })
}

pub(super) fn add(context: &Context, attrs: &Attrs, item: &TraitItem, parts: &mut Parts) {
    let Items { declared, implemented } = &mut parts.category;
    let (declaration_attrs, body_attrs) = (route(attrs, Place::Declaration), route(attrs, Place::Body));
    match item {
        TraitItem::Fn(method) if moves(context, method) => {
            declared.extend(if is_rewritten(attrs, &method.sig) {
                rewritten_declaration(attrs, &method.sig)
            } else {
                declaration(declaration_attrs, &method.sig, end_of(method))
            });
            let body = method.default.as_ref().filter(|_| !context.category.args.is_broken);
            implemented.extend(definition(
                context,
                body_attrs,
                method.sig.clone(),
                body.map(ToTokens::to_token_stream),
            ));
        }
        TraitItem::Type(TraitItemType { default: None, .. }) => {}
        TraitItem::Type(ty) => {
            let (bare, definition) = (TraitItemType { default: None, ..ty.clone() }, type_definition(ty));
            declared.extend(quote!(#declaration_attrs #bare));
            implemented.extend(quote!(#body_attrs #definition));
        }
        TraitItem::Const(constant) if constant_moves(constant) => {
            let bare = TraitItemConst { default: None, ..constant.clone() };
            let value = constant.default.as_ref().map_or_else(stub, |(_, value)| value.to_token_stream());
            let definition = constant_definition(constant, value);
            declared.extend(quote!(#declaration_attrs #bare));
            implemented.extend(quote!(#body_attrs #definition));
        }
        _ => {
            let all_attrs = route(attrs, Place::Whole);
            declared.extend(quote!(#all_attrs #item));
        }
    }
}

/// What an implementation that never runs needs for this item, if that can be written without knowing `Self`.
pub(super) fn stub_for_any_host(context: &Context, attrs: &Attrs, item: &TraitItem) -> Option<TokenStream> {
    let stub = match item {
        TraitItem::Fn(method) if mentions(&method.sig.output, "impl") => return None,
        TraitItem::Fn(method) if moves(context, method) && !is_rewritten(attrs, &method.sig) => {
            stub_for(&method.sig)
        }
        TraitItem::Type(ty) if ty.default.is_none() || mentions(ty, "Self") => return None,
        TraitItem::Type(ty) => type_definition(ty),
        TraitItem::Const(constant) if constant_moves(constant) => constant_definition(constant, stub()),
        _ => return Some(quote!()),
    };
    let attrs = route(attrs, Place::Helper);
    Some(quote!(#attrs #stub))
}

fn moves(context: &Context, method: &TraitItemFn) -> bool {
    method.default.is_none() || !names_type_of_own_bound(context, method)
}

/// Its value may depend on that of an associated type, which only the implementation knows.
fn constant_moves(constant: &TraitItemConst) -> bool {
    constant.default.is_none() || mentions(constant, "Self")
}

fn constant_definition(constant: &TraitItemConst, value: TokenStream) -> TokenStream {
    let TraitItemConst { const_token, ident, ty, semi_token, .. } = constant;
    quote!(#const_token #ident: #ty = #value #semi_token)
}

fn type_definition(TraitItemType { ident, generics, default, .. }: &TraitItemType) -> TokenStream {
    let where_clause = &generics.where_clause;
    default.iter().map(|(_, value)| quote!(type #ident #generics = #value #where_clause;)).collect()
}

fn is_rewritten(attrs: &Attrs, sig: &Signature) -> bool {
    attrs.0.iter().any(Attr::is_macro) && can_be_provided(sig)
}

pub(super) fn declaration(attrs: TokenStream, sig: &Signature, end: Span) -> TokenStream {
    let (sig, semi) = (without_patterns(sig.clone()), Token![;](end));
    quote!(#attrs #sig #semi)
}

/// A stub cannot return an `impl Trait`, or take or return an unsized `Self`.
fn can_be_provided(sig: &Signature) -> bool {
    let takes_self = sig.receiver().is_some_and(|receiver| matches!(receiver.kind, ReceiverKind::Value));
    let needs_size = takes_self || mentions(&sig.inputs, "Self") || mentions(&sig.output, "Self");
    !mentions(&sig.output, "impl") && (!needs_size || mentions(&sig.generics.where_clause, "Sized"))
}

fn rewritten_declaration(attrs: &Attrs, sig: &Signature) -> TokenStream {
    let (attrs, body) = (route(attrs, Place::Rewritten), stub_for(sig));
    quote!(#attrs #body)
}

/// With no body, the method is a stub.
pub(super) fn definition(
    context: &Context,
    attrs: TokenStream,
    mut sig: Signature,
    body: Option<TokenStream>,
) -> TokenStream {
    context.pin_instantiation(&mut sig);
    let method = body.map_or_else(|| stub_for(&sig), |body| quote!(#sig #body));
    quote!(#attrs #method)
}

/// A stub that uses its parameters, and so needs no `allow`.
fn stub_for(sig: &Signature) -> TokenStream {
    let (sig, stub) = (without_patterns(sig.clone()), stub());
    let names = sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) if matches!(*typed.pat, Pat::Ident(_)) => Some(&typed.pat),
        _ => None,
    });
    quote!(#sig { #(let _ = &#names;)* #stub })
}

/// Whether `Self::Name` may belong to one of the method's `where Self: Bound`s. That resolves only in a trait.
fn names_type_of_own_bound(context: &Context, method: &TraitItemFn) -> bool {
    struct Finder<'f>(&'f Context<'f>, bool);

    impl VisitMut for Finder<'_> {
        fn visit_type_path_mut(&mut self, ty: &mut TypePath) {
            let mut names = ty.path.segments.iter().map(|segment| &segment.ident);
            if let (Some(_), Some(name)) = (names.next().filter(|first| *first == "Self"), names.next()) {
                let is_own = |item: &TraitItem| matches!(item, TraitItem::Type(own) if own.ident == *name);
                self.1 |= name != "Target" && !self.0.category.items().any(is_own);
            }
            visit_mut::visit_type_path_mut(self, ty);
        }
    }

    let may_have_types = |bound: &TypeParamBound| {
        let is_marker = |name: &syn::Ident| {
            ["Sized", "Send", "Sync", "Unpin", "Clone", "Copy"].iter().any(|marker| name == marker)
        };
        matches!(bound, TypeParamBound::Trait(bound) if bound.path.segments.last().is_some_and(|last| !is_marker(&last.ident)))
    };
    let bounds_self = method.sig.generics.where_clause.iter().flat_map(|clause| &clause.predicates).any(|predicate| {
        matches!(predicate, WherePredicate::Type(predicate)
            if predicate.bounded_ty.to_token_stream().to_string() == "Self" && predicate.bounds.iter().any(may_have_types))
    });
    let mut finder = Finder(context, false);
    if bounds_self {
        finder.visit_trait_item_fn_mut(&mut method.clone());
    }
    finder.1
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
