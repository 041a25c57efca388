//! A property's methods. Each is one call into `assoc-core`.
//!
//! ```text
//! #[property(assign)] fn quacks(&self) -> u32;
//!
//! fn quacks(&self) -> u32 { Access::host(self, &KEY).get::<P0>(|| Self::initial0(self)) }
//! fn set_quacks(&self, value: u32) { Access::host(self, &KEY).set::<P0>(value) }
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Lifetime, ReturnType, Signature, Token, parse_quote};

use super::attrs::{Place, decides_inlining, route};
use super::generics::push_predicate;
use super::items::{add_method, stub};
use super::{Context, Parts, as_generated, generated, storage};
use crate::model::{Accessor, Attrs, Policy, Property};
use crate::types::{lent_reference, peel};

pub(super) fn add(context: &Context, attrs: &Attrs, property: &Property, number: usize, parts: &mut Parts) {
    let is_stub = property.is_broken || context.category.args.is_broken;
    let writer = Writer::new(context, property, number);
    let helper_attrs = route(attrs, Place::Helper);

    // A writable property's body is needed by three accessors, so it gets a function of its own.
    let has_initial = !is_stub && !property.options.policy.is_lazy();
    if has_initial {
        writer.add_initial(attrs, parts);
        writer.add_observer(&helper_attrs, parts);
    }
    let getter_attrs = if has_initial && property.body.is_some() {
        quote!(#helper_attrs #[inline])
    } else {
        let (routed, inline) =
            (route(attrs, Place::Body), (!decides_inlining(attrs)).then(|| quote!(#[inline])));
        quote!(#routed #inline)
    };
    let body = (!is_stub).then(|| writer.getter());
    add_method(
        context,
        route(attrs, Place::Declaration),
        getter_attrs,
        writer.getter_signature(),
        body,
        parts,
    );

    let declaration_attrs = route(attrs, Place::Accessor);
    for (accessor, name) in &property.accessors {
        let doc = doc(*accessor, property);
        let [declared, implemented] = [["value", "change"], ["__value", "__change"]]
            .map(|names| writer.signature(*accessor, name, names));
        let body = if is_stub { stub() } else { writer.accessor(*accessor) };
        parts.declared.extend(quote!(#[doc = #doc] #declaration_attrs #declared;));
        parts.implemented.extend(quote!(#helper_attrs #[inline] #implemented #body));
    }
}

fn doc(accessor: Accessor, property: &Property) -> String {
    let name = property.sig.ident.unraw();
    match accessor {
        Accessor::Set => format!("Sets `{name}`."),
        Accessor::Replace => {
            format!("Sets `{name}` and returns what a read would have returned, in one atomic step.")
        }
        Accessor::Update => format!(
            "Changes `{name}` in one atomic step, and returns the new value.\n\n\
             `change` runs under no lock, and runs again if another write came first."
        ),
        Accessor::Reset if property.options.policy.is_lazy() => {
            format!("Forgets `{name}`, so that the next read computes it again.")
        }
        Accessor::Reset => format!("Releases the value of `{name}`, and leaves it unset."),
    }
}

fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

struct Writer<'w> {
    context: &'w Context<'w>,
    property: &'w Property,
    /// The user's own token, which is the one that their body can see.
    this: Token![self],
    marker: TokenStream,
    initial: Ident,
    observer: Ident,
}

impl<'w> Writer<'w> {
    fn new(context: &'w Context, property: &'w Property, number: usize) -> Self {
        let this = property.sig.receiver().map(|receiver| receiver.self_token).unwrap_or_default();
        let (marker, (_, arguments, _)) =
            (storage::marker(number), context.storage_generics.split_for_impl());
        Self {
            context,
            property,
            this,
            marker: quote!(#marker #arguments),
            initial: format_ident!("__assoc_initial{number}"),
            observer: format_ident!("__assoc_observer{number}"),
        }
    }

    fn add_initial(&self, attrs: &Attrs, parts: &mut Parts) {
        let Self { this, initial, .. } = self;
        let (ty, private) = (self.property.ty(), &self.context.private);
        let mut sig: Signature = parse_quote!(fn #initial(&#this));
        sig.output = self.property.sig.output.clone();
        let helper_attrs = route(attrs, Place::Helper);
        parts.hooks_declared.extend(quote!(#helper_attrs #sig;));
        self.context.pin_instantiation(&mut sig);
        parts.hooks_implemented.extend(match &self.property.body {
            Some(body) => {
                let attrs = route(attrs, Place::Body);
                quote!(#attrs #sig #body)
            }
            None => quote!(#helper_attrs #[inline] #sig { <#ty as #private::DefaultValue>::default_value() }),
        });
    }

    fn add_observer(&self, attrs: &TokenStream, parts: &mut Parts) {
        let Some(path) = &self.property.options.did_set else { return };
        let (this, observer, ty) = (self.this, &self.observer, self.property.ty());
        let old = Ident::new("__old", Span::mixed_site().located_at(path.span()));
        let sig = quote!(fn #observer(&#this, #old: #ty));
        let call = quote_spanned!(generated(path.span())=> #path(#this, #old));
        parts.hooks_declared.extend(quote!(#attrs #sig;));
        parts.hooks_implemented.extend(quote!(#attrs #[inline] #sig { #call }));
    }

    /// A view is usually a temporary, so what it lends borrows from the scope instead.
    fn getter_signature(&self) -> Signature {
        let mut sig = self.property.sig.clone();
        if let (ReturnType::Type(_, ty), true) = (&mut sig.output, self.context.category.args.scoped) {
            if let Some(reference) = lent_reference(ty, self.property.options.policy) {
                let lent = Lifetime::new("'__lent", Span::call_site());
                reference.lifetime = Some(lent.clone());
                sig.generics.params.push(parse_quote!(#lent));
                push_predicate(&mut sig.generics, quote!(Self: #lent));
            }
        }
        sig
    }

    fn getter(&self) -> TokenStream {
        let (access, marker, body) = (self.context.access(self.this), &self.marker, &self.property.body);
        let call = match (self.property.options.policy, self.property.lent().as_mut().map(peel)) {
            (Policy::Lazy, Some(lent)) => quote!(lend::<#marker, #lent>(|| #body)),
            (Policy::TryLazy, Some(lent)) => quote!(try_lend::<#marker, #lent, _>(|| #body)),
            (Policy::Lazy, None) => quote!(get::<#marker>(|| #body)),
            (Policy::TryLazy, None) => quote!(try_get::<#marker, _>(|| #body)),
            _ => {
                let initial = self.hook(&self.initial, None);
                quote!(get::<#marker>(#initial))
            }
        };
        quote!({ #access.#call })
    }

    /// A closure that calls one of the hidden trait's functions on the host.
    fn hook(&self, name: &Ident, argument: Option<Ident>) -> TokenStream {
        let (this, (_, arguments, _)) = (self.this, self.context.category.header.generics.split_for_impl());
        quote!(|#argument| <Self as __AssocHooks #arguments>::#name(#this, #argument))
    }

    fn signature(&self, accessor: Accessor, name: &Ident, parameters: [&str; 2]) -> TokenStream {
        let (this, ty, name) = (self.this, self.property.ty(), as_generated(name));
        let [value, change] = parameters.map(local);
        match accessor {
            Accessor::Set => quote!(fn #name(&#this, #value: #ty)),
            Accessor::Replace => quote!(fn #name(&#this, #value: #ty) -> #ty),
            Accessor::Update => quote! {
                fn #name(&#this, #change: impl ::core::ops::FnMut(#ty) -> #ty) -> #ty where Self: ::core::marker::Sized
            },
            Accessor::Reset => quote!(fn #name(&#this)),
        }
    }

    fn accessor(&self, accessor: Accessor) -> TokenStream {
        let (access, marker, initial) =
            (self.context.access(self.this), &self.marker, self.hook(&self.initial, None));
        let [value, change] = ["__value", "__change"].map(local);
        let observer =
            self.property.options.did_set.as_ref().map(|_| self.hook(&self.observer, Some(local("__old"))));
        let call = match (accessor, observer) {
            (Accessor::Set, None) => quote!(set::<#marker>(#value)),
            (Accessor::Set, Some(observer)) => quote!(replace::<#marker, ()>(#value, #initial, #observer)),
            (Accessor::Replace, None) => {
                quote!(replace::<#marker, _>(#value, #initial, ::core::convert::identity))
            }
            (Accessor::Replace, Some(observer)) => {
                quote!(replace_observed::<#marker>(#value, #initial, #observer))
            }
            (Accessor::Update, None) => quote!(update::<#marker>(#initial, #change)),
            (Accessor::Update, Some(observer)) => {
                quote!(update_observed::<#marker>(#initial, #change, ::core::option::Option::Some(#observer)))
            }
            (Accessor::Reset, _) => quote!(reset::<#marker>()),
        };
        quote!({ #access.#call })
    }
}
