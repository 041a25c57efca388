//! Refuses a method that is named like one of the target's own.
//!
//! ```text
//! trait Names { const color: Unclaimed = Unclaimed; }
//! impl<T: ?Sized> Names for T {}
//! assert_unclaimed(<Duck>::color);    // finds an inherent method first, if there is one
//! ```

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::attrs::{Place, route};
use super::generics::without_bounds_on;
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
                constants.extend(quote!(const #name: #private::Unclaimed = #private::Unclaimed;));
            }
            let argument = quote_spanned!(name.span()=> <#target>::#name);
            checks.extend(quote!(#cfg #private::assert_unclaimed(#argument);));
        }
    }

    let generics = without_bounds_on(&context.target_generics(), &|word| word == "Self");
    let (generics, _, where_clause) = generics.split_for_impl();
    quote! {
        const _: () = {
            trait __AssocNames { #constants }
            impl<__AssocAny: ?::core::marker::Sized> __AssocNames for __AssocAny {}
            fn __assoc_check #generics () #where_clause { #checks }
        };
    }
}
