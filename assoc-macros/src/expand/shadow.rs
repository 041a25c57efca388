//! Refuses a method that is named like one of the target's own.
//!
//! ```text
//! trait Names<X> { const color: Unclaimed; }
//! fn check<X>() where Duck: Names<X> {
//!     assert_unclaimed(<Duck>::color);    // finds an inherent method first, if there is one
//! }
//! ```
//!
//! Nothing implements the trait, or the compiler would suggest importing it for every unknown method.

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse_quote;

use super::attrs::{Place, route};
use super::generics::{move_bounds_to_where_clause, push_predicate, without_bounds_on};
use super::{Context, as_generated};

pub(super) fn expand(context: &Context) -> TokenStream {
    let Context { private, target: Some(target), category, .. } = context else { return quote!() };
    let allowed: HashSet<Ident> = category.args.shadows.iter().map(IdentExt::unraw).collect();
    let mut declared = HashSet::new();
    let (mut constants, mut checks) = (quote!(), quote!());
    for member in &category.members {
        let cfg = route(&member.attrs, Place::Expression);
        for name in member.method_names().into_iter().filter(|name| !allowed.contains(&name.unraw())) {
            let name = as_generated(name);
            if declared.insert(name.clone()) {
                constants.extend(quote!(const #name: #private::Unclaimed;));
            }
            let argument = quote_spanned!(name.span()=> <#target>::#name);
            checks.extend(quote!(#cfg #private::assert_unclaimed(#argument);));
        }
    }

    let mut generics = without_bounds_on(&context.target_generics(), &|word| word == "Self");
    move_bounds_to_where_clause(&mut generics);
    generics.params.push(parse_quote!(__AssocAny));
    // For a scoped method on a bare host, listing this trait is the only advice that the compiler can give.
    let names = if category.args.scoped {
        quote!(__is_scoped_so_call_it_on_a_view_from_scope_of)
    } else {
        quote!(__AssocNames)
    };
    push_predicate(&mut generics, quote!(#target: #names<__AssocAny>));
    let (generics, _, where_clause) = generics.split_for_impl();
    quote! {
        const _: () = {
            trait #names<__AssocAny> { #constants }
            fn __assoc_check #generics () #where_clause { #checks }
        };
    }
}
