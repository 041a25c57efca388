//! Decides which of the user's attributes go on which generated item.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{AttrStyle, Ident, Meta};

use crate::model::{Attr, Attrs};

#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The trait, or an item that stays in it whole.
    Trait,
    /// The trait's implementation.
    TraitImpl,
    /// The declaration of the method that the user wrote.
    Declaration,
    /// The declaration of a generated accessor.
    Accessor,
    /// Wherever the user's body ends up.
    Body,
    /// Anything else that belongs to the item.
    Helper,
    /// An expression, on which only `cfg` is allowed.
    Expression,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Cfg,
    Lint,
    /// Says something to the callers of every accessor.
    ForAllCallers,
    /// Says something to the callers of this method.
    ForCallers,
    /// Rewrites a trait and its implementations alike.
    AsyncTrait,
    Other,
}

fn role(meta: &Meta) -> Role {
    let name = meta.path().segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
    let hides = || meta.require_list().is_ok_and(|list| list.tokens.to_string().starts_with("hidden"));
    match name.as_str() {
        "cfg" => Role::Cfg,
        "allow" | "expect" | "warn" | "deny" | "forbid" => Role::Lint,
        "deprecated" => Role::ForAllCallers,
        "doc" if hides() => Role::ForAllCallers,
        "doc" | "must_use" => Role::ForCallers,
        "async_trait" => Role::AsyncTrait,
        _ => Role::Other,
    }
}

pub(super) fn route(attrs: &Attrs, place: Place) -> TokenStream {
    let belongs = |attr: &&Attr| {
        let role = role(&attr.meta);
        let is_everywhere = matches!(role, Role::Cfg | Role::Lint);
        match place {
            Place::Trait => true,
            Place::TraitImpl => role == Role::AsyncTrait,
            Place::Declaration => is_everywhere || matches!(role, Role::ForAllCallers | Role::ForCallers),
            Place::Accessor => is_everywhere || role == Role::ForAllCallers,
            Place::Body => !matches!(role, Role::ForAllCallers | Role::ForCallers),
            Place::Helper => is_everywhere,
            Place::Expression => role == Role::Cfg,
        }
    };
    attrs.0.iter().filter(belongs).map(emit).collect()
}

/// Inner attributes become outer ones. An `expect` becomes an `allow`, since only one of its copies
/// could be fulfilled.
fn emit(Attr { conditions, written, meta }: &Attr) -> TokenStream {
    let mut meta = meta.clone();
    if let Meta::List(list) = &mut meta {
        if let Some(name) = list.path.get_ident().filter(|name| *name == "expect") {
            list.path = Ident::new("allow", super::generated(name.span())).into();
        }
    }
    if conditions.is_empty() {
        syn::Attribute { style: AttrStyle::Outer, meta, ..written.clone() }.into_token_stream()
    } else {
        quote!(#[cfg_attr(all(#(#conditions),*), #meta)])
    }
}

fn has(attrs: &Attrs, name: &str) -> bool {
    attrs.0.iter().any(|attr| attr.meta.path().is_ident(name))
}

pub(super) fn is_deprecated(attrs: &Attrs) -> bool {
    has(attrs, "deprecated")
}

pub(super) fn decides_inlining(attrs: &Attrs) -> bool {
    has(attrs, "inline") || has(attrs, "cold")
}
