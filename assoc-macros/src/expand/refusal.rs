//! A second implementation, which no type ever has, for a category whose first is for one type.
//!
//! ```text
//! impl<H: MustBeAViewFromScopeOf<Duck>> DuckExt for H where (): MustBeAViewFromScopeOf<Local> { <stubs> }
//! ```
//!
//! The compiler explains a missing method only by the bounds of an implementation whose type matches.
//! Unlike the trait of names, this one is in scope wherever the category is.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use super::attrs::{Place, route};
use super::generics::push_predicate;
use super::signatures::Signatures;
use super::{Context, deprecation, hosts, items};
use crate::model::MemberKind;

pub(super) fn expand(context: &Context) -> Option<TokenStream> {
    let category = context.category;
    if !category.args.scoped && context.host.is_none() {
        return None;
    }
    let (mut stubs, mut writer_stubs, body) = (quote!(), quote!(), quote!({ loop {} }));
    for member in &category.members {
        let attrs = route(&member.attrs, Place::Helper);
        match &member.kind {
            MemberKind::Property(property) => {
                let signatures = Signatures::new(context, property);
                let getter = signatures.getter();
                stubs.extend(quote!(#attrs #getter #body));
                for (accessor, name) in &property.accessors {
                    let stubs = if property.withholds(*accessor) { &mut writer_stubs } else { &mut stubs };
                    let sig = signatures.accessor(*accessor, name);
                    stubs.extend(quote!(#attrs #sig #body));
                }
            }
            MemberKind::Item(item) => stubs.extend(items::stub_for_any_host(context, &member.attrs, item)?),
        }
    }

    let mut output = quote!(
        enum __AssocLocal {}
    );
    let host = deprecation::implementor(context, quote!(__AssocHost));
    let writers = context.writers.as_ref().map(|name| (name, &writer_stubs));
    for (cfg, is_local) in context.threadings() {
        let mut generics = context.target_generics();
        generics.params.push(parse_quote!(__AssocHost: ?::core::marker::Sized));
        let (bound, name) =
            (hosts::receiver_bound(context, is_local), hosts::receiver_trait(context, is_local));
        push_predicate(&mut generics, quote!(__AssocHost: #bound));
        // No other crate could meet a bound on a local type, so the two implementations cannot overlap.
        let target = context.host.as_ref().map(|_| quote!(()));
        push_predicate(&mut generics, quote!(for<'__never> (): #name<__AssocLocal, #target>));
        hosts::add_declared_bounds(context, &mut generics);
        let (generics, _, where_clause) = generics.split_for_impl();
        for (name, stubs) in [(&category.header.ident, &stubs)].into_iter().chain(writers) {
            let name = context.trait_ref(name);
            output
                .extend(quote!(#cfg #[doc(hidden)] impl #generics #name for #host #where_clause { #stubs }));
        }
    }
    Some(output)
}
