//! What a category tells the library about itself. The macro implements these traits, in safe code.
//!
//! `'a` is the lifetime of a scope, or `'static`. It is a parameter of the associated types rather
//! than of the traits, so one implementation covers every lifetime and the layouts cannot differ.
//! A bound on an associated type is checked once, at the user's own type.

use std::borrow::Borrow;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::{Path, PathBuf};

use super::{Absence, Once, Slot, Suits};
use crate::threading::{Sendable, Shareable, Threading};

/// A set of properties that are allocated together.
pub trait Category: 'static {
    /// `Nonatomic` if any property is.
    type Threading: Threading;
    /// A struct with one [`Slot`] or [`Once`] for each property.
    type Cells<'a>: Shareable<Self::Threading> + 'a;

    fn cells<'a>() -> Self::Cells<'a>;
}

/// A property that is read by value.
pub trait Property: Sized + 'static {
    type Category: Category;
    type Policy: 'static;
    type Threading: Threading;
    type Value<'a>: Suits<Self::Policy> + Sendable<Self::Threading> + 'a;
    const NAME: &'static str;

    fn cell<'c, 'a: 'c>(cells: &'c <Self::Category as Category>::Cells<'a>) -> &'c Slot<'a, Self>;
    fn absence<'a>() -> Absence<Self::Value<'a>>;
}

/// A `lazy` property that is read by reference.
pub trait LentProperty: Sized + 'static {
    type Category: Category;
    type Threading: Threading;
    type Value<'a>: Shareable<Self::Threading> + 'a;
    const NAME: &'static str;

    fn cell<'c, 'a: 'c>(cells: &'c <Self::Category as Category>::Cells<'a>) -> &'c Once<'a, Self>;
}

/// The owned form that a body returns when its property lends `&Self`.
#[diagnostic::on_unimplemented(
    message = "`lazy` knows no owned form of `{Self}`",
    note = "return a reference to the owner instead, such as `&Box<{Self}>`"
)]
pub trait Lend {
    type Owned: Borrow<Self>;
}

impl<T> Lend for T {
    type Owned = T;
}

impl<T> Lend for [T] {
    type Owned = Vec<T>;
}

macro_rules! lend {
    ($($borrowed:ty => $owned:ty),*) => {$(
        impl Lend for $borrowed {
            type Owned = $owned;
        }
    )*};
}

lend!(str => String, Path => PathBuf, OsStr => OsString, CStr => CString);

/// Finds the value's type in the `Result` of a `try_lazy` property, through any alias.
#[diagnostic::on_unimplemented(
    message = "a `try_lazy` property must return a `Result`, not `{Self}`",
    label = "not a `Result`",
    note = "use `lazy` if the body cannot fail"
)]
pub trait Outcome {
    type Ok;
}

impl<T, E> Outcome for Result<T, E> {
    type Ok = T;
}
