//! From the model to safe code that calls `assoc-core`.
//!
//! ```text
//! trait DuckExt: Host<Duck> { <declarations> }
//! trait DuckExtMut: DuckExt { <the writers of `readonly` properties> }
//! trait __DuckExtNames { <each method's name, for error messages> }
//! trait __DuckExtClosures: DuckExt { <`update_x` and the like, for methods that a macro call declares> }
//! const _: () = {
//!     <the key, the cells, and a marker type for each property>
//!     impl<H: Host<Duck>> DuckExt for H { <accessors, and the bodies of ordinary methods> }
//!     impl<H: Host<Duck>> DuckExtMut for H { .. }
//!     <the check against shadowing, and the implementations that explain a wrong receiver>
//! };
//! ```

mod accessors;
mod attrs;
mod context;
mod deprecation;
mod docs;
mod expectations;
mod generics;
mod hosts;
mod items;
mod macro_calls;
mod named_host;
mod names;
mod refusal;
mod shadow;
mod signatures;
mod storage;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ItemTrait;

use crate::model::{Category, MemberKind};
use attrs::Place;
use context::Context;
pub(crate) use items::stub;

/// The items of one trait, and of its implementation.
#[derive(Default)]
struct Items {
    declared: TokenStream,
    implemented: TokenStream,
}

/// The traits that a member may add to.
#[derive(Default)]
struct Parts {
    category: Items,
    /// `<Category>Mut`.
    writers: Items,
    /// The hidden trait that holds each property's initial value and observer.
    hooks: Items,
}

/// The user's place in the source, but the macro's authorship: lints leave such code alone.
fn generated(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// Makes a path cover the user's `tokens`, so that every error about it lands there, and is shown once.
fn located_over(path: TokenStream, tokens: impl ToTokens) -> TokenStream {
    let spans: Vec<Span> = tokens.into_token_stream().into_iter().map(|token| token.span()).collect();
    let mut path: Vec<_> = path.into_iter().collect();
    let end = path.len().saturating_sub(1);
    for (index, token) in path.iter_mut().enumerate() {
        if let Some(place) = if index == end { spans.last() } else { spans.first() } {
            token.set_span(token.span().located_at(*place));
        }
    }
    path.into_iter().collect()
}

fn as_generated(name: &Ident) -> Ident {
    // `gen` is a keyword in the macro's edition, though it may not be in the user's.
    let span = generated(name.span());
    let mut name = if name == "gen" { Ident::new_raw("gen", span) } else { name.clone() };
    name.set_span(span);
    name
}

pub(crate) fn category(category: &Category) -> TokenStream {
    let context = Context::new(category);
    let mut parts = Parts::default();
    let mut number = 0;
    for member in &category.members {
        match &member.kind {
            MemberKind::Property(property) => {
                accessors::add(&context, &member.attrs, property, number, &mut parts);
                number += 1;
            }
            MemberKind::Item(item) => items::add(&context, &member.attrs, item, &mut parts),
        }
    }

    let declared = &parts.category.declared;
    if category.header.unsafety.is_some() {
        return declaration(&context, declared);
    }
    let Context { private, .. } = &context;
    let writers = writers_declaration(&context, &parts.writers.declared);
    let stray = category.calls_macros().then(|| quote!(use #private::stray::*;));
    let closures = macro_calls::expand(&context);
    let (names, helpers) = (!category.args.is_broken).then(|| helpers(&context)).unzip();
    let (lints, implementations) =
        (attrs::route(&category.attrs, Place::Bodies), implementations(&context, &parts));
    let (inside, beside) = deprecation::place(&context, &lints, &quote!(#helpers #implementations));
    let declaration = declaration(&context, &quote!(#declared #inside));
    quote!(#stray #declaration #writers #names #closures #beside)
}

/// What only a category with a known target has: one item beside the trait, and those that stay hidden.
fn helpers(context: &Context) -> (TokenStream, TokenStream) {
    let names = names::Names::new(context);
    let hidden = [storage::expand(context), names.implementation(), shadow::expand(context, &names)];
    let hidden = hidden.into_iter().chain(named_host::check(context)).chain(refusal::expand(context));
    (names.declaration(), hidden.collect())
}

fn declaration(context: &Context, items: &TokenStream) -> TokenStream {
    let category = context.category;
    let ItemTrait { vis, unsafety, trait_token, ident, generics, supertraits, brace_token, .. } =
        &category.header;
    let attrs = attrs::route(&category.attrs, Place::Trait);
    // What a macro call declares stays in the trait, where only a sized `Self` has `<Category>Mut`.
    let sized =
        (category.calls_macros() && !context.has_unsized_bodies).then(|| quote!(::core::marker::Sized));
    let supertraits =
        supertraits.iter().map(ToTokens::to_token_stream).chain(hosts::supertraits(context)).chain(sized);
    let where_clause = &generics.where_clause;
    let mut output =
        quote!(#attrs #vis #unsafety #trait_token #ident #generics: #(#supertraits)+* #where_clause);
    brace_token.surround(&mut output, |output| items.to_tokens(output));
    output
}

fn writers_declaration(context: &Context, items: &TokenStream) -> Option<TokenStream> {
    let (name, header) = (context.writers.as_ref()?, &context.category.header);
    let (vis, supertrait, doc) =
        (context.crate_visibility(), context.trait_ref(&header.ident), docs::writers(header));
    // Not `deprecated`, or the category's own bodies would be warned for using it.
    let (attrs, allow_deprecated) =
        (attrs::route(&context.category.attrs, Place::Helper), deprecation::allow(context));
    let (generics, where_clause) = (&header.generics, &header.generics.where_clause);
    Some(
        quote!(#[doc = #doc] #attrs #allow_deprecated #vis trait #name #generics: #supertrait #where_clause { #items }),
    )
}

/// Whether a category is confined to one thread may depend on a `cfg`, and so may its bounds.
fn implementations(context: &Context, parts: &Parts) -> TokenStream {
    let mut output = TokenStream::new();
    let mut traits = vec![(context.trait_ref(&context.category.header.ident), &parts.category)];
    traits.extend(context.writers.iter().map(|name| (context.trait_ref(name), &parts.writers)));
    if context.category.args.scoped && !context.category.args.is_broken {
        let private = &context.private;
        output.extend(quote!(use #private::Get as _;));
    }
    if !parts.hooks.declared.is_empty() {
        let (name, generics, hooks) =
            (accessors::hooks_trait(), context.trait_generics(), &parts.hooks.declared);
        let where_clause = &generics.where_clause;
        output.extend(quote!(trait #name #generics #where_clause { #hooks }));
        traits.push((context.trait_ref(&name), &parts.hooks));
    }
    for (cfg, is_local) in context.threadings() {
        let (generics, host) = hosts::implementor(context, is_local);
        let ((generics, _, where_clause), host) =
            (generics.split_for_impl(), deprecation::implementor(context, host));
        for (name, Items { implemented, .. }) in &traits {
            output.extend(quote!(#cfg impl #generics #name for #host #where_clause { #implemented }));
        }
    }
    output
}
