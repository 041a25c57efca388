//! Splits an `#[expect]` between a method's declaration and its body.
//!
//! Each copy of an `expect` must be fulfilled on its own. So a lint stays expected only in the one
//! place where it is known to fire, and is allowed in the others.

use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Ident, Meta, MetaList, Token};

use super::generated;

pub(super) const IN_DECLARATIONS: &[&str] =
    &["missing_docs", "async_fn_in_trait", "clippy::missing_errors_doc", "clippy::missing_safety_doc"];

pub(super) const IN_BODIES: &[&str] = &[
    "dropping_copy_types",
    "dropping_references",
    "for_loops_over_fallibles",
    "irrefutable_let_patterns",
    "let_underscore_drop",
    "path_statements",
    "trivial_casts",
    "trivial_numeric_casts",
    "unconditional_recursion",
    "unreachable_code",
    "unreachable_patterns",
    "unused_assignments",
    "unused_comparisons",
    "unused_imports",
    "unused_labels",
    "unused_must_use",
    "unused_mut",
    "unused_results",
    "unused_unsafe",
    "unused_variables",
    "while_true",
    "clippy::cast_possible_truncation",
    "clippy::cast_possible_wrap",
    "clippy::cast_precision_loss",
    "clippy::cast_sign_loss",
    "clippy::expect_used",
    "clippy::float_cmp",
    "clippy::indexing_slicing",
    "clippy::panic",
    "clippy::unwrap_used",
];

/// The attributes that stand for `meta` in a place where the lints in `firing` fire.
pub(super) fn split(meta: &Meta, firing: &[&str]) -> Vec<Meta> {
    let list = meta.require_list().ok().filter(|list| list.path.is_ident("expect"));
    let parsed = list.and_then(|list| {
        Some((list, list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?))
    });
    let Some((list, arguments)) = parsed else { return vec![meta.clone()] };
    let (reason, lints): (Vec<_>, Vec<_>) =
        arguments.iter().partition(|meta| matches!(meta, Meta::NameValue(_)));
    let fires = |lint: &&Meta| firing.contains(&&*lint.to_token_stream().to_string().replace(' ', ""));
    let (expected, allowed): (Vec<_>, Vec<_>) = lints.into_iter().partition(fires);
    let allow = Ident::new("allow", generated(list.path.span()));
    [(list.path.clone(), expected), (allow.into(), allowed)]
        .into_iter()
        .filter(|(_, lints)| !lints.is_empty())
        .map(|(path, lints)| {
            MetaList { path, tokens: quote!(#(#lints,)* #(#reason),*), ..list.clone() }.into()
        })
        .collect()
}
