//! A category, as the later stages need it.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Block, ExprPath, Ident, ItemTrait, Lifetime, Meta, Path, ReturnType, Signature, TraitItem, TraitItemFn,
    Type, parse_quote,
};

use crate::types::{lent_reference, mentions};

pub(crate) struct Category {
    pub(crate) args: Args,
    pub(crate) attrs: Attrs,
    /// The trait without its attributes and items.
    pub(crate) header: ItemTrait,
    pub(crate) members: Vec<Member>,
    /// Every identifier and lifetime that the user wrote, which generated parameters must not hide.
    pub(crate) words: HashSet<String>,
}

#[derive(Default)]
pub(crate) struct Args {
    pub(crate) target: Option<Type>,
    /// The one type to implement the category for, in place of a target.
    pub(crate) host: Option<Type>,
    pub(crate) scoped: bool,
    /// The target is identified by `Eq` and `Hash`. It implies `scoped`.
    pub(crate) handle: bool,
    pub(crate) nonatomic: bool,
    pub(crate) krate: Option<Path>,
    pub(crate) shadows: Vec<Ident>,
    pub(crate) is_reordered: bool,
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
    /// Where the user's declaration ends.
    pub(crate) end: Span,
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
    pub(crate) readonly: bool,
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
    Inspect,
    Modify,
    Peek,
}

impl Accessor {
    /// Whether `readonly` keeps it from the category's users.
    pub(crate) fn writes(self) -> bool {
        !matches!(self, Self::Inspect | Self::Peek)
    }

    /// Whether it is generic over a closure, and so is missing from `dyn`.
    pub(crate) fn takes_closure(self) -> bool {
        matches!(self, Self::Update | Self::Inspect | Self::Modify)
    }

    /// Whether it is left out, with no error, if the trait has a method of its name.
    pub(crate) fn yields(self) -> bool {
        matches!(self, Self::Inspect | Self::Modify | Self::Peek)
    }

    fn arity(self) -> usize {
        usize::from(!matches!(self, Self::Reset | Self::Peek))
    }
}

impl Args {
    pub(crate) fn krate(&self) -> Path {
        self.krate.clone().unwrap_or_else(|| parse_quote!(::assoc_core))
    }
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

impl Attr {
    /// The last segment of its path.
    pub(crate) fn name(&self) -> String {
        self.meta.path().segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
    }

    /// Whether it may be an attribute macro, which could remove its item or change its signature.
    pub(crate) fn is_macro(&self) -> bool {
        const INERT: [&str; 17] = [
            "allow",
            "cfg",
            "cfg_attr",
            "clippy",
            "cold",
            "deny",
            "deprecated",
            "diagnostic",
            "doc",
            "expect",
            "forbid",
            "inline",
            "must_use",
            "rustfmt",
            "target_feature",
            "track_caller",
            "warn",
        ];
        // It only wraps a body, and may print a `self` that only the implementation knows to be `Debug`.
        self.name() != "instrument"
            && self
                .meta
                .path()
                .segments
                .first()
                .is_some_and(|first| !INERT.iter().any(|name| first.ident == name))
    }
}

impl Attrs {
    pub(crate) fn find(&self, name: &str) -> Option<&Attr> {
        self.0.iter().find(|attr| attr.name() == name)
    }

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

    pub(crate) fn items(&self) -> impl Iterator<Item = &TraitItem> {
        self.members.iter().filter_map(|member| match &member.kind {
            MemberKind::Property(_) => None,
            MemberKind::Item(item) => Some(&**item),
        })
    }

    pub(crate) fn calls_macros(&self) -> bool {
        self.items().any(|item| matches!(item, TraitItem::Macro(_)))
    }

    /// The bodies of its properties and methods.
    fn bodies(&self) -> impl Iterator<Item = &Block> {
        let methods = self.items().filter_map(|item| match item {
            TraitItem::Fn(method) => method.default.as_ref(),
            _ => None,
        });
        self.properties().filter_map(|(_, property)| property.body.as_ref()).chain(methods)
    }

