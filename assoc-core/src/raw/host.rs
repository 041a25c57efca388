//! What every host can do. The hidden functions take no `self`, and have reserved names, so that
//! they hide none of the target's methods and leave a category usable as `dyn`.

use super::column::AnyRow;
use super::key::RawKey;
use super::schema::{Row, Schema};
use super::threading::Atomic;
use crate::panics::FirstPanic;

/// A key whose row a host is to be given.
#[derive(Clone, Copy)]
pub struct Request {
    pub(super) key: &'static RawKey,
    pub(super) schema: &'static Schema,
    /// Whether the host's type is known to have no lifetimes.
    pub(super) is_static: bool,
}

/// How far a host's address tells it from others.
#[derive(Clone, Copy, PartialEq)]
pub enum Identity {
    Own,
    /// It is the one allocation behind std's empty `Arc`s.
    EveryDefault,
    /// It has no size.
    None,
}

/// Anything that can have properties: a [`Host`](crate::Host), or a scope's [`View`](crate::View).
/// To use a [`Key`](crate::Key) on one, ask for [`AnyHost`].
///
/// # Safety
///
/// The library has every implementation. A row belongs to one host, and stays for as long as that is borrowed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have properties: a plain value moves, and its address is reused",
    label = "not a host",
    note = "pass a reference to an `Arc`, an `Rc`, an `Object`, a `LocalObject` or a scope's view"
)]
pub unsafe trait HasProperties {
    /// `row_size` is that of the key's schema.
    #[doc(hidden)]
    unsafe fn __assoc_find(this: &Self, key: &RawKey, row_size: usize) -> Option<Row>
    where
        Self: Sized;

    /// Finds the row, or adds it. A sweep may run, and leave a panic in `panic`. The request must
    /// be true, and its values must suit this host's threads and borrow only what it allows.
    #[doc(hidden)]
    unsafe fn __assoc_attach(this: &Self, request: Request, panic: &mut FirstPanic) -> Row
    where
        Self: Sized;

    #[doc(hidden)]
    fn __assoc_rows(this: &Self) -> Vec<AnyRow<'_>>
    where
        Self: Sized;

    /// Whether other threads may reach its cells.
    #[doc(hidden)]
    fn __assoc_is_atomic() -> bool
    where
        Self: Sized;

    /// Whether its values may be other than `'static`.
    #[doc(hidden)]
    #[inline(always)]
    fn __assoc_borrows() -> bool
    where
        Self: Sized,
    {
        false
    }

    #[doc(hidden)]
    #[inline(always)]
    fn __assoc_identity(_: &Self) -> Identity
    where
        Self: Sized,
    {
        Identity::Own
    }
}

/// Anything that a [`Key`](crate::Key) with this threading can be used on: a [`Host`](crate::Host), or a scope's
/// [`View`](crate::View).
///
/// ```
/// use assoc_core::{AnyHost, Key, Object, Scope};
///
/// static NOTE: Key<&str> = Key::new();
///
/// fn mark(host: &impl AnyHost) {
///     NOTE.set(host, Some("seen"));
/// }
///
/// let (object, number, scope) = (Object::new(1), 2, Scope::new());
/// mark(&object);
/// mark(&scope.of(&number));
/// assert_eq!(NOTE.get(&scope.of(&number)), NOTE.get(&object));
/// ```
///
/// # Safety
///
/// The library has every implementation. The host's type has no lifetimes if it is a view. With `Nonatomic`, the host must be confined to one thread.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have this property",
    label = "not a suitable host",
    note = "a host is an `Arc`, an `Rc`, an `Object`, a `LocalObject` or a scope's view",
    note = "a `nonatomic` property needs one that cannot leave its thread: an `Rc`, a `LocalObject` or a `LocalScope`'s view"
)]
pub unsafe trait AnyHost<Threading = Atomic>: HasProperties {}
