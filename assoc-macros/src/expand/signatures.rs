//! The signatures of a property's methods.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{ReturnType, Signature, Token, parse_quote};

use super::generics::{fresh_lifetime, fresh_type, push_predicate};
use super::{Context, as_generated, storage};
use crate::model::{Accessor, Property};
use crate::types::lent_reference;

pub(super) struct Signatures<'s> {
    pub(super) context: &'s Context<'s>,
    pub(super) property: &'s Property,
    /// The user's own token, which is the one that their body can see.
    pub(super) this: Token![self],
    /// Every accessor repeats it. Printing it once keeps a large category quick to expand.
    pub(super) ty: TokenStream,
}

/// An accessor's value or closure. A constant in scope would capture a name as plain as `value`.
pub(super) fn parameter(accessor: Accessor) -> Ident {
    let name = match accessor {
        Accessor::Inspect => "look_at_value",
        Accessor::Update | Accessor::Modify => "change_value",
        _ => "new_value",
    };
    Ident::new(name, Span::mixed_site())
}

impl<'s> Signatures<'s> {
    pub(super) fn new(context: &'s Context, property: &'s Property) -> Self {
        let this = property.sig.receiver().map(|receiver| receiver.self_token).unwrap_or_default();
        Self { context, property, this, ty: property.ty().into_token_stream() }
    }

    /// A view is usually a temporary, so what it lends borrows from the scope instead.
    pub(super) fn getter(&self) -> Signature {
        let mut sig = self.property.sig.clone();
        if let (ReturnType::Type(_, ty), true) = (&mut sig.output, self.context.category.args.scoped) {
            if let Some(reference) = lent_reference(ty, self.property.options.policy) {
                let lent = fresh_lifetime(self.context.category, "lent");
                reference.lifetime = Some(lent.clone());
                sig.generics.params.push(parse_quote!(#lent));
                push_predicate(&mut sig.generics, quote!(Self: #lent));
            }
        }
        sig
    }

    pub(super) fn accessor(&self, accessor: Accessor, name: &Ident) -> TokenStream {
        let Self { this, ty, .. } = self;
        let (name, value) = (as_generated(name), parameter(accessor));
        match accessor {
            Accessor::Set => quote!(fn #name(&#this, #value: #ty)),
            Accessor::Replace => quote!(fn #name(&#this, #value: #ty) -> #ty),
            Accessor::Reset => quote!(fn #name(&#this)),
            Accessor::Peek => self.peek(&name),
            Accessor::Update | Accessor::Inspect | Accessor::Modify => {
                let sig = self.with_closure(accessor, &name, &quote!(&#this));
                quote!(#sig Self: ::core::marker::Sized)
            }
        }
    }

    /// An accessor that takes a closure. It ends in an open `where` clause.
    pub(super) fn with_closure(
        &self,
        accessor: Accessor,
        name: &Ident,
        receiver: &TokenStream,
    ) -> TokenStream {
        let (ty, closure, argument) = (&self.ty, parameter(accessor), self.closure_argument(accessor));
        let bound = self.value_bound(accessor);
        if accessor == Accessor::Update {
            return quote!(fn #name(#receiver, #closure: impl ::core::ops::FnMut(#ty) -> #ty) -> #ty where);
        }
        let result = fresh_type(self.context.category, "Output");
        quote!(fn #name<#result>(#receiver, #closure: impl ::core::ops::FnOnce(#argument) -> #result) -> #result where #bound)
    }

    pub(super) fn closure_argument(&self, accessor: Accessor) -> TokenStream {
        let ty = &self.ty;
        match accessor {
            Accessor::Inspect => quote!(&#ty),
            Accessor::Modify => quote!(&mut #ty),
            _ => quote!(#ty),
        }
    }

    /// Without the `for`, a value that is not `Sync` would break the whole trait.
    pub(super) fn value_bound(&self, accessor: Accessor) -> Option<TokenStream> {
        let (ty, Context { krate, category, .. }) = (&self.ty, self.context);
        (accessor == Accessor::Inspect && !self.property.options.nonatomic).then(|| {
            let any = fresh_lifetime(category, "any");
            quote!(for<#any> #ty: #krate::policy::Shareable<#krate::policy::Atomic>,)
        })
    }

    fn peek(&self, name: &Ident) -> TokenStream {
        let (this, Signature { generics, output, .. }) = (self.this, self.getter());
        let lent = match output {
            ReturnType::Type(_, mut ty) => {
                lent_reference(&mut ty, self.property.options.policy).map(|lent| quote!(#lent))
            }
            ReturnType::Default => None,
        };
        let value = lent.unwrap_or_else(|| storage::value_type(self.context, self.property));
        let where_clause = &generics.where_clause;
        quote!(fn #name #generics (&#this) -> ::core::option::Option<#value> #where_clause)
    }
}
