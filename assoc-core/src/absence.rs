//! What it means for a property to be unset.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{CStr, CString, OsStr, OsString};
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::link::Link;
use crate::raw::is_primitive;

/// How an unset property's value behaves.
pub enum Absence<T> {
    /// It might differ each time that it is made, so the first read stores it.
    Stored,
    /// It is always the same, so nothing is stored.
    Constant,
    /// It is `None`. Writing a value for which the function is true unsets the property.
    None(fn(&T) -> bool),
}

impl<T> Absence<T> {
    /// Whether writing `value` means the same as unsetting the property.
    #[inline(always)]
    pub(crate) fn is_blank(&self, value: &T) -> bool {
        matches!(self, Self::None(is_none) if is_none(value))
    }
}

/// Classifies a type by what it is, not by how it is spelt.
///
/// `Probe::<T>::absence()` finds an inherent function for the types that it knows, and otherwise
/// falls back to [`OtherType`]. So does `link`.
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<Option<T>> {
    #[inline]
    pub fn absence() -> Absence<Option<T>> {
        Absence::None(Option::is_none)
    }
}

pub trait OtherType<T> {
    #[inline]
    fn absence() -> Absence<T> {
        let is_constant = is_primitive::<T>() || typeid::of::<T>() == typeid::of::<String>();
        if is_constant { Absence::Constant } else { Absence::Stored }
    }

    fn link() -> Option<Link<T>> {
        None
    }
}

impl<T> OtherType<T> for Probe<T> {}

macro_rules! always_the_same {
    ($([$($generics:tt)*] $ty:ty),*) => {$(
        impl<$($generics)*> Probe<$ty> {
            #[inline]
            pub fn absence() -> Absence<$ty> {
                Absence::Constant
            }
        }
    )*};
}

always_the_same!(
    [T] Vec<T>, [T] VecDeque<T>, [T] LinkedList<T>, [T] BinaryHeap<T>, [T] BTreeSet<T>, [K, V] BTreeMap<K, V>,
    [T, S] HashSet<T, S>, [K, V, S] HashMap<K, V, S>, [T] Box<[T]>, ['a, T: Clone] Cow<'a, [T]>, ['a, T] &'a [T],
    [] Box<str>, ['a] Cow<'a, str>, ['a] &'a str, [] PathBuf, ['a] Cow<'a, Path>, [] OsString, [] Box<OsStr>,
    [] CString, [] Box<CStr>, [] Duration
);

/// [`Default`], with an error that speaks of properties.
#[diagnostic::on_unimplemented(
    message = "this property has no value to read while it is unset",
    label = "`{Self}` does not implement `Default`",
    note = "give the property a body that returns its initial value, or declare it as `Option<{Self}>`"
)]
pub trait DefaultValue {
    fn default_value() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> DefaultValue for T {
    #[inline]
    fn default_value() -> T {
        T::default()
    }
}
