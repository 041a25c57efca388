//! A property's methods. Each is one call into `assoc-core`.
//!
//! ```text
//! #[property(assign)] fn quacks(&self) -> u32;
//!
//! fn quacks(&self) -> u32 { Category::on(self).get::<P0>(default_value) }
//! fn set_quacks(&self, value: u32) { Category::on(self).set::<P0>(value) }
//! ```

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, ReturnType, Signature, Token, parse_quote};

use super::attrs::{Place, route};
use super::generics::{fresh_lifetime, fresh_type, push_predicate};
use super::items::{declaration, definition, stub};
use super::{Context, Items, Parts, as_generated, docs, generated, located_over, storage};
use crate::model::{Accessor, Attrs, Policy, Property};
use crate::types::{lent_reference, peel};

pub(super) fn hooks_trait() -> Ident {
    format_ident!("__AssocHooks")
}

pub(super) fn add(context: &Context, attrs: &Attrs, property: &Property, number: usize, parts: &mut Parts) {
    let is_stub = property.is_broken || context.category.args.is_broken;
    let writer = Writer::new(context, property, number);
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
        (writer.getter_signature(), route(attrs, Place::Declaration), docs::getter(attrs, property));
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
        let (doc, sig) = (docs::accessor(*accessor, property), writer.signature(*accessor, name));
        let body = if is_stub { stub() } else { writer.accessor(*accessor) };
        items.declared.extend(quote!(#[doc = #doc] #declaration_attrs #sig;));
        items.implemented.extend(quote!(#helper_attrs #[inline] #sig #body));
    }
}

/// Whether several accessors need the body, which then gets a function of its own.
fn shares_body(property: &Property) -> bool {
    property.options.policy != Policy::TryLazy && property.lent().is_none()
}

/// An accessor's value and its closure. A constant in scope would capture a name as plain as `value`.
fn parameters() -> [Ident; 3] {
    ["new_value", "change_value", "look_at_value"].map(local)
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
    /// Tokens that every accessor repeats. Printing them once keeps a large category quick to expand.
    ty: TokenStream,
    access: TokenStream,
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
            ty: property.ty().into_token_stream(),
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
        let (this, observer, ty) = (self.this, &self.observer, &self.ty);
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

    /// A view is usually a temporary, so what it lends borrows from the scope instead.
    fn getter_signature(&self) -> Signature {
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
        located_over(tokens, &self.ty)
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

    fn signature(&self, accessor: Accessor, name: &Ident) -> TokenStream {
        let (this, ty, name) = (self.this, &self.ty, as_generated(name));
        let Context { krate, category, .. } = self.context;
        let [value, change, look] = parameters();
        let result = fresh_type(category, "Output");
        let sized = accessor.takes_closure().then(|| quote!(where Self: ::core::marker::Sized));
        let sig = match accessor {
            Accessor::Set => quote!((&#this, #value: #ty)),
            Accessor::Replace => quote!((&#this, #value: #ty) -> #ty),
            Accessor::Update => quote!((&#this, #change: impl ::core::ops::FnMut(#ty) -> #ty) -> #ty),
            Accessor::Reset => quote!((&#this)),
            Accessor::Inspect => {
                quote!(<#result>(&#this, #look: impl ::core::ops::FnOnce(&#ty) -> #result) -> #result)
            }
            Accessor::Modify => {
                quote!(<#result>(&#this, #change: impl ::core::ops::FnOnce(&mut #ty) -> #result) -> #result)
            }
            Accessor::Peek => self.peek_signature(),
        };
        // Without the `for`, a value that is not `Sync` would break the whole trait.
        let shareable = (accessor == Accessor::Inspect && !self.property.options.nonatomic).then(|| {
            let any = fresh_lifetime(category, "any");
            quote!(, for<#any> #ty: #krate::policy::Shareable<#krate::policy::Atomic>)
        });
        quote!(fn #name #sig #sized #shareable)
    }

    fn peek_signature(&self) -> TokenStream {
        let (this, Signature { generics, output, .. }) = (self.this, self.getter_signature());
        let lent = match output {
            ReturnType::Type(_, mut ty) => {
                lent_reference(&mut ty, self.property.options.policy).map(|lent| quote!(#lent))
            }
            ReturnType::Default => None,
        };
        let (value, where_clause) = (
            lent.unwrap_or_else(|| storage::value_type(self.context, self.property)),
            &generics.where_clause,
        );
        quote!(#generics (&#this) -> ::core::option::Option<#value> #where_clause)
    }

    fn accessor(&self, accessor: Accessor) -> TokenStream {
        let (marker, initial) = (&self.marker, self.initial());
        let [value, change, look] = parameters();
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
                quote!(update_observed::<#marker>(#initial, #change, #observer))
            }
            (Accessor::Reset, _) => quote!(reset::<#marker>()),
            (Accessor::Inspect, _) => quote!(inspect::<#marker, _>(#initial, #look)),
            (Accessor::Modify, None) => quote!(modify::<#marker, _>(#initial, #change)),
            (Accessor::Modify, Some(observer)) => {
                quote!(modify_observed::<#marker, _>(#initial, #change, #observer))
            }
            (Accessor::Peek, _) => match self.property.lent().as_mut().map(peel) {
                Some(lent) => quote!(peek_lent::<#marker, #lent>()),
                None => quote!(peek::<#marker>()),
            },
        };
        self.call(&call)
    }
}
