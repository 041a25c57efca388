//! Running users' destructors without overflowing the stack.

use std::cell::{Cell, RefCell};
use std::mem::{self, ManuallyDrop};

use crate::panics::FirstPanic;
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

/// Drops `value` now or, deep inside other destructors, before the outermost of them returns.
///
/// # Safety
///
/// Whatever `value` borrows must last that long, as it does for any `'static` type.
#[inline(always)]
pub(super) unsafe fn release<T>(value: T) {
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
        let _panic = (self.outermost && ANY_DEFERRED.with(Cell::get)).then(drop_deferred);
        NESTING.with(|cell| cell.set(self.outer));
    }
}

#[cold]
fn drop_deferred() -> FirstPanic {
    let mut panic = FirstPanic::default();
    while ANY_DEFERRED.with(|cell| cell.replace(false)) {
        for value in DEFERRED.with(|list| mem::take(&mut **list.borrow_mut())) {
            panic.catch(|| drop(value));
        }
    }
    panic
}
