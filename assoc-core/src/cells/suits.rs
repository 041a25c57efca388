//! Which types each policy accepts, and how it stores them.

use std::rc::Rc;
use std::sync::Arc;

use super::absence::is_primitive;
use super::policy;
use crate::pointer::{Pointer, WeakPointer};

/// What may be done to a stored value without its cell's latch, if it fits a machine word.
#[derive(Clone, Copy, PartialEq)]
pub enum Unlatched {
    Nothing,
    Reads,
    ReadsAndWrites,
}

/// A type that can be stored under `Policy`.
///
/// # Safety
///
/// - `Stored` is `Send` if `Self` is, and borrows nothing that `Self` does not.
/// - `unlatched` always gives one answer, which is `Nothing` unless `Stored` is `Copy`.
pub unsafe trait Suits<Policy>: Sized {
    type Stored;
    /// Whether `load` calls a `Clone` that a user may have written.
    const LOAD_RUNS_USER_CODE: bool = false;
    /// Whether the value is computed from its host, and so must not be copied to another.
    const DERIVED: bool = false;

    /// The stored form, and whatever is left of `self`, to drop once the write is done.
    fn store(self) -> (Self::Stored, Option<Self>);
    fn load(stored: &Self::Stored) -> Self;
    fn unstore(stored: Self::Stored) -> Self;
    fn duplicate(&self) -> Self;

    #[inline(always)]
    fn unlatched() -> Unlatched {
        Unlatched::Nothing
    }

    /// The number of a host that would die with this value, where that can be seen.
    fn owned_host(_stored: &Self::Stored) -> Option<usize> {
        None
    }
}

/// The items of a [`Suits`] that stores a value as it is.
macro_rules! stored_as_is {
    ($duplicate:expr) => {
        type Stored = Self;

        #[inline]
        fn store(self) -> (Self, Option<Self>) {
            (self, None)
        }

        #[inline]
        fn load(stored: &Self) -> Self {
            $duplicate(stored)
        }

        #[inline]
        fn unstore(stored: Self) -> Self {
            stored
        }

        #[inline]
        fn duplicate(&self) -> Self {
            $duplicate(self)
        }
    };
}

#[diagnostic::on_unimplemented(
    message = "`assign` needs a `Copy` type, and `{Self}` is not one",
    label = "not `Copy`",
    note = "use `copy` for a `Clone` type, `retain` to share an `Arc` or `Rc`, or `weak` to refer to one"
)]
pub trait AssignValue: Copy {}

#[diagnostic::do_not_recommend]
impl<T: Copy> AssignValue for T {}

// SAFETY: stored as is, and `Copy`.
unsafe impl<T: AssignValue> Suits<policy::Assign> for T {
    stored_as_is!(|value: &T| *value);

    #[inline(always)]
    fn unlatched() -> Unlatched {
        Unlatched::ReadsAndWrites
    }
}

/// `assign` for a `Key`, whose `None` is never stored: so an `Option<u64>` still fits a word.
pub enum AssignSome {}

// SAFETY: stores the `Copy` contents of the `Option`.
unsafe impl<T: AssignValue> Suits<AssignSome> for Option<T> {
    type Stored = T;

    #[inline]
    fn store(self) -> (T, Option<Self>) {
        (self.expect("writing `None` unsets a key"), None)
    }

    #[inline]
    fn load(stored: &T) -> Self {
        Some(*stored)
    }

    #[inline]
    fn unstore(stored: T) -> Self {
        Some(stored)
    }

    #[inline]
    fn duplicate(&self) -> Self {
        *self
    }

    /// An unlatched write could be lost to a `replace(None)` that did not return it.
    #[inline(always)]
    fn unlatched() -> Unlatched {
        Unlatched::Reads
    }
}

#[diagnostic::on_unimplemented(
    message = "a read clones this property's value, but `{Self}` is not `Clone`",
    label = "not `Clone`",
    note = "share it instead: `#[property(retain)]` with `Arc<{Self}>`, or `Arc<Mutex<{Self}>>` to change it in place",
    note = "or compute it once and lend it: `#[property(lazy)]` returning `&{Self}`",
    note = "a type parameter needs a `Clone` bound"
)]
pub trait CloneValue: Clone {}

#[diagnostic::do_not_recommend]
impl<T: Clone> CloneValue for T {}

macro_rules! cloned {
    ($policy:ty, derived: $derived:expr) => {
        // SAFETY: stored as is, and every primitive is `Copy`.
        unsafe impl<T: CloneValue> Suits<$policy> for T {
            stored_as_is!(T::clone);
            const LOAD_RUNS_USER_CODE: bool = true;
            const DERIVED: bool = $derived;

            #[inline(always)]
            fn unlatched() -> Unlatched {
                if const { !std::mem::needs_drop::<T>() } && is_primitive::<T>() {
                    Unlatched::ReadsAndWrites
                } else {
                    Unlatched::Nothing
                }
            }
        }
    };
}

cloned!(policy::Copy, derived: false);
cloned!(policy::Cached, derived: true);

#[diagnostic::on_unimplemented(
    message = "`retain` needs an `Arc`, an `Rc` or an `Option` of one, not `{Self}`",
    label = "not a shared pointer",
    note = "wrap the value in an `Arc`, or use `copy` to give the property a value of its own"
)]
pub trait RetainValue: Clone {
    fn owned_host(&self) -> Option<usize>;
}

#[diagnostic::on_unimplemented(
    message = "`weak` needs an `Option<Arc<_>>` or an `Option<Rc<_>>`, not `{Self}`",
    label = "not an `Option` of a shared pointer",
    note = "declare the strong pointer in an `Option`: a read gives `None` once its target is gone"
)]
pub trait WeakValue: Clone {
    type Weak;

    fn downgrade(&self) -> Self::Weak;
    fn upgrade(weak: &Self::Weak) -> Self;
}

macro_rules! pointers {
    ($($pointer:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> RetainValue for $pointer<T> {
            fn owned_host(&self) -> Option<usize> {
                Pointer::is_last_of_pinned(self).then(|| Pointer::number(self))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> RetainValue for Option<$pointer<T>> {
            fn owned_host(&self) -> Option<usize> {
                self.as_ref()?.owned_host()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> WeakValue for Option<$pointer<T>> {
            type Weak = Option<<$pointer<T> as Pointer>::Weak>;

            #[inline]
            fn downgrade(&self) -> Self::Weak {
                self.as_ref().map($pointer::downgrade)
            }

            #[inline]
            fn upgrade(weak: &Self::Weak) -> Self {
                WeakPointer::upgrade(weak.as_ref()?)
            }
        }
    )*};
}

pointers!(Arc Rc);

// SAFETY: stored as is.
unsafe impl<T: RetainValue> Suits<policy::Retain> for T {
    stored_as_is!(T::clone);

    fn owned_host(stored: &T) -> Option<usize> {
        RetainValue::owned_host(stored)
    }
}

// SAFETY: `WeakValue` cannot be named elsewhere, and a `Weak` is `Send` whenever its `Arc` is.
unsafe impl<T: WeakValue> Suits<policy::Weak> for T {
    type Stored = T::Weak;

    #[inline]
    fn store(self) -> (T::Weak, Option<T>) {
        (self.downgrade(), Some(self))
    }

    #[inline]
    fn load(stored: &T::Weak) -> T {
        T::upgrade(stored)
    }

    #[inline]
    fn unstore(stored: T::Weak) -> T {
        T::upgrade(&stored)
    }

    #[inline]
    fn duplicate(&self) -> T {
        self.clone()
    }
}
