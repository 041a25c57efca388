//! The few things about a type that must be read from its syntax. The compiler decides the rest.

use std::cell::RefCell;
use std::collections::HashSet;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericArgument, Generics, Ident, Lifetime, PathArguments, Type, TypeParamBound, TypeReference};

use crate::model::Policy;

/// Looks through parentheses, and through the invisible group around a `$t:ty`.
pub(crate) fn peel(ty: &mut Type) -> &mut Type {
    match ty {
        Type::Group(inner) => peel(&mut inner.elem),
        Type::Paren(inner) => peel(&mut inner.elem),
        other => other,
    }
}

/// The `Name` and the `T` of `path::Name<T, ..>`.
pub(crate) fn first_type_argument(ty: &mut Type) -> Option<(&Ident, &mut Type)> {
    let Type::Path(ty) = peel(ty) else { return None };
    let last = ty.path.segments.last_mut()?;
    let PathArguments::AngleBracketed(generics) = &mut last.arguments else { return None };
    generics.args.iter_mut().find_map(|argument| match argument {
        GenericArgument::Type(first) => Some((&last.ident, first)),
        _ => None,
    })
}

/// The `T` of a type that is spelt like a host of `T`.
pub(crate) fn pointee(ty: &Type) -> Option<Type> {
    let mut ty = ty.clone();
    let (name, inner) = first_type_argument(&mut ty)?;
    spell_out_object_lifetime(inner);
    ["Arc", "Rc", "Object", "LocalObject"].iter().any(|host| name == host).then(|| inner.clone())
}

/// The `&V` that a `lazy` property returns, or that a `try_lazy` one returns in a `Result`.
/// A reference with a named lifetime is an ordinary value.
pub(crate) fn lent_reference(ty: &mut Type, policy: Policy) -> Option<&mut TypeReference> {
    let ty = match (policy, peel(ty)) {
        (Policy::Lazy, ty) => ty,
        (Policy::TryLazy, result) => peel(first_type_argument(result)?.1),
        _ => return None,
    };
    match ty {
        Type::Reference(reference) if reference.lifetime.as_ref().is_none_or(|name| name.ident == "_") => {
            Some(reference)
        }
        _ => None,
    }
}

/// Makes `dyn Plan` mean `dyn Plan + 'static` wherever it is put, as it does in an `Arc`.
pub(crate) fn spell_out_object_lifetime(ty: &mut Type) {
    if let Type::TraitObject(object) = peel(ty) {
        if !object.bounds.iter().any(|bound| matches!(bound, TypeParamBound::Lifetime(_))) {
            object.bounds.push(TypeParamBound::Lifetime(Lifetime::new("'static", Span::call_site())));
        }
    }
}

/// `ty` as a constant can name it, with `'static` for each lifetime, unless it mentions one of `parameters`.
pub(crate) fn without_parameters(ty: &Type, parameters: &Generics) -> Option<Type> {
    let types = parameters.type_params().map(|param| &param.ident);
    let mut names = types.chain(parameters.const_params().map(|param| &param.ident));
    if names.any(|name| mentions(ty, &name.to_string())) {
        return None;
    }
    let mut ty = ty.clone();
    for_each_free_lifetime(&mut ty, |lifetime| *lifetime = Lifetime::new("'static", Span::call_site()));
    Some(ty)
}

/// Calls `visit` on each lifetime that `ty` takes from its surroundings. An elided one is written
/// out as `'_` first. Those that a `for<..>`, a `fn(..)` or an `Fn(..)` binds are left out.
pub(crate) fn for_each_free_lifetime(ty: &mut Type, visit: impl FnMut(&mut Lifetime)) {
    FreeLifetimes { visit, bound: Vec::new(), function_depth: 0 }.visit_type_mut(ty);
}

struct FreeLifetimes<F> {
    visit: F,
    bound: Vec<Lifetime>,
    function_depth: usize,
}

impl<F: FnMut(&mut Lifetime)> VisitMut for FreeLifetimes<F> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        let is_bound = self.bound.iter().any(|bound| bound.ident == lifetime.ident)
            || (lifetime.ident == "_" && self.function_depth > 0);
        if lifetime.ident != "static" && !is_bound {
            (self.visit)(lifetime);
        }
    }

    fn visit_lifetime_param_mut(&mut self, binder: &mut syn::LifetimeParam) {
        self.bound.push(binder.lifetime.clone());
    }

    fn visit_type_reference_mut(&mut self, reference: &mut TypeReference) {
        if self.function_depth == 0 {
            reference.lifetime.get_or_insert_with(|| Lifetime::new("'_", reference.and_token.span));
        }
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_type_fn_ptr_mut(&mut self, function: &mut syn::TypeFnPtr) {
        self.function_depth += 1;
        visit_mut::visit_type_fn_ptr_mut(self, function);
        self.function_depth -= 1;
    }

    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        function: &mut syn::ParenthesizedGenericArguments,
    ) {
        self.function_depth += 1;
        visit_mut::visit_parenthesized_generic_arguments_mut(self, function);
        self.function_depth -= 1;
    }

    /// An array's length is not part of its type's borrows.
    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}

pub(crate) fn words(tokens: TokenStream) -> HashSet<String> {
    let words = RefCell::new(HashSet::new());
    find_word(tokens, &|word| {
        words.borrow_mut().insert(word.to_owned());
        false
    });
    words.into_inner()
}

pub(crate) fn mentions(tokens: impl ToTokens, word: &str) -> bool {
    find_word(tokens.into_token_stream(), &|found| found == word).is_some()
}

/// The first place where `tokens` has a word that `is_wanted`. A lifetime's word starts with `'`.
pub(crate) fn find_word(tokens: TokenStream, is_wanted: &impl Fn(&str) -> bool) -> Option<Span> {
    let mut prefix = "";
    tokens.into_iter().find_map(|token| {
        let found = match &token {
            TokenTree::Group(group) => find_word(group.stream(), is_wanted),
            TokenTree::Ident(word) => is_wanted(&format!("{prefix}{word}")).then(|| word.span()),
            _ => None,
        };
        prefix = if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'') { "'" } else { "" };
        found
    })
}
