//! The one place that names atomics, so that loom checks the code that ships.

#[cfg(assoc_loom)]
pub(crate) use loom::{
    cell::UnsafeCell,
    sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, fence},
};
#[cfg(not(assoc_loom))]
pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, fence};

/// [`std::cell::UnsafeCell`] with the interface of loom's.
#[cfg(not(assoc_loom))]
#[repr(transparent)]
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

#[cfg(not(assoc_loom))]
impl<T> UnsafeCell<T> {
    #[inline]
    pub(crate) const fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline(always)]
    pub(crate) fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline(always)]
    pub(crate) fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}

/// loom lets a plain store slip between the two halves of another thread's swap, which no processor
/// does. A cell's word is the one atomic that sees both, so there a store is modelled as a swap.
#[cfg(assoc_loom)]
#[derive(Default)]
pub(crate) struct ModelWord(loom::sync::atomic::AtomicU64);

#[cfg(assoc_loom)]
impl ModelWord {
    pub(crate) fn store(&self, value: u64, order: std::sync::atomic::Ordering) {
        self.0.swap(value, order);
    }
}

#[cfg(assoc_loom)]
impl std::ops::Deref for ModelWord {
    type Target = loom::sync::atomic::AtomicU64;

    fn deref(&self) -> &Self::Target {
        &self.0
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
