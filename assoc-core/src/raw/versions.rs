//! A value that is replaced as it grows, while readers may still be using an older one.
//!
//! Orderings: publishing releases, and reading acquires.

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use crate::hint::out_of_line;
use crate::sync::{AtomicPtr, const_fn};

/// Every version is kept until the drop. If each is twice the last, that at most doubles the memory.
pub(super) struct Versions<T>(AtomicPtr<Version<T>>, PhantomData<std::sync::RwLock<T>>);

struct Version<T> {
    value: T,
    older: Versions<T>,
}

impl<T> Versions<T> {
    const_fn! {
        pub(super) fn new() -> Self {
            Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
        }
    }

    #[inline(always)]
    fn newest(&self) -> Option<&Version<T>> {
        // SAFETY: a version is freed only by the drop.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    #[inline(always)]
    pub(super) fn get(&self) -> Option<&T> {
        self.newest().map(|version| &version.value)
    }

    /// Newest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.newest(), |version| version.older.newest()).map(|version| &version.value)
    }

    /// Writers must take turns.
    pub(super) fn publish(&self, value: T) -> &T {
        let older = self.0.load(Acquire);
        let new = Box::into_raw(Box::new(Version { value, older: Self(AtomicPtr::new(older), PhantomData) }));
        assert!(self.0.compare_exchange(older, new, AcqRel, Relaxed).is_ok(), "two writers at once");
        self.get().expect("just published")
    }
}

impl<T> Drop for Versions<T> {
    #[inline(always)]
    fn drop(&mut self) {
        let newest = self.0.load(Relaxed);
        if !newest.is_null() {
            // SAFETY: it came from `Box::into_raw`, and this is its only owner.
            out_of_line(move || drop(unsafe { Box::from_raw(newest) }));
        }
    }
}
