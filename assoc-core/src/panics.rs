//! Running several destructors, even if some of them panic.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

/// The first panic among several destructors. It resumes when this is dropped.
#[derive(Debug, Default)]
pub struct FirstPanic(ManuallyDrop<Option<Box<dyn Any + Send>>>);

impl FirstPanic {
    #[inline]
    pub(crate) fn catch(&mut self, destructor: impl FnOnce()) {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(destructor)) {
            self.keep(payload);
        }
    }

    #[cold]
    fn keep(&mut self, payload: Box<dyn Any + Send>) {
        match *self.0 {
            None => *self.0 = Some(payload),
            Some(_) => discard(payload),
        }
    }

    /// For callers with nobody to tell. The panic hook has already reported it.
    pub(crate) fn dismiss(mut self) {
        if let Some(payload) = self.0.take() {
            discard(payload);
        }
    }
}

impl Drop for FirstPanic {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        fn resume(payload: Box<dyn Any + Send>) {
            if thread::panicking() { discard(payload) } else { panic::resume_unwind(payload) }
        }
        if let Some(payload) = self.0.take() {
            resume(payload);
        }
    }
}

/// A payload is a user's value too, and its destructor may panic in turn.
#[cold]
fn discard(mut payload: Box<dyn Any + Send>) {
    while let Err(next) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        payload = next;
    }
}