    /// Whether a body seems to pass parts of `self.get()` to `of`.
    pub(crate) fn descends(&self) -> bool {
        self.bodies().any(|body| ["get", "scope", "of"].iter().all(|word| mentions(body, word)))
    }

    /// Whether a scoped category needs its host borrowed for as long as the scope.
    pub(crate) fn needs_borrowed_view(&self) -> bool {
        self.scope_lifetime().is_some() || (!self.words.contains("of_shared") && self.descends())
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

    /// Its methods, written and generated, each with the number of its parameters after `self`.
    pub(crate) fn methods(&self) -> Vec<(&Ident, usize)> {
        let written = self.sig().filter(|sig| sig.receiver().is_some());
        let written = written.map(|sig| (&sig.ident, sig.inputs.len() - 1));
        let generated = match &self.kind {
            MemberKind::Property(property) => &property.accessors[..],
            MemberKind::Item(_) => &[],
        };
        written.into_iter().chain(generated.iter().map(|(accessor, name)| (name, accessor.arity()))).collect()
    }
}

impl Policy {
    pub(crate) const ALL: [Self; 6] =
        [Self::Assign, Self::Weak, Self::Retain, Self::Copy, Self::Lazy, Self::TryLazy];

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Assign => "assign",
            Self::Weak => "weak",
            Self::Retain => "retain",
            Self::Copy => "copy",
            Self::Lazy => "lazy",
            Self::TryLazy => "try_lazy",
        }
    }

    pub(crate) fn is_lazy(self) -> bool {
        matches!(self, Self::Lazy | Self::TryLazy)
    }
}

impl Property {
    pub(crate) fn new(method: TraitItemFn, options: Options, is_broken: bool) -> Self {
        use Accessor::{Inspect, Modify, Peek, Replace, Reset, Set, Update};

        let end = end_of(&method);
        let TraitItemFn { sig, default: body, .. } = method;
        let mut property = Self { sig, body, end, options, accessors: Vec::new(), is_broken };
        let accessors: &[Accessor] = match (property.options.policy, property.lent()) {
            (Policy::Assign | Policy::Weak, _) => &[Set, Replace, Update, Reset],
            (Policy::Retain, _) => &[Set, Replace, Update, Reset, Inspect],
            (Policy::Copy, _) => &[Set, Replace, Update, Reset, Inspect, Modify],
            (Policy::Lazy, None) => &[Reset, Inspect, Peek],
            (Policy::TryLazy, None) => &[Reset, Peek],
            (_, Some(_)) => &[Peek],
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
            (Accessor::Inspect, _) => "inspect",
            (Accessor::Modify, _) => "modify",
            (Accessor::Peek, _) => "peek",
        };
        format_ident!("{prefix}_{}", self.sig.ident.unraw(), span = self.sig.ident.span())
    }

    /// Whether this accessor belongs to `<Category>Mut`.
    pub(crate) fn withholds(&self, accessor: Accessor) -> bool {
        self.options.readonly && accessor.writes()
    }

    pub(crate) fn ty(&self) -> Type {
        match &self.sig.output {
            ReturnType::Type(_, ty) => (**ty).clone(),
            ReturnType::Default => parse_quote!(()),
        }
    }

    /// `V`, if the property is lazy and lends `&V`.
    pub(crate) fn lent(&self) -> Option<Type> {
        lent_reference(&mut self.ty(), self.options.policy).map(|reference| (*reference.elem).clone())
    }
}

/// The span of a method's last token. A declaration that ends there is the user's, as lints see it.
pub(crate) fn end_of(method: &TraitItemFn) -> Span {
    let brace = method.default.as_ref().map(|body| body.brace_token.span.close());
    brace.or(method.semi_token.map(|semi| semi.span)).unwrap_or_else(Span::call_site)
}
