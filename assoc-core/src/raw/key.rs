//! Static address keys. A key names up to [`MAX_COLUMNS`](super::schema::MAX_COLUMNS) properties,
//! and owns their rows in the global table.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::sync::OnceLock;

use super::rows::Rows;
use super::schema::{Category, keys_for};
use super::trie::{Trie, spread};
use crate::sync::const_fn;

/// What `describe` and `stats` call a category.
#[derive(Clone, Copy)]
pub(crate) enum Label {
    Named(&'static str),
    DeclaredAt(&'static Location<'static>),
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::DeclaredAt(location) => write!(f, "Key at {location}"),
        }
    }
}

/// A property's full name. A `Key`'s only property has none of its own.
#[derive(Clone, Copy)]
pub(crate) struct Name(pub(super) &'static RawKey, pub(super) &'static &'static str);

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.1.is_empty() { "" } else { "::" };
        write!(f, "{}{separator}{}", self.0.label, self.1)
    }
}

#[cfg(not(assoc_loom))]
type StaticRows = Rows;
#[cfg(assoc_loom)]
type StaticRows = std::sync::LazyLock<Rows>;

/// Its address is its identity. Interior mutability stops a linker from merging two keys, and a
/// `const` from passing for one.
#[repr(C)]
pub struct RawKey {
    pub(super) arcs: StaticRows,
    pub(super) rcs: StaticRows,
    pub(crate) label: Label,
    /// A wide category's first key has the others, and they point back to it.
    others: OnceLock<Box<[RawKey]>>,
    first: Option<&'static RawKey>,
}

impl RawKey {
    const fn new(label: Label, first: Option<&'static Self>) -> Self {
        #[cfg(not(assoc_loom))]
        const fn rows() -> StaticRows {
            Rows::new()
        }
        #[cfg(assoc_loom)]
        const fn rows() -> StaticRows {
            StaticRows::new(Rows::new)
        }
        Self { arcs: rows(), rcs: rows(), label, others: OnceLock::new(), first }
    }

    #[inline(always)]
    pub(super) fn nth<C: Category>(&'static self, number: usize) -> &'static Self {
        let others = || (1..keys_for(C::COLUMNS.len())).map(|_| Self::new(self.label, Some(self))).collect();
        number.checked_sub(1).map_or(self, |other| &self.others.get_or_init(others)[other])
    }

    #[inline(always)]
    pub(super) fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// The same for all the keys of one category.
    pub(crate) fn category(&self) -> usize {
        self.first.unwrap_or(self).address()
    }
}

/// The first key of the category `C`, in which it is invariant.
pub struct KeyOf<C>(pub(super) &'static RawKey, PhantomData<fn(C) -> C>);

/// What a category declares as a `static`.
pub struct CategoryKey<C>(RawKey, PhantomData<fn(C) -> C>);

impl<C> CategoryKey<C> {
    pub const fn new(name: &'static str) -> Self {
        Self::labelled(Label::Named(name))
    }

    pub(crate) const fn labelled(label: Label) -> Self {
        Self(RawKey::new(label, None), PhantomData)
    }

    pub(crate) fn label(&self) -> Label {
        self.0.label
    }

    #[inline(always)]
    pub fn key(&'static self) -> KeyOf<C> {
        KeyOf(&self.0, PhantomData)
    }
}

/// The same for a generic category, whose one `static` is shared by every instantiation.
pub struct KeyFamily {
    name: &'static str,
    members: Trie<(TypeId, RawKey)>,
}

impl KeyFamily {
    const_fn! {
        pub fn new(name: &'static str) -> Self {
            Self { name, members: Trie::new() }
        }
    }

    #[inline(always)]
    pub fn key<C: Category>(&'static self) -> KeyOf<C> {
        let category = TypeId::of::<C>();
        let new = || (category, RawKey::new(Label::Named(self.name), None));
        KeyOf(
            &self.members.get_or_insert(|| spread(category), |member| member.0 == category, new).1,
            PhantomData,
        )
    }
}
