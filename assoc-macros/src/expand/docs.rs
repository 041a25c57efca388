//! The documentation of a category's generated items.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Block, Expr, ExprLit, ItemTrait, Lit, Meta};

use crate::model::{Accessor, Attrs, Options, Policy, Property};

/// A last paragraph for the getter's own docs, with its policy and its default.
pub(super) fn getter(attrs: &Attrs, property: &Property) -> TokenStream {
    let Options { policy, nonatomic, readonly, .. } = property.options;
    let options = [(true, policy.word()), (nonatomic, "nonatomic"), (readonly, "readonly")];
    let options: Vec<_> =
        options.iter().filter(|(is_given, _)| *is_given).map(|(_, word)| format!("`{word}`")).collect();
    let written: Vec<_> = attrs
        .0
        .iter()
        .filter_map(|attr| match &attr.meta {
            Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
            _ => None,
        })
        .collect();
    let text = format!(
        "\n\n{:indent$}A stored property ({}). {}{} {}",
        "",
        options.join(", "),
        meaning(property),
        in_place(property),
        default(property),
        indent = indent(&written),
    );
    // Outside rustdoc, this text alone must not satisfy `missing_docs`.
    if written.is_empty() {
        quote!(#[cfg_attr(doc, doc = #text)])
    } else {
        quote!(#[doc = ""] #[doc = #text])
    }
}

/// Rustdoc strips the indent that all lines share. With less than the user's, theirs would become code.
fn indent(written: &[&Expr]) -> usize {
    let of = |doc: &&Expr| match doc {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
            let text = text.value();
            text.lines()
                .filter(|line| !line.trim().is_empty())
                .map(|line| line.len() - line.trim_start().len())
                .min()
                .map(|indent| {
                    // A block comment's stars go with their margin.
                    if text.trim_start().starts_with('*') { indent.min(1) } else { indent }
                })
        }
        _ => Some(0),
    };
    written.iter().filter_map(of).min().unwrap_or(0)
}

/// Names the accessors that spare a copy.
fn in_place(property: &Property) -> String {
    let advice = property.accessors.iter().filter_map(|(accessor, name)| match accessor {
        Accessor::Inspect => Some(format!(" `{}` reads it where it lies.", name.unraw())),
        Accessor::Modify if !property.withholds(*accessor) => {
            Some(format!(" `{}` changes it there.", name.unraw()))
        }
        _ => None,
    });
    advice.collect()
}

fn meaning(property: &Property) -> &'static str {
    match (property.options.policy, property.lent().is_some()) {
        (Policy::Assign, _) => "A read returns a copy.",
        (Policy::Copy, _) => "A read returns a copy, so changing that does not change the property.",
        (Policy::Retain, _) => "A read shares the value.",
        (Policy::Weak, _) => "It does not keep its target alive, and reads `None` once that is gone.",
        (Policy::Lazy, true) => "It is made once for each host, and lent.",
        (Policy::Lazy, false) => "It is cached until it is reset, and a read returns a copy.",
        (Policy::TryLazy, true) => "The first `Ok` is kept for each host, and lent.",
        (Policy::TryLazy, false) => "The first `Ok` is cached until it is reset, and a read returns a copy.",
    }
}

fn default(property: &Property) -> String {
    match property.body.as_ref().map(quoted) {
        None => "It starts as `Default::default()`.".to_owned(),
        Some(Some(code)) => format!("It starts as {code}."),
        Some(None) => "It starts as a computed value.".to_owned(),
    }
}

/// A body of one short line, as a code span that nothing in it can end.
fn quoted(body: &Block) -> Option<String> {
    let source = body.brace_token.span.join().source_text()?;
    let code = source.strip_prefix('{')?.strip_suffix('}')?.trim();
    // A `$` is a macro's placeholder, which would tell the reader nothing.
    if code.is_empty() || code.len() > 80 || code.contains(['\n', '\r', '$']) {
        return None;
    }
    let longest_run = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    Some(format!("{fence} {code} {fence}"))
}

pub(super) fn accessor(accessor: Accessor, property: &Property) -> String {
    let name = property.sig.ident.unraw();
    match accessor {
        Accessor::Set => format!("Sets `{name}`."),
        Accessor::Replace => {
            format!("Sets `{name}` and returns what a read would have returned, in one atomic step.")
        }
        Accessor::Update => format!(
            "Changes `{name}` in one atomic step, and returns the new value.\n\n\
             `change_value` runs under no lock, and runs again if another write came first."
        ),
        Accessor::Reset if property.options.policy.is_lazy() => {
            format!("Forgets `{name}`, so that the next read computes it again.")
        }
        Accessor::Reset => format!("Releases the value of `{name}`, and leaves it unset."),
        Accessor::Inspect => {
            format!("Lends `{name}` to a closure, with no clone. Writers wait meanwhile; readers do not.")
        }
        Accessor::Modify => format!(
            "Changes `{name}` in place, in one atomic step.\n\n\
             `change_value` runs once, while every other access to `{name}` waits."
        ),
        Accessor::Peek => format!("The value of `{name}` if it has been computed. It computes nothing."),
    }
}

pub(super) fn writers(category: &ItemTrait) -> String {
    format!("The writers of the `readonly` properties of `{}`.", category.ident.unraw())
}
