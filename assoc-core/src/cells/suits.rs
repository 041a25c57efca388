//! Which types each policy accepts, and how it stores them.
//!
//! What a policy asks of a type is a trait on the policy, not on the type: only then does the
//! compiler show that trait's message, rather than a general one about [`Suits`].

use std::marker::PhantomData;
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
#[diagnostic::on_unimplemented(
    message = "this key's policy cannot store the value in `{Self}`",
    label = "`policy::Assign` needs a `Copy` type, and `policy::Copy` or `policy::Cached` a `Clone` one",
    note = "use `policy::Copy` for a `Clone` type, or `policy::Retain` to share any type in an `Arc` or `Rc`"
)]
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
    message = "`assign` needs a `Copy` type, and `{T}` is not one",
    label = "not `Copy`",
    note = "use `copy` for a `Clone` type, `retain` to share an `Arc` or `Rc`, or `weak` to refer to one"
)]
pub trait Copies<T> {
    fn copy(value: &T) -> T;
}

#[diagnostic::do_not_recommend]
impl<T: Copy> Copies<T> for policy::Assign {
    #[inline]
    fn copy(value: &T) -> T {
        *value
    }
}

// SAFETY: stored as is, and `Copy`.
unsafe impl<T> Suits<policy::Assign> for T
where
    policy::Assign: Copies<T>,
{
    stored_as_is!(policy::Assign::copy);

    #[inline(always)]
    fn unlatched() -> Unlatched {
        Unlatched::ReadsAndWrites
    }
}

/// A policy for a `Key`, whose `None` is never stored: so an `Option<u64>` still fits a word.
pub struct Contents<Policy>(PhantomData<Policy>);

/// One implementation for all policies would be quoted in errors about other `Option`s.
macro_rules! contents {
    ($($policy:ty),*) => {$(
        // SAFETY: stores what the contents would store.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: Suits<$policy>> Suits<Contents<$policy>> for Option<T> {
            type Stored = T::Stored;
            const LOAD_RUNS_USER_CODE: bool = T::LOAD_RUNS_USER_CODE;
            const DERIVED: bool = T::DERIVED;

            #[inline]
            fn store(self) -> (T::Stored, Option<Self>) {
                let (stored, spare) = self.expect("writing `None` unsets a key").store();
                (stored, spare.map(Some))
            }

            #[inline]
            fn load(stored: &T::Stored) -> Self {
                Some(T::load(stored))
            }

            #[inline]
            fn unstore(stored: T::Stored) -> Self {
                Some(T::unstore(stored))
            }

            #[inline]
            fn duplicate(&self) -> Self {
                self.as_ref().map(T::duplicate)
            }

            /// An unlatched write could be lost to a `replace(None)` that did not return it.
            #[inline(always)]
            fn unlatched() -> Unlatched {
                if T::unlatched() == Unlatched::Nothing { Unlatched::Nothing } else { Unlatched::Reads }
            }
        }
    )*};
}

contents!(policy::Assign, policy::Copy, policy::Cached);

#[diagnostic::on_unimplemented(
    message = "a read clones this property's value, but `{T}` is not `Clone`",
    label = "not `Clone`",
    note = "lend it instead: `#[property(lazy)]` returning `&{T}`, which starts from `Default` if it has no body",
    note = "or share it: `#[property(retain)]` with `Arc<{T}>`; to change it in place, put it in a `Mutex`",
    note = "a type parameter needs a `Clone` bound"
)]
pub trait Clones<T> {
    fn clone_value(value: &T) -> T;
}

#[diagnostic::do_not_recommend]
impl<T: Clone> Clones<T> for policy::Copy {
    #[inline]
    fn clone_value(value: &T) -> T {
        value.clone()
    }
}

macro_rules! cloned {
    ($policy:ty, derived: $derived:expr) => {
        // SAFETY: stored as is, and every primitive is `Copy`.
        unsafe impl<T> Suits<$policy> for T
        where
            policy::Copy: Clones<T>,
        {
            stored_as_is!(policy::Copy::clone_value);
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
    message = "`retain` needs an `Arc`, an `Rc` or an `Option` of one, not `{T}`",
    label = "not a shared pointer",
    note = "wrap the value in an `Arc`, or use `copy` to give the property a value of its own"
)]
pub trait Retains<T> {
    fn owned_host(value: &T) -> Option<usize>;
    fn share(value: &T) -> T;
}

#[diagnostic::on_unimplemented(
    message = "`weak` needs an `Option<Arc<_>>` or an `Option<Rc<_>>`, not `{T}`",
    label = "not an `Option` of a shared pointer",
    note = "declare the strong pointer in an `Option`: a read gives `None` once its target is gone"
)]
pub trait Weakens<T>: Sized {
    type Weak;

    fn downgrade(value: &T) -> Self::Weak;
    fn upgrade(weak: &Self::Weak) -> T;
}

macro_rules! pointers {
    ($($pointer:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> Retains<$pointer<T>> for policy::Retain {
            fn owned_host(value: &$pointer<T>) -> Option<usize> {
                Pointer::is_last_of_pinned(value).then(|| Pointer::number(value))
            }

            #[inline]
            fn share(value: &$pointer<T>) -> $pointer<T> {
                value.clone()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> Retains<Option<$pointer<T>>> for policy::Retain {
            fn owned_host(value: &Option<$pointer<T>>) -> Option<usize> {
                <Self as Retains<_>>::owned_host(value.as_ref()?)
            }

            #[inline]
            fn share(value: &Option<$pointer<T>>) -> Option<$pointer<T>> {
                value.clone()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: ?Sized> Weakens<Option<$pointer<T>>> for policy::Weak {
            type Weak = Option<<$pointer<T> as Pointer>::Weak>;

            #[inline]
            fn downgrade(value: &Option<$pointer<T>>) -> Self::Weak {
                value.as_ref().map($pointer::downgrade)
            }

            #[inline]
            fn upgrade(weak: &Self::Weak) -> Option<$pointer<T>> {
                WeakPointer::upgrade(weak.as_ref()?)
            }
        }
    )*};
}

pointers!(Arc Rc);

// SAFETY: stored as is.
unsafe impl<T> Suits<policy::Retain> for T
where
    policy::Retain: Retains<T>,
{
    stored_as_is!(policy::Retain::share);

    fn owned_host(stored: &T) -> Option<usize> {
        <policy::Retain as Retains<T>>::owned_host(stored)
    }
}

// SAFETY: `Weakens` cannot be named elsewhere, and a `Weak` is `Send` whenever its `Arc` is.
unsafe impl<T> Suits<policy::Weak> for T
where
    policy::Weak: Weakens<T>,
{
    type Stored = <policy::Weak as Weakens<T>>::Weak;

    #[inline]
    fn store(self) -> (Self::Stored, Option<T>) {
        (policy::Weak::downgrade(&self), Some(self))
    }

    #[inline]
    fn load(stored: &Self::Stored) -> T {
        policy::Weak::upgrade(stored)
    }

    #[inline]
    fn unstore(stored: Self::Stored) -> T {
        policy::Weak::upgrade(&stored)
    }

    #[inline]
    fn duplicate(&self) -> T {
        policy::Weak::upgrade(&policy::Weak::downgrade(self))
    }
}
