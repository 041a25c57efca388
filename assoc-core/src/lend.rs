//! The types that a `lazy` or `try_lazy` declaration implies.

use std::borrow::Borrow;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::{Path, PathBuf};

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
