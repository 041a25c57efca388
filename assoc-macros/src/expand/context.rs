//! The names, generics and bounds that every part of the expansion shares.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{GenericParam, Generics, Lifetime, Path, Signature, TraitItem, Type, parse_quote};

use super::generics::{
    add_static_bounds, as_generated_lifetime, push_predicate, storage_generics, without_defaults,
};
use crate::model::{Category, MemberKind};
use crate::types::{for_each_free_lifetime, spell_out_object_lifetime};

pub(super) struct Context<'c> {
    pub(super) category: &'c Category,
    pub(super) krate: Path,
    pub(super) private: TokenStream,
    /// The target, with a name for each elided lifetime.
    pub(super) target: Option<Type>,
    elided: Vec<Lifetime>,
    target_borrows: bool,
    /// What values may borrow for. Only a scoped category's own can appear in their types.
    pub(super) lifetime: Lifetime,
    /// The type and const parameters, which tell one instantiation's values from another's.
    pub(super) storage_generics: Generics,
}

impl<'c> Context<'c> {
    pub(super) fn new(category: &'c Category) -> Self {
        let krate = category.args.krate.clone().unwrap_or_else(|| parse_quote!(::assoc_core));
        let mut target = category.args.target.clone();
        let (mut elided, mut target_borrows) = (Vec::new(), false);
        if let Some(target) = &mut target {
            spell_out_object_lifetime(target);
            for_each_free_lifetime(target, |lifetime| {
                target_borrows = true;
                if lifetime.ident == "_" {
                    *lifetime = Lifetime::new(&format!("'__target{}", elided.len()), Span::call_site());
                    elided.push(lifetime.clone());
                }
            });
        }
        let lifetime =
            category.scope_lifetime().map_or_else(|| parse_quote!('__scope), as_generated_lifetime);
        let storage_generics = storage_generics(&category.header.generics);
        Self {
            category,
            private: quote!(#krate::__private),
            krate,
            target,
            elided,
            target_borrows,
            lifetime,
            storage_generics,
        }
    }

    pub(super) fn is_generic(&self) -> bool {
        !self.storage_generics.params.is_empty()
    }

    /// Lets `impl DuckExt` and `dyn DuckExt` be used as hosts of a duck.
    pub(super) fn host_supertraits(&self) -> Vec<TokenStream> {
        let Self { krate, private, .. } = self;
        // A supertrait cannot have an elided lifetime.
        let target = self.target.as_ref().filter(|_| self.elided.is_empty());
        match (self.category.args.scoped, target) {
            _ if self.category.args.is_broken => Vec::new(),
            (true, _) => {
                let deref = target.map(|target| quote!(::core::ops::Deref<Target = #target>));
                deref.into_iter().chain((!self.target_borrows).then(|| quote!(#krate::AnyHost))).collect()
            }
            (false, Some(target)) => vec![quote!(#krate::Host<#target>)],
            (false, None) if self.target.is_none() => vec![quote!(#private::SharedHost)],
            (false, None) => vec![quote!(#krate::AnyHost)],
        }
    }

    /// Each `cfg` to emit an item under, and whether a `nonatomic` property exists there.
    pub(super) fn threadings(&self) -> Vec<(TokenStream, bool)> {
        let nonatomic = self.category.properties().filter(|(_, property)| property.options.nonatomic);
        match nonatomic.map(|(attrs, _)| attrs.cfg()).collect::<Option<Vec<_>>>() {
            None => vec![(quote!(), true)],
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

    /// The generics and the type of the implementation.
    pub(super) fn implementor(&self, is_local: bool) -> (Generics, TokenStream) {
        let mut generics = self.target_generics();
        let (params, host) = match (self.category.args.is_broken, self.category.args.scoped) {
            (true, _) => (vec![parse_quote!(__AssocHost)], quote!(__AssocHost)),
            (false, true) => self.view(is_local),
            (false, false) => self.host(is_local),
        };
        generics.params.extend(params);
        add_static_bounds(&mut generics, &self.category.header.generics);
        let supertraits = &self.category.header.supertraits;
        if !supertraits.is_empty() {
            push_predicate(&mut generics, quote!(Self: #supertraits));
        }
        (generics, host)
    }

    fn host(&self, is_local: bool) -> (Vec<GenericParam>, TokenStream) {
        let Self { krate, private, .. } = self;
        let bound = match (&self.target, is_local) {
            (Some(target), false) => quote!(#krate::Host<#target>),
            (Some(target), true) => quote!(#krate::LocalHost<#target>),
            (None, false) => quote!(#private::SharedHost),
            (None, true) => quote!(#private::SharedHost + #krate::AnyHost<#krate::policy::Nonatomic>),
        };
        (syn::parse2(quote!(__AssocHost: #bound)).into_iter().collect(), quote!(__AssocHost))
    }

    fn view(&self, is_local: bool) -> (Vec<GenericParam>, TokenStream) {
        let Self { krate, private, lifetime, .. } = self;
        let local = is_local.then(|| quote!(+ #private::Admits<#krate::policy::Nonatomic>));
        let mut params = vec![quote!('__view), quote!(__AssocFlavor: #private::Flavor #local)];
        let handle = match (self.category.scope_lifetime(), &self.target) {
            (Some(_), Some(target)) => quote!(#krate::Borrowed<#lifetime, #target>),
            (Some(_), None) => {
                params.push(quote!(__AssocTarget: 'static));
                quote!(#krate::Borrowed<#lifetime, __AssocTarget>)
            }
            (None, target) => {
                let target = target.as_ref().map_or_else(|| quote!(: 'static), |target| quote!(= #target));
                params.extend([
                    quote!(#lifetime),
                    quote!(__AssocHandle: #private::Handle<#lifetime, Target #target>),
                ]);
                quote!(__AssocHandle)
            }
        };
        let params = params.into_iter().flat_map(syn::parse2).collect();
        (params, quote!(#krate::View<'__view, #lifetime, #handle, __AssocFlavor>))
    }

    /// An expression for the category's cells on `host`.
    pub(super) fn access(&self, host: impl ToTokens) -> TokenStream {
        let private = &self.private;
        let constructor = match (self.category.args.scoped, self.target_borrows) {
            (false, _) => quote!(host),
            (true, false) => quote!(view),
            (true, true) => quote!(borrowing_view),
        };
        let (_, arguments, _) = self.storage_generics.split_for_impl();
        let key = if self.is_generic() {
            quote!(__ASSOC_KEY.key::<__AssocCategory #arguments>())
        } else {
            quote!(&__ASSOC_KEY)
        };
        quote!(#private::Access::#constructor(#host, #key))
    }

    /// In a generic category, makes `self.other()` in this function mean the same instantiation, as
    /// it would in a provided method. The bound would hide the values of associated types, though.
    pub(super) fn pin_instantiation(&self, sig: &mut Signature) {
        let is_type = |kind: &MemberKind| matches!(kind, MemberKind::Item(item) if matches!(**item, TraitItem::Type(_)));
        if self.is_generic() && !self.category.members.iter().any(|member| is_type(&member.kind)) {
            let name = super::as_generated(&self.category.header.ident);
            let (_, arguments, _) = self.category.header.generics.split_for_impl();
            push_predicate(&mut sig.generics, quote!(Self: #name #arguments));
        }
    }
}
