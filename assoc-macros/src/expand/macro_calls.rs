//! Gives the methods that a macro call declares the accessors that take a closure.
//!
//! Such a method stays in the trait, where `Self` may be a `dyn` and so lacks them. Their receiver
//! makes method lookup pass over them there, and find these instead.
//!
//! ```text
//! trait DuckExt {
//!     fn update_x(self: &IfSized<Self>, change: impl FnMut(T) -> T) -> T where Self: Sized;
//!     fn __assoc_update_x(&self, change: &mut dyn FnMut(T) -> T) -> T;
//! }
//! trait __DuckExtClosures: DuckExt {
//!     fn update_x(self: &&Self, mut change: impl FnMut(T) -> T) -> T { self.__assoc_update_x(&mut change) }
//! }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::parse_quote;

use super::attrs::{Place, route};
use super::signatures::{Signatures, parameter};
use super::{Context, as_generated, deprecation};
use crate::model::Accessor;

/// The accessor's signature in the trait, and that of its twin, which a `dyn` can have.
pub(super) fn signatures(
    signatures: &Signatures,
    accessor: Accessor,
    name: &Ident,
) -> (TokenStream, TokenStream) {
    let Signatures { context: Context { private, .. }, this, ty, .. } = signatures;
    let sized =
        signatures.with_closure(accessor, &as_generated(name), &quote!(#this: &#private::IfSized<Self>));
    let (twin, closure) = (twin(name), parameter(accessor));
    let (argument, bound) = (signatures.closure_argument(accessor), signatures.value_bound(accessor));
    let output = (accessor == Accessor::Update).then(|| quote!(-> #ty));
    (
        quote!(#sized Self: ::core::marker::Sized),
        quote!(fn #twin(&#this, #closure: &mut dyn ::core::ops::FnMut(#argument) #output) #output where #bound),
    )
}

fn twin(name: &Ident) -> Ident {
    as_generated(&format_ident!("__assoc_{}", name.unraw()))
}

pub(super) fn expand(context: &Context) -> Option<TokenStream> {
    if !context.has_unsized_bodies {
        return None;
    }
    let mut methods = quote!();
    for (attrs, property) in context.category.properties() {
        let (attrs, signatures) = (route(attrs, Place::Accessor), Signatures::new(context, property));
        for (accessor, name) in property.accessors.iter().filter(|(accessor, _)| accessor.takes_closure()) {
            let method = forward(&signatures, *accessor, name);
            methods.extend(quote!(#attrs #method));
        }
    }

    let ident = &context.category.header.ident;
    let name = as_generated(&format_ident!("__{}Closures", ident.unraw()));
    let (supertrait, this) = (context.trait_ref(ident), context.trait_ref(&name));
    let (lints, allow_deprecated) =
        (route(&context.category.attrs, Place::Helper), deprecation::allow(context));
    let declared = context.trait_generics();
    let mut generics = declared.clone();
    generics.params.push(parse_quote!(__AssocHost: ?::core::marker::Sized + #supertrait));
    let (generics, _, where_clause) = generics.split_for_impl();
    Some(quote! {
        #lints #allow_deprecated trait #name #declared: #supertrait #where_clause { #methods }
        #lints #allow_deprecated impl #generics #this for __AssocHost #where_clause {}
    })
}

/// One accessor for any `Self`, by way of its hidden twin.
fn forward(signatures: &Signatures, accessor: Accessor, name: &Ident) -> TokenStream {
    let Signatures { context, this, .. } = signatures;
    let (category, twin) = (context.trait_ref(&context.category.header.ident), twin(name));
    let sig = signatures.with_closure(accessor, &as_generated(name), &quote!(#this: &&Self));
    let closure = parameter(accessor);
    if accessor == Accessor::Update {
        return quote!(#sig { <Self as #category>::#twin(#this, &mut { #closure }) });
    }
    quote!(#sig {
        let (mut __once, mut __result) = (::core::option::Option::Some(#closure), ::core::option::Option::None);
        <Self as #category>::#twin(#this, &mut |__value| __result = __once.take().map(|__once| __once(__value)));
        __result.expect("the closure runs exactly once")
    })
}
