//! Derives the generics of helper items from the trait's.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{GenericParam, Generics, Lifetime, Token, TypeParamBound, WherePredicate};

use super::{as_generated, generated};
use crate::model::Category;
use crate::types::find_word;

/// Input that is too odd to parse again is left for the compiler to complain about in the trait.
pub(super) fn push_predicate(generics: &mut Generics, predicate: TokenStream) {
    generics.make_where_clause().predicates.extend(syn::parse2::<WherePredicate>(predicate));
}

/// `stem`, or a longer name if the user has taken it. Rustdoc shows these, so they are readable.
fn fresh(category: &Category, mut stem: String) -> String {
    while category.words.contains(&stem) {
        stem.push('1');
    }
    stem
}

pub(super) fn fresh_lifetime(category: &Category, stem: &str) -> Lifetime {
    Lifetime::new(&fresh(category, format!("'{stem}")), Span::call_site())
}

pub(super) fn fresh_type(category: &Category, stem: &str) -> Ident {
    Ident::new(&fresh(category, stem.to_owned()), Span::call_site())
}

/// A helper may leave a lifetime unused, which is not the user's fault.
pub(super) fn as_generated_lifetime(lifetime: &Lifetime) -> Lifetime {
    Lifetime { apostrophe: generated(lifetime.apostrophe), ident: as_generated(&lifetime.ident) }
}

pub(super) fn without_defaults(generics: &Generics) -> Generics {
    let mut generics = generics.clone();
    generics.lifetimes_mut().for_each(|param| param.lifetime = as_generated_lifetime(&param.lifetime));
    generics.type_params_mut().for_each(|param| param.default = None);
    generics.const_params_mut().for_each(|param| param.default = None);
    generics
}

/// Or clippy would blame the user when we add a bound of our own there.
pub(super) fn move_bounds_to_where_clause(generics: &mut Generics) {
    let take = |param: &mut syn::TypeParam| (param.ident.clone(), std::mem::take(&mut param.bounds));
    for (name, bounds) in generics.type_params_mut().map(take).collect::<Vec<_>>() {
        push_predicate(generics, quote!(#name: #bounds));
    }
}

/// Leaves out every bound that mentions a word that `is_foreign`.
pub(super) fn without_bounds_on(generics: &Generics, is_foreign: &impl Fn(&str) -> bool) -> Generics {
    let is_usable = |tokens: &dyn ToTokens| find_word(tokens.to_token_stream(), is_foreign).is_none();
    let prune = |bounds: &mut Punctuated<TypeParamBound, Token![+]>| {
        *bounds = bounds.iter().filter(|bound| is_usable(bound)).cloned().collect();
    };
    let mut generics = generics.clone();
    generics.type_params_mut().for_each(|param| prune(&mut param.bounds));
    for mut predicate in generics.where_clause.take().into_iter().flat_map(|clause| clause.predicates) {
        if let WherePredicate::Type(predicate) = &mut predicate {
            prune(&mut predicate.bounds);
        }
        if is_usable(&predicate) {
            generics.make_where_clause().predicates.push(predicate);
        }
    }
    generics
}

/// Instantiations are told apart by `TypeId`, so each type parameter of `declared` must be `'static`.
pub(super) fn add_static_bounds(generics: &mut Generics, declared: &Generics) {
    for name in declared.type_params().map(|param| as_generated(&param.ident)) {
        push_predicate(generics, quote!(#name: 'static));
    }
}

/// The type and const parameters, with the bounds that mention neither a lifetime parameter nor `Self`.
pub(super) fn storage_generics(declared: &Generics) -> Generics {
    let lifetimes: Vec<String> = declared.lifetimes().map(|param| param.lifetime.to_string()).collect();
    let is_foreign = |word: &str| word == "Self" || lifetimes.iter().any(|lifetime| lifetime == word);
    let mut generics = without_bounds_on(&without_defaults(declared), &is_foreign);
    generics.params =
        generics.params.into_iter().filter(|param| !matches!(param, GenericParam::Lifetime(_))).collect();
    add_static_bounds(&mut generics, declared);
    generics
}
