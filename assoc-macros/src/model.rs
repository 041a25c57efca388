//! A category, as the later stages need it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Block, ExprPath, Ident, ItemTrait, Lifetime, Meta, Path, ReturnType, Signature, TraitItem, Type};

use crate::types::lent_reference;

pub(crate) struct Category {
    pub(crate) args: Args,
    pub(crate) attrs: Attrs,
    /// The trait without its attributes and items.
    pub(crate) header: ItemTrait,
    pub(crate) members: Vec<Member>,
}

#[derive(Default)]
pub(crate) struct Args {
    pub(crate) target: Option<Type>,
    pub(crate) scoped: bool,
    pub(crate) krate: Option<Path>,
    pub(crate) shadows: Vec<Ident>,
    /// We cannot tell what the category applies to, so it gets stubs for every type.
    pub(crate) is_broken: bool,
}

pub(crate) struct Member {
    pub(crate) attrs: Attrs,
    pub(crate) kind: MemberKind,
}

pub(crate) enum MemberKind {
    Property(Box<Property>),
    /// Any other item, without its attributes.
    Item(Box<TraitItem>),
}

pub(crate) struct Property {
    pub(crate) sig: Signature,
    pub(crate) body: Option<Block>,
    pub(crate) options: Options,
    /// The accessors to generate beside the getter.
    pub(crate) accessors: Vec<(Accessor, Ident)>,
    /// A mistake has been reported, so the accessors are stubs.
    pub(crate) is_broken: bool,
}

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) policy: Policy,
    pub(crate) nonatomic: bool,
    pub(crate) setter: Option<Ident>,
    pub(crate) did_set: Option<ExprPath>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Policy {
    Assign,
    Weak,
    Retain,
    #[default]
    Copy,
    Lazy,
    TryLazy,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Accessor {
    Set,
    Replace,
    Update,
    Reset,
}

/// Attributes, with every `cfg_attr` unfolded.
#[derive(Default)]
pub(crate) struct Attrs(pub(crate) Vec<Attr>);

pub(crate) struct Attr {
    /// The predicates of the `cfg_attr`s around it.
    pub(crate) conditions: Vec<TokenStream>,
    /// Its `#` and brackets, whose spans tell lints and rustdoc where it came from.
    pub(crate) written: syn::Attribute,
    pub(crate) meta: Meta,
}

impl Attrs {
    /// The predicate under which the item exists, if it has any `cfg`.
    pub(crate) fn cfg(&self) -> Option<TokenStream> {
        let predicates = self.0.iter().filter_map(|Attr { conditions, meta, .. }| {
            let predicate = &meta.require_list().ok().filter(|list| list.path.is_ident("cfg"))?.tokens;
            Some(quote!(any(not(all(#(#conditions),*)), #predicate)))
        });
        let predicates: Vec<_> = predicates.collect();
        (!predicates.is_empty()).then(|| quote!(all(#(#predicates),*)))
    }
}

impl Category {
    pub(crate) fn properties(&self) -> impl Iterator<Item = (&Attrs, &Property)> {
        self.members.iter().filter_map(|member| match &member.kind {
            MemberKind::Property(property) => Some((&member.attrs, &**property)),
            MemberKind::Item(_) => None,
        })
    }

    /// The lifetime that a scoped category's values may borrow for.
    pub(crate) fn scope_lifetime(&self) -> Option<&Lifetime> {
        self.header.generics.lifetimes().next().filter(|_| self.args.scoped).map(|param| &param.lifetime)
    }
}

impl Member {
    /// The signature that the user wrote, if this is a function.
    pub(crate) fn sig(&self) -> Option<&Signature> {
        match &self.kind {
            MemberKind::Property(property) => Some(&property.sig),
            MemberKind::Item(item) => match &**item {
                TraitItem::Fn(method) => Some(&method.sig),
                _ => None,
            },
        }
    }

    /// The names of its methods, written and generated.
    pub(crate) fn method_names(&self) -> Vec<&Ident> {
        let written = self.sig().filter(|sig| sig.receiver().is_some()).map(|sig| &sig.ident);
        let generated = match &self.kind {
            MemberKind::Property(property) => &property.accessors[..],
            MemberKind::Item(_) => &[],
        };
        written.into_iter().chain(generated.iter().map(|(_, name)| name)).collect()
    }
}

impl Policy {
    pub(crate) fn is_lazy(self) -> bool {
        matches!(self, Self::Lazy | Self::TryLazy)
    }
}

impl Property {
    pub(crate) fn new(sig: Signature, body: Option<Block>, options: Options, is_broken: bool) -> Self {
        let mut property = Self { sig, body, options, accessors: Vec::new(), is_broken };
        let accessors: &[Accessor] = match (property.options.policy.is_lazy(), property.lent()) {
            (false, _) => &[Accessor::Set, Accessor::Replace, Accessor::Update, Accessor::Reset],
            (true, None) => &[Accessor::Reset],
            (true, Some(_)) => &[],
        };
        property.accessors =
            accessors.iter().map(|&accessor| (accessor, property.name_of(accessor))).collect();
        property
    }

    fn name_of(&self, accessor: Accessor) -> Ident {
        let prefix = match (accessor, &self.options.setter) {
            (Accessor::Set, Some(name)) => return name.clone(),
            (Accessor::Set, None) => "set",
            (Accessor::Replace, _) => "replace",
            (Accessor::Update, _) => "update",
            (Accessor::Reset, _) => "reset",
        };
        format_ident!("{prefix}_{}", self.sig.ident.unraw(), span = self.sig.ident.span())
    }

    pub(crate) fn ty(&self) -> Type {
        match &self.sig.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => syn::parse_quote!(()),
        }
    }

    /// `V`, if the property is lazy and lends `&V`.
    pub(crate) fn lent(&self) -> Option<Type> {
        lent_reference(&mut self.ty(), self.options.policy).map(|reference| (*reference.elem).clone())
    }
}
