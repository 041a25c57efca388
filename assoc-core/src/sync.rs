//! The one place that names atomics, so that loom checks the code that ships.

use std::cell::RefCell;
use std::ops::DerefMut;
#[cfg(all(not(assoc_loom), target_has_atomic = "64"))]
pub(crate) use std::sync::atomic::AtomicU64;
#[cfg(not(assoc_loom))]
pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, fence};

#[cfg(assoc_loom)]
pub(crate) use loom::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, fence};
#[cfg(not(target_has_atomic = "64"))]
pub(crate) use portable_atomic::AtomicU64;

/// For brief work that runs no user code. It unlocks with a plain store; a lock that can sleep needs a
/// second locked instruction, and a short-lived host takes three of these.
#[cfg(not(assoc_loom))]
pub(crate) type BriefMutex<T> = spin::mutex::SpinMutex<T, spin::relax::Yield>;
#[cfg(not(assoc_loom))]
pub(crate) type BriefGuard<'m, T> = spin::mutex::SpinMutexGuard<'m, T>;
#[cfg(assoc_loom)]
pub(crate) type BriefGuard<'m, T> = loom::sync::MutexGuard<'m, T>;

#[cfg(assoc_loom)]
#[allow(missing_debug_implementations)]
pub struct BriefMutex<T>(loom::sync::Mutex<T>);

#[cfg(assoc_loom)]
impl<T> BriefMutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> BriefGuard<'_, T> {
        self.0.lock().unwrap()
    }
}

/// A [`BriefMutex`], or a `RefCell` where there is only one thread.
pub trait Exclusive<T> {
    fn new(value: T) -> Self;
    fn lock(&self) -> impl DerefMut<Target = T>;
}

impl<T> Exclusive<T> for BriefMutex<T> {
    fn new(value: T) -> Self {
        Self::new(value)
    }

    #[inline(always)]
    fn lock(&self) -> impl DerefMut<Target = T> {
        Self::lock(self)
    }
}

impl<T> Exclusive<T> for RefCell<T> {
    fn new(value: T) -> Self {
        Self::new(value)
    }

    #[inline(always)]
    fn lock(&self) -> impl DerefMut<Target = T> {
        self.borrow_mut()
    }
}

/// Declares a function that is `const`, except under loom, whose atomics are not.
macro_rules! const_fn {
    ($(#[$attr:meta])* $vis:vis fn $($rest:tt)*) => {
        #[cfg(not(assoc_loom))]
        $(#[$attr])* $vis const fn $($rest)*
        #[cfg(assoc_loom)]
        $(#[$attr])* $vis fn $($rest)*
    };
}

/// An array of fresh values, for use in a [`const_fn`].
macro_rules! array_of {
    ($value:expr; $len:expr) => {{
        #[cfg(not(assoc_loom))]
        let array = [const { $value }; $len];
        #[cfg(assoc_loom)]
        let array = std::array::from_fn(|_| $value);
        array
    }};
}

/// Declares thread-locals whose types have no destructor, so they stay usable while a thread exits.
macro_rules! per_thread {
    ($($(#[$attr:meta])* static $name:ident: $ty:ty = $value:expr;)*) => {$(
        #[cfg(not(assoc_loom))]
        std::thread_local!($(#[$attr])* static $name: $ty = const { $value });
        #[cfg(assoc_loom)]
        loom::thread_local!($(#[$attr])* static $name: $ty = $value);
        const _: () = assert!(!std::mem::needs_drop::<$ty>());
    )*};
}

pub(crate) use {array_of, const_fn, per_thread};
