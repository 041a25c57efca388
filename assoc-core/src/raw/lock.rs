//! A lock that a structure of one thread need not take.

use std::cell::UnsafeCell;

use crate::sync::{BriefGuard, BriefMutex};

pub(super) struct Lock<T>(BriefMutex<()>, UnsafeCell<T>);

// SAFETY: as for a mutex, by the contract of `with`.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub(super) fn new(value: T) -> Self {
        Self(BriefMutex::new(()), UnsafeCell::new(value))
    }

    /// # Safety
    ///
    /// If `is_local`, no other thread uses the lock, and `work` does not use it again.
    #[inline(always)]
    pub(super) unsafe fn with<R>(&self, is_local: bool, work: impl FnOnce(&mut T) -> R) -> R {
        // SAFETY: passed on to the caller.
        unsafe { self.with_and_keep(is_local, &mut Kept::default(), work) }
    }

    /// # Safety
    ///
    /// As for `with`.
    #[inline(always)]
    pub(super) unsafe fn with_and_keep<'l, R>(
        &'l self,
        is_local: bool,
        kept: &mut Kept<'l>,
        work: impl FnOnce(&mut T) -> R,
    ) -> R {
        if !is_local && kept.0.as_ref().is_none_or(|(mutex, _)| !std::ptr::eq(*mutex, &self.0)) {
            kept.unlock();
            kept.0 = Some((&self.0, self.0.lock()));
        }
        // SAFETY: the guard or the caller excludes every other access.
        work(unsafe { &mut *self.1.get() })
    }
}

/// The last lock that was used, left locked in case it is also the next.
#[derive(Default)]
pub(crate) struct Kept<'l>(Option<(&'l BriefMutex<()>, BriefGuard<'l, ()>)>);

impl Kept<'_> {
    #[inline(always)]
    pub(crate) fn unlock(&mut self) {
        self.0 = None;
    }
}
