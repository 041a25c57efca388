//! From the model to safe code that calls `assoc-core`.
//!
//! ```text
//! trait DuckExt: Host<Duck> { <declarations> }
//! const _: () = {
//!     <the key, the cells, and a marker type for each property>
//!     impl<H: Host<Duck>> DuckExt for H { <accessors, and the bodies of ordinary methods> }
//!     <the check against shadowing>
//! };
//! ```

mod accessors;
mod attrs;
mod context;
mod generics;
mod items;
mod shadow;
mod storage;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ItemTrait;

use crate::model::{Category, MemberKind};
use attrs::Place;
use context::Context;

/// What one member adds to each part of the output.
#[derive(Default)]
struct Parts {
    declared: TokenStream,
    implemented: TokenStream,
    /// The hidden trait that holds each property's initial value and observer, and its implementation.
    hooks_declared: TokenStream,
    hooks_implemented: TokenStream,
}

/// The user's place in the source, but the macro's authorship: lints leave such code alone.
fn generated(span: Span) -> Span {
    Span::call_site().located_at(span)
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

    let declaration = declaration(&context, &parts.declared);
    if category.header.unsafety.is_some() {
        return declaration;
    }
    let lints = attrs::route(&category.attrs, Place::Helper);
    let all_attrs = || category.members.iter().map(|member| &member.attrs).chain([&category.attrs]);
    let allow_deprecated = all_attrs().any(attrs::is_deprecated).then(|| quote!(#[allow(deprecated)]));
    let checked = (!category.args.is_broken).then(|| [storage::expand(&context), shadow::expand(&context)]);
    let checked = checked.into_iter().flatten();
    let implementations = implementations(&context, &parts);
    quote! {
        #declaration

        #lints
        #allow_deprecated
        const _: () = {
            #(#checked)*
            #implementations
        };
    }
}

fn declaration(context: &Context, items: &TokenStream) -> TokenStream {
    let ItemTrait { vis, unsafety, trait_token, ident, generics, supertraits, brace_token, .. } =
        &context.category.header;
    let attrs = attrs::route(&context.category.attrs, Place::Trait);
    let supertraits = supertraits.iter().map(ToTokens::to_token_stream).chain(context.host_supertraits());
    let where_clause = &generics.where_clause;
    let mut output =
        quote!(#attrs #vis #unsafety #trait_token #ident #generics: #(#supertraits)+* #where_clause);
    brace_token.surround(&mut output, |output| items.to_tokens(output));
    output
}

/// Whether a category is confined to one thread may depend on a `cfg`, and so may its bounds.
fn implementations(context: &Context, parts: &Parts) -> TokenStream {
    let Parts { implemented, hooks_declared, hooks_implemented, .. } = parts;
    let header = &context.category.header;
    let name = as_generated(&header.ident);
    let (_, arguments, _) = header.generics.split_for_impl();
    let async_trait = attrs::route(&context.category.attrs, Place::TraitImpl);

    let mut output = TokenStream::new();
    if context.category.args.scoped && !context.category.args.is_broken {
        let private = &context.private;
        output.extend(quote!(use #private::Get as _;));
    }
    if !hooks_declared.is_empty() {
        let generics = context.trait_generics();
        let where_clause = &generics.where_clause;
        output.extend(quote!(trait __AssocHooks #generics #where_clause { #hooks_declared }));
    }
    for (cfg, is_local) in context.threadings() {
        let (generics, host) = context.implementor(is_local);
        let (generics, _, where_clause) = generics.split_for_impl();
        output.extend(quote!(#cfg #async_trait impl #generics #name #arguments for #host #where_clause { #implemented }));
        if !hooks_declared.is_empty() {
            output.extend(quote!(#cfg impl #generics __AssocHooks #arguments for #host #where_clause { #hooks_implemented }));
        }
    }
    output
}
