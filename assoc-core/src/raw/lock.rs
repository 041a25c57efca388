//! A lock that a structure of one thread need not take.

use std::cell::UnsafeCell;

use crate::sync::BriefMutex;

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
        let _guard = (!is_local).then(|| self.0.lock());
        // SAFETY: the guard or the caller excludes every other access.
        work(unsafe { &mut *self.1.get() })
    }
}
