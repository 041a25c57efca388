//! Static address keys. A key also describes the blocks that it names.

use std::alloc::Layout;
use std::fmt;
use std::marker::PhantomData;
use std::panic::Location;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU8;

use super::field::{ErasedField, Field, Fields};

/// What `describe` and `stats` call a key.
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

/// A key of any category. Its address is its identity.
pub struct Kind {
    pub(crate) label: Label,
    pub(crate) fields: &'static [ErasedField],
    /// A function, because evaluating it in a `static` would repeat any error in a property's type.
    pub(super) layout: fn() -> Layout,
    pub(super) init: unsafe fn(NonNull<u8>),
    pub(super) drop: unsafe fn(NonNull<u8>),
    /// Interior mutability stops a linker from merging two keys, and a `const` from passing for one.
    _unique: AtomicU8,
}

impl Kind {
    /// The full name of one of its properties. A `Key`'s only property has none of its own.
    pub(crate) fn name_of(&self, property: &'static str) -> impl fmt::Display {
        struct Name(Label, &'static str);

        impl fmt::Display for Name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    Self(label, "") => label.fmt(f),
                    Self(label, property) => write!(f, "{label}::{property}"),
                }
            }
        }

        Name(self.label, property)
    }
}

/// The key of the category `C`, in which it is invariant.
#[repr(transparent)]
pub struct CategoryKey<C>(Kind, PhantomData<fn(C) -> C>);

impl<C: Fields> CategoryKey<C> {
    pub const fn new(name: &'static str) -> Self {
        Self::labelled(Label::Named(name))
    }

    pub(crate) const fn labelled(label: Label) -> Self {
        let kind = Kind {
            label,
            fields: Field::erase_all(C::FIELDS),
            layout: Layout::new::<C::Cells<'static>>,
            // SAFETY: `Block` passes unused memory of this layout.
            init: |cells| unsafe { cells.cast().write(C::cells()) },
            // SAFETY: `Block` passes what `init` wrote, once.
            drop: |cells| unsafe { cells.cast::<C::Cells<'static>>().drop_in_place() },
            _unique: AtomicU8::new(0),
        };
        Self(kind, PhantomData)
    }
}

impl<C> CategoryKey<C> {
    #[inline(always)]
    pub(crate) fn kind(&self) -> &Kind {
        &self.0
    }

    pub(super) fn into_kind(self) -> Kind {
        self.0
    }
}
