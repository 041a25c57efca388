//! Running users' destructors without overflowing the stack, and without losing values to a panic.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem::{self, ManuallyDrop};
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use crate::sync::per_thread;

/// How deep destructors may nest before further values wait for the outermost to finish.
const MAX_NESTING: u32 = 32;

/// Any value, known only by its destructor.
pub(crate) trait Garbage {}
impl<T> Garbage for T {}

per_thread! {
    static NESTING: Cell<u32> = Cell::new(0);
    static ANY_DEFERRED: Cell<bool> = Cell::new(false);
    static DEFERRED: RefCell<ManuallyDrop<Vec<Box<dyn Garbage>>>> =
        RefCell::new(ManuallyDrop::new(Vec::new()));
}

/// The first panic among several destructors. It resumes when this is dropped.
#[derive(Debug, Default)]
pub struct Fault(Option<Box<dyn Any + Send>>);

impl Fault {
    #[inline]
    pub(crate) fn catch(&mut self, destructor: impl FnOnce()) {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(destructor)) {
            self.keep(payload);
        }
    }

    #[cold]
    fn keep(&mut self, payload: Box<dyn Any + Send>) {
        match self.0 {
            None => self.0 = Some(payload),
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

impl Drop for Fault {
    #[inline]
    fn drop(&mut self) {
        match self.0.take() {
            None => {}
            Some(payload) if thread::panicking() => discard(payload),
            Some(payload) => panic::resume_unwind(payload),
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

/// Drops one of several siblings. If another has already panicked, a second panic does not abort.
#[inline]
pub(crate) fn drop_sibling(destructor: impl FnOnce()) {
    if thread::panicking() {
        Fault::default().catch(destructor);
    } else {
        destructor();
    }
}

/// Drops `value` now or, deep inside other destructors, before the outermost of them returns.
///
/// # Safety
///
/// Whatever `value` borrows must last that long, as it does for any `'static` type.
#[inline(always)]
pub(crate) unsafe fn release<T>(value: T) {
    if !mem::needs_drop::<T>() {
        return;
    }
    let nesting = NESTING.with(Cell::get);
    if nesting >= MAX_NESTING {
        // SAFETY: passed on to the caller.
        return unsafe { defer(value) };
    }
    NESTING.with(|cell| cell.set(nesting + 1));
    let _level = Level { outer: nesting, outermost: nesting == 0 };
    drop(value);
}

/// Runs `destructor`, and everything that it defers, before returning. Must not nest without bound.
#[inline]
pub(crate) fn release_fully(destructor: impl FnOnce()) {
    let _level = Level { outer: NESTING.with(|cell| cell.replace(1)), outermost: true };
    destructor();
}

#[cold]
unsafe fn defer<T>(value: T) {
    let value: Box<dyn Garbage + '_> = Box::new(value);
    // SAFETY: only the lifetime changes, and the caller of `release` vouches for it.
    let value = unsafe { mem::transmute::<Box<dyn Garbage + '_>, Box<dyn Garbage>>(value) };
    DEFERRED.with(|list| list.borrow_mut().push(value));
    ANY_DEFERRED.with(|cell| cell.set(true));
}

struct Level {
    outer: u32,
    outermost: bool,
}

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        let _fault = (self.outermost && ANY_DEFERRED.with(Cell::get)).then(drop_deferred);
        NESTING.with(|cell| cell.set(self.outer));
    }
}

#[cold]
fn drop_deferred() -> Fault {
    let mut fault = Fault::default();
    while ANY_DEFERRED.with(|cell| cell.replace(false)) {
        for value in DEFERRED.with(|list| mem::take(&mut **list.borrow_mut())) {
            fault.catch(|| drop(value));
        }
    }
    fault
}
