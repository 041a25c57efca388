//! Which threads may touch a value, as types.

use std::cell::RefCell;

use super::memo::{LastRow, Memo};
use crate::sync::{BriefMutex, Exclusive};

/// Any thread may use the property, and each access is atomic. This is the default.
///
/// ```
/// use assoc_core::{Key, policy};
/// use std::sync::Arc;
///
/// static HITS: Key<u32, policy::Assign, policy::Atomic> = Key::new();
///
/// let page = Arc::new("index.html");
/// std::thread::scope(|threads| {
///     threads.spawn(|| HITS.set(&page, Some(1)));
/// });
/// assert_eq!(HITS.get(&page), Some(1));
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Atomic {}

/// The property takes no lock and may hold `!Send` values. Its host must be unable to leave its thread.
///
/// ```
/// use assoc_core::{Key, policy};
/// use std::rc::Rc;
///
/// static LABEL: Key<Rc<str>, policy::Retain, policy::Nonatomic> = Key::new();
///
/// let button = Rc::new(1);
/// LABEL.set(&button, Some("OK".into()));
/// assert_eq!(LABEL.get(&button).as_deref(), Some("OK"));
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Nonatomic {}

/// [`Atomic`] or [`Nonatomic`]: a key's threading, or a scope's flavour.
///
/// ```
/// use assoc_core::policy::Threading;
/// use assoc_core::{BasicScope, Key, LocalScope, Scope};
///
/// static SEEN: Key<bool> = Key::new();
///
/// fn mark<'a, F: Threading>(pass: &BasicScope<'a, F>, node: &'a u8) -> usize {
///     SEEN.set(&pass.of(node), Some(true));
///     pass.len()
/// }
///
/// assert_eq!((mark(&Scope::new(), &7), mark(&LocalScope::new(), &7)), (1, 1));
/// ```
///
/// # Safety
///
/// The library has the only two implementations.
pub unsafe trait Threading: Admits<Atomic> + Admits<Self> + Sized + 'static {
    /// Whether this is [`Atomic`].
    const ATOMIC: bool;
    #[doc(hidden)]
    type Memo: Memo;
    #[doc(hidden)]
    type Lock<T>: Exclusive<T>;
}

// SAFETY: it is one of the two.
unsafe impl Threading for Atomic {
    const ATOMIC: bool = true;
    type Memo = ();
    type Lock<T> = BriefMutex<T>;
}

// SAFETY: it is one of the two.
unsafe impl Threading for Nonatomic {
    const ATOMIC: bool = false;
    type Memo = LastRow;
    type Lock<T> = RefCell<T>;
}

/// A container with this threading may hold contents with the threading `Contents`.
///
/// # Safety
///
/// Never for `Nonatomic` contents in an `Atomic` container.
#[diagnostic::on_unimplemented(
    message = "a `Scope` is shared between threads, so it takes no `Rc` host and no `nonatomic` property",
    label = "needs a `LocalScope`",
    note = "use `LocalScope::new()`, or change to `Arc` hosts and atomic properties"
)]
pub unsafe trait Admits<Contents> {}

// SAFETY: the contents are atomic.
#[diagnostic::do_not_recommend]
unsafe impl Admits<Atomic> for Atomic {}
// SAFETY: there are no such contents. With only one choice, the compiler would infer it, and
// complain of mismatched types in place of the message above.
#[diagnostic::do_not_recommend]
unsafe impl Admits<std::convert::Infallible> for Atomic {}
// SAFETY: the container is not.
#[diagnostic::do_not_recommend]
unsafe impl<Contents> Admits<Contents> for Nonatomic {}

/// A value that may move between the threads that `T` allows.
///
/// # Safety
///
/// For `Atomic`, the type must be `Send`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Send`, as it must be in an atomic property or a `Scope`",
    label = "another thread may read or drop this value",
    note = "use a `Send` type (`Arc` for `Rc`; `dyn Trait + Send + Sync`; a `Send` bound on a parameter)",
    note = "or add `nonatomic`, and keep the host in an `Rc`, a `LocalObject` or a `LocalScope`"
)]
pub unsafe trait Sendable<T> {}

// SAFETY: by the bound.
#[diagnostic::do_not_recommend]
unsafe impl<V: Send> Sendable<Atomic> for V {}
// SAFETY: there is only one thread.
#[diagnostic::do_not_recommend]
unsafe impl<V> Sendable<Nonatomic> for V {}

/// A value that the threads that `T` allows may borrow at once.
///
/// # Safety
///
/// For `Atomic`, the type must be `Send` and `Sync`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Send + Sync`, as it must be for an atomic property or a `Scope` to lend it",
    label = "several threads may borrow this value at once",
    note = "use a `Send + Sync` type (`Arc` for `Rc`; `Mutex` for `RefCell`)",
    note = "or add `nonatomic`, and keep the host in an `Rc`, a `LocalObject` or a `LocalScope`"
)]
pub unsafe trait Shareable<T> {}

// SAFETY: by the bound.
#[diagnostic::do_not_recommend]
unsafe impl<V: ?Sized + Send + Sync> Shareable<Atomic> for V {}
// SAFETY: there is only one thread.
#[diagnostic::do_not_recommend]
unsafe impl<V: ?Sized> Shareable<Nonatomic> for V {}
