//! Decides which of the user's attributes go on which generated item.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::AttrStyle;

use super::expectations::{self, IN_BODIES, IN_DECLARATIONS};
use crate::model::{Attr, Attrs};

#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The trait.
    Trait,
    /// The block that holds all of the trait's bodies.
    Bodies,
    /// An item that stays in the trait whole.
    Whole,
    /// The declaration of the method that the user wrote.
    Declaration,
    /// The same, with a stub for a body, so that attribute macros can treat it as they do the real one.
    Rewritten,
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
    /// `track_caller`, which a call through `dyn` needs on the declaration too.
    Convention,
    Other,
}

fn role(attr: &Attr) -> Role {
    let hides = || attr.meta.require_list().is_ok_and(|list| list.tokens.to_string().starts_with("hidden"));
    match attr.name().as_str() {
        "cfg" => Role::Cfg,
        "allow" | "expect" | "warn" | "deny" | "forbid" => Role::Lint,
        "deprecated" => Role::ForAllCallers,
        "doc" if hides() => Role::ForAllCallers,
        "doc" | "must_use" => Role::ForCallers,
        "track_caller" => Role::Convention,
        _ => Role::Other,
    }
}

pub(super) fn route(attrs: &Attrs, place: Place) -> TokenStream {
    let belongs = |attr: &&Attr| {
        let role = role(attr);
        let is_everywhere = matches!(role, Role::Cfg | Role::Lint);
        match place {
            Place::Trait | Place::Whole => true,
            Place::Declaration => role != Role::Other,
            Place::Rewritten => role != Role::Other || attr.is_macro(),
            Place::Accessor => is_everywhere || role == Role::ForAllCallers,
            Place::Body => !matches!(role, Role::ForAllCallers | Role::ForCallers),
            Place::Bodies | Place::Helper => is_everywhere,
            Place::Expression => role == Role::Cfg,
        }
    };
    attrs.0.iter().filter(belongs).map(|attr| emit(attr, place)).collect()
}

/// Inner attributes become outer ones.
fn emit(Attr { conditions, written, meta }: &Attr, place: Place) -> TokenStream {
    let metas = match place {
        Place::Whole => vec![meta.clone()],
        Place::Trait | Place::Declaration | Place::Rewritten => expectations::split(meta, IN_DECLARATIONS),
        Place::Bodies | Place::Body => expectations::split(meta, IN_BODIES),
        Place::Accessor | Place::Helper | Place::Expression => expectations::split(meta, &[]),
    };
    let emit = |meta| {
        if conditions.is_empty() {
            syn::Attribute { style: AttrStyle::Outer, meta, ..written.clone() }.into_token_stream()
        } else {
            quote!(#[cfg_attr(all(#(#conditions),*), #meta)])
        }
    };
    metas.into_iter().map(emit).collect()
}
