//! A property's methods. Each is one call into `assoc-core`.
//!
//! ```text
//! #[property(assign)] fn quacks(&self) -> u32;
//!
//! fn quacks(&self) -> u32 { Category::on(self).get::<P0>(default_value) }
//! fn set_quacks(&self, value: u32) { Category::on(self).set::<P0>(value) }
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Signature, Token, parse_quote};

use super::attrs::{Place, route};
use super::items::{declaration, definition, stub};
use super::signatures::{Signatures, parameter};
use super::{Context, Items, Parts, docs, generated, located_over, macro_calls, storage};
use crate::model::{Accessor, Attrs, Policy, Property};
use crate::types::peel;

pub(super) fn hooks_trait() -> Ident {
    format_ident!("__AssocHooks")
}

pub(super) fn add(context: &Context, attrs: &Attrs, property: &Property, number: usize, parts: &mut Parts) {
    let is_stub = property.is_broken || context.category.args.is_broken;
    let signatures = Signatures::new(context, property);
    let writer = Writer::new(&signatures, number);
    let helper_attrs = route(attrs, Place::Helper);

    let getter_attrs = match property.body.as_ref().filter(|_| !is_stub && shares_body(property)) {
        Some(body) => {
            writer.add_initial(attrs, body, &mut parts.hooks);
            quote!(#helper_attrs #[inline])
        }
        None => {
            let inline = attrs.find("inline").or(attrs.find("cold")).is_none().then(|| quote!(#[inline]));
            let routed = route(attrs, Place::Body);
            quote!(#routed #inline)
        }
    };
    if !is_stub {
        writer.add_observer(&helper_attrs, &mut parts.hooks);
    }
    let (sig, written, doc) =
        (signatures.getter(), route(attrs, Place::Declaration), docs::getter(attrs, property));
    parts.category.declared.extend(declaration(quote!(#written #doc), &sig, property.end));
    parts.category.implemented.extend(definition(
        context,
        getter_attrs,
        sig,
        (!is_stub).then(|| writer.getter()),
    ));

    let declaration_attrs = route(attrs, Place::Accessor);
    for (accessor, name) in &property.accessors {
        let items = if property.withholds(*accessor) { &mut parts.writers } else { &mut parts.category };
        let (doc, sig) = (docs::accessor(*accessor, property), signatures.accessor(*accessor, name));
        let body = if is_stub { stub() } else { writer.accessor(*accessor) };
        let attrs = quote!(#[doc = #doc] #declaration_attrs);
        items.implemented.extend(quote!(#helper_attrs #[inline] #sig #body));
        if context.has_unsized_bodies && accessor.takes_closure() {
            let (sized, twin) = macro_calls::signatures(&signatures, *accessor, name);
            let (hidden, stub) = (quote!(#[doc(hidden)] #helper_attrs), stub());
            // Rustdoc checks no bodies, so it can have the plain receiver.
            items.declared.extend(quote!(#[cfg(doc)] #attrs #sig; #[cfg(not(doc))] #attrs #sized;));
            items.declared.extend(quote!(#hidden #twin #stub));
            items.implemented.extend(quote!(#hidden #[inline] #twin #body));
        } else {
            items.declared.extend(quote!(#attrs #sig;));
        }
    }
}

/// Whether several accessors need the body, which then gets a function of its own.
fn shares_body(property: &Property) -> bool {
    property.options.policy != Policy::TryLazy && property.lent().is_none()
}

struct Writer<'w> {
    context: &'w Context<'w>,
    property: &'w Property,
    this: Token![self],
    ty: &'w TokenStream,
    marker: TokenStream,
    access: TokenStream,
    initial: Ident,
    observer: Ident,
}

impl<'w> Writer<'w> {
    fn new(&Signatures { context, property, this, ref ty }: &'w Signatures, number: usize) -> Self {
        let (marker, (_, arguments, _)) =
            (storage::marker(number), context.storage_generics.split_for_impl());
        Self {
            context,
            property,
            this,
            ty,
            marker: quote!(#marker #arguments),
            access: context.access(this),
            initial: format_ident!("__assoc_initial{number}"),
            observer: format_ident!("__assoc_observer{number}"),
        }
    }

    fn add_initial(&self, attrs: &Attrs, body: &Block, hooks: &mut Items) {
        let Self { this, initial, .. } = self;
        let mut sig: Signature = parse_quote!(fn #initial(&#this));
        sig.output = self.property.sig.output.clone();
        let helper_attrs = route(attrs, Place::Helper);
        hooks.declared.extend(quote!(#helper_attrs #sig;));
        hooks.implemented.extend(definition(
            self.context,
            route(attrs, Place::Body),
            sig,
            Some(quote!(#body)),
        ));
    }

    fn add_observer(&self, attrs: &TokenStream, hooks: &mut Items) {
        let Some(path) = &self.property.options.did_set else { return };
        let (this, observer, ty) = (self.this, &self.observer, self.ty);
        let old = Ident::new("__old", Span::mixed_site().located_at(path.span()));
        let mut sig: Signature = parse_quote!(fn #observer(&#this));
        sig.inputs.extend(syn::parse2::<syn::FnArg>(quote!(#old: #ty)));
        let call = quote_spanned!(generated(path.span())=> #path(#this, #old));
        hooks.declared.extend(quote!(#attrs #sig;));
        hooks.implemented.extend(definition(
            self.context,
            quote!(#attrs #[inline]),
            sig,
            Some(quote!({ #call })),
        ));
    }

    fn getter(&self) -> TokenStream {
        let (marker, initial) = (&self.marker, self.initial());
        let call = match (self.property.options.policy, self.property.lent().as_mut().map(peel)) {
            (Policy::Lazy, Some(lent)) if self.property.body.is_none() => {
                quote!(lend_default::<#marker, #lent>(#initial))
            }
            (Policy::Lazy, Some(lent)) => quote!(lend::<#marker, #lent>(#initial)),
            (Policy::TryLazy, Some(lent)) => quote!(try_lend::<#marker, #lent, _>(#initial)),
            (Policy::TryLazy, None) => quote!(try_get::<#marker, _>(#initial)),
            _ => quote!(get::<#marker>(#initial)),
        };
        self.call(&call)
    }

    /// An accessor's body. A missing `Default` is blamed on the call as well as on its argument.
    fn call(&self, method: &TokenStream) -> TokenStream {
        let access = &self.access;
        let call = quote!(#access.#method);
        let call = if self.property.body.is_none() { self.over_type(call) } else { call };
        quote!({ #call })
    }

    fn over_type(&self, tokens: TokenStream) -> TokenStream {
        located_over(tokens, self.ty)
    }

    /// A function that makes the value of an unset property.
    fn initial(&self) -> TokenStream {
        let private = &self.context.private;
        match &self.property.body {
            Some(body) if !shares_body(self.property) => quote!(|| #body),
            Some(_) => self.hook(&self.initial, None),
            None => self.over_type(quote!(#private::DefaultValue::default_value)),
        }
    }

    /// A closure that calls one of the hidden trait's functions on the host.
    fn hook(&self, name: &Ident, argument: Option<Ident>) -> TokenStream {
        let (this, hooks) = (self.this, self.context.trait_ref(&hooks_trait()));
        quote!(|#argument| <Self as #hooks>::#name(#this, #argument))
    }

    fn accessor(&self, accessor: Accessor) -> TokenStream {
        let (marker, initial) = (&self.marker, self.initial());
        let (argument, old) = (parameter(accessor), Ident::new("__old", Span::mixed_site()));
        let observer = self.property.options.did_set.as_ref().map(|_| self.hook(&self.observer, Some(old)));
        let call = match (accessor, observer) {
            (Accessor::Set, None) => quote!(set::<#marker>(#argument)),
            (Accessor::Set, Some(observer)) => quote!(replace::<#marker, ()>(#argument, #initial, #observer)),
            (Accessor::Replace, None) => {
                quote!(replace::<#marker, _>(#argument, #initial, ::core::convert::identity))
            }
            (Accessor::Replace, Some(observer)) => {
                quote!(replace_observed::<#marker>(#argument, #initial, #observer))
            }
            (Accessor::Update, None) => quote!(update::<#marker>(#initial, #argument)),
            (Accessor::Update, Some(observer)) => {
                quote!(update_observed::<#marker>(#initial, #argument, #observer))
            }
            (Accessor::Reset, _) => quote!(reset::<#marker>()),
            (Accessor::Inspect, _) => quote!(inspect::<#marker, _>(#initial, #argument)),
            (Accessor::Modify, None) => quote!(modify::<#marker, _>(#initial, #argument)),
            (Accessor::Modify, Some(observer)) => {
                quote!(modify_observed::<#marker, _>(#initial, #argument, #observer))
            }
            (Accessor::Peek, _) => match self.property.lent().as_mut().map(peel) {
                Some(lent) => quote!(peek_lent::<#marker, #lent>()),
                None => quote!(peek::<#marker>()),
            },
        };
        self.call(&call)
    }
}
