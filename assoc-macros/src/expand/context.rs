//! The names, generics and bounds that every part of the expansion shares.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{GenericParam, Generics, Lifetime, Path, Signature, TraitItem, Type, Visibility, parse_quote};

use super::generics::{
    as_generated_lifetime, fresh_lifetime, move_bounds_to_where_clause, push_predicate, storage_generics,
    without_bounds_on, without_defaults,
};
use super::{as_generated, generated, named_host};
use crate::model::Category;
use crate::types::{for_each_free_lifetime, spell_out_object_lifetime};

pub(super) struct Context<'c> {
    pub(super) category: &'c Category,
    pub(super) krate: Path,
    pub(super) private: TokenStream,
    /// The target and the `host =` type, with a name for each elided lifetime.
    pub(super) target: Option<Type>,
    pub(super) host: Option<Type>,
    pub(super) elided: Vec<Lifetime>,
    pub(super) target_borrows: bool,
    /// What values may borrow for. Only a scoped category's own can appear in their types.
    pub(super) lifetime: Lifetime,
    /// The type and const parameters, which tell one instantiation's values from another's.
    pub(super) storage_generics: Generics,
    /// The name of `<Category>Mut`, if there is one.
    pub(super) writers: Option<Ident>,
    /// Whether a macro call may declare bodies that stay in the trait, where `Self` may be a `dyn`.
    pub(super) has_unsized_bodies: bool,
    pins_instantiation: bool,
}

impl<'c> Context<'c> {
    pub(super) fn new(category: &'c Category) -> Self {
        let Category { args, header, .. } = category;
        let krate = args.krate();
        let mut named = args.host.clone().or_else(|| args.target.clone());
        let (mut elided, mut target_borrows) = (Vec::new(), false);
        if let Some(named) = &mut named {
            spell_out_object_lifetime(named);
            for_each_free_lifetime(named, |lifetime| {
                target_borrows = true;
                if lifetime.ident == "_" {
                    *lifetime = fresh_lifetime(category, &format!("target{}", elided.len()));
                    elided.push(lifetime.clone());
                }
            });
        }
        let host = named.clone().filter(|_| args.host.is_some());
        let (private, storage_generics) = (quote!(#krate::__private), storage_generics(&header.generics));
        let target =
            host.as_ref().map(|host| named_host::target(&private, host, &storage_generics)).or(named);
        let has_writers = category.properties().any(|(_, property)| {
            property.accessors.iter().any(|(accessor, _)| property.withholds(*accessor))
        });
        Self {
            category,
            private,
            krate,
            target,
            host,
            elided,
            target_borrows,
            lifetime: scope_lifetime(category),
            has_unsized_bodies: category.calls_macros() && !has_writers,
            pins_instantiation: !storage_generics.params.is_empty()
                && !category.items().any(|item| matches!(item, TraitItem::Type(_))),
            storage_generics,
            writers: has_writers.then(|| {
                as_generated(&format_ident!("{}Mut", header.ident.unraw(), span = header.ident.span()))
            }),
        }
    }

    pub(super) fn is_generic(&self) -> bool {
        !self.storage_generics.params.is_empty()
    }

    /// One of the category's traits, with the category's generic arguments.
    pub(super) fn trait_ref(&self, name: &Ident) -> TokenStream {
        let (name, (_, arguments, _)) = (as_generated(name), self.category.header.generics.split_for_impl());
        quote!(#name #arguments)
    }

    /// The category's own visibility, but at most `pub(crate)`.
    pub(super) fn crate_visibility(&self) -> TokenStream {
        match &self.category.header.vis {
            Visibility::Public(_) => quote!(pub(crate)),
            narrower => narrower.to_token_stream(),
        }
    }

    /// Each `cfg` to emit an item under, and whether a `nonatomic` property exists there.
    pub(super) fn threadings(&self) -> Vec<(TokenStream, bool)> {
        let nonatomic = self.category.properties().filter(|(_, property)| property.options.nonatomic);
        match nonatomic.map(|(attrs, _)| attrs.cfg()).collect::<Option<Vec<_>>>() {
            None => vec![(quote!(), true)],
            Some(_) if self.category.args.nonatomic => vec![(quote!(), true)],
            Some(cfgs) if cfgs.is_empty() => vec![(quote!(), false)],
            Some(cfgs) => {
                vec![(quote!(#[cfg(any(#(#cfgs),*))]), true), (quote!(#[cfg(not(any(#(#cfgs),*)))]), false)]
            }
        }
    }

    /// The trait's own generics, without defaults.
    pub(super) fn trait_generics(&self) -> Generics {
        without_defaults(&self.category.header.generics)
    }

    /// The same, with all that the target needs.
    pub(super) fn target_generics(&self) -> Generics {
        let mut generics = self.trait_generics();
        generics
            .params
            .extend(self.elided.iter().map(|lifetime| -> GenericParam { parse_quote!(#lifetime) }));
        generics
    }

    /// The same again, for an item in which `Self` is not a host.
    pub(super) fn free_generics(&self) -> Generics {
        let mut generics = without_bounds_on(&self.target_generics(), &|word| word == "Self");
        move_bounds_to_where_clause(&mut generics);
        generics
    }

    /// An expression for the category's cells on `host`.
    pub(super) fn access(&self, host: impl ToTokens) -> TokenStream {
        let (private, (_, arguments, _)) = (&self.private, self.storage_generics.split_for_impl());
        let constructor = match (self.category.args.scoped, self.target_borrows) {
            (false, _) => return quote!(<__AssocCategory #arguments>::on(#host)),
            _ if self.category.args.handle => quote!(handle),
            (true, false) => quote!(view),
            (true, true) => quote!(borrowing_view),
        };
        let key = self.key();
        quote!(#private::Access::#constructor(#host, #key))
    }

    pub(super) fn key(&self) -> TokenStream {
        let (_, arguments, _) = self.storage_generics.split_for_impl();
        if self.is_generic() {
            quote!(__ASSOC_KEY.key::<__AssocCategory #arguments>())
        } else {
            quote!(__ASSOC_KEY.key())
        }
    }

    /// In a generic category, makes `self.other()` in this function mean the same instantiation, as
    /// it would in a provided method. The bound would hide the values of associated types, though.
    pub(super) fn pin_instantiation(&self, sig: &mut Signature) {
        if self.pins_instantiation {
            if self.writers.is_some() {
                // Or `private_bounds` would blame the user for a bound on the less visible trait.
                sig.fn_token.span = generated(sig.fn_token.span);
            }
            for name in self.writers.iter().chain([&self.category.header.ident]) {
                let bound = self.trait_ref(name);
                push_predicate(&mut sig.generics, quote!(Self: #bound));
            }
        }
    }
}

/// A category that both descends and calls `of_shared` may have to declare this lifetime. The borrow
/// checker takes no message of ours, but it prints the name, and points at the trait's.
fn scope_lifetime(category: &Category) -> Lifetime {
    if let Some(declared) = category.scope_lifetime() {
        return as_generated_lifetime(declared);
    }
    let stem = if category.descends() { "declare_a_lifetime_on_this_trait" } else { "scope" };
    let Lifetime { ident, .. } = fresh_lifetime(category, stem);
    Lifetime::new(&format!("'{ident}"), generated(category.header.ident.span()))
}
