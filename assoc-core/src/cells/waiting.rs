//! Sleeping for a latch, and refusing to when the wait could never end.
//!
//! Only a lending `lazy` body and a value's `Clone` run under a latch. If they ask for it again,
//! directly or through other threads, the thread that would close the cycle panics.

use std::cell::Cell;
use std::fmt::Display;
use std::ptr;
use std::time::Duration;

use crossbeam_utils::Backoff;
use parking_lot::{Condvar, Mutex};

use crate::sync::per_thread;

/// Bounds the delay of a sleeper whose wake-up was lost.
const NAP: Duration = Duration::from_millis(2);

/// A link in the list of latches under which this thread is running user code.
struct Frame {
    latch: usize,
    outer: *const Frame,
}

impl Drop for Frame {
    #[inline]
    fn drop(&mut self) {
        INNERMOST.with(|frame| frame.set(self.outer));
    }
}

per_thread! {
    static INNERMOST: Cell<*const Frame> = Cell::new(ptr::null());
}

/// A sleeping thread that holds latches itself.
struct Blocked {
    holds: Vec<usize>,
    wants: usize,
}

static BLOCKED: Mutex<Vec<Blocked>> = Mutex::new(Vec::new());
static UNLOCKED: Condvar = Condvar::new();

#[inline(always)]
pub(super) fn holding<R>(latch: usize, code: impl FnOnce() -> R) -> R {
    let frame = Frame { latch, outer: INNERMOST.with(Cell::get) };
    INNERMOST.with(|innermost| innermost.set(&frame));
    code()
}

fn held_latches() -> Vec<usize> {
    let mut latches = Vec::new();
    let mut next = INNERMOST.with(Cell::get);
    // SAFETY: a frame lives on this thread's stack, and leaves the list before it is popped.
    while let Some(frame) = unsafe { next.as_ref() } {
        latches.push(frame.latch);
        next = frame.outer;
    }
    latches
}

#[cold]
pub(super) fn wake_sleepers() {
    UNLOCKED.notify_all();
}

/// One thread's wait for one latch: it spins, then yields, then sleeps.
pub(super) struct Waiter<'p> {
    latch: usize,
    property: &'p dyn Display,
    backoff: Backoff,
    has_slept: bool,
    /// Identifies this thread's entry in `BLOCKED`, if it has one.
    first_held: Option<usize>,
}

impl<'p> Waiter<'p> {
    pub(super) fn new(latch: usize, property: &'p dyn Display) -> Self {
        Self { latch, property, backoff: Backoff::new(), has_slept: false, first_held: None }
    }

    pub(super) fn has_slept(&self) -> bool {
        self.has_slept
    }

    /// `announce` asks to be woken, and returns false if the latch has changed meanwhile.
    pub(super) fn pause(&mut self, announce: impl FnOnce() -> bool) {
        #[cfg(assoc_loom)]
        if true {
            return loom::thread::yield_now();
        }
        if !self.backoff.is_completed() {
            return self.backoff.snooze();
        }
        let mut blocked = BLOCKED.lock();
        if !self.has_slept && !self.enrol(&mut blocked) {
            drop(blocked);
            panic!("property `{}` needs its own value: its body or its `Clone` uses it", self.property);
        }
        self.has_slept = true;
        if announce() {
            UNLOCKED.wait_for(&mut blocked, NAP);
        }
    }

    /// Returns false if the latch's holder is this thread, or is waiting for it.
    fn enrol(&mut self, blocked: &mut Vec<Blocked>) -> bool {
        let holds = held_latches();
        let holder_wants = |latch: &usize| {
            blocked.iter().find(|thread| thread.holds.contains(latch)).map(|thread| thread.wants)
        };
        if std::iter::successors(Some(self.latch), holder_wants).any(|latch| holds.contains(&latch)) {
            return false;
        }
        self.first_held = holds.first().copied();
        if self.first_held.is_some() {
            blocked.push(Blocked { holds, wants: self.latch });
        }
        true
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        if let Some(latch) = self.first_held {
            BLOCKED.lock().retain(|thread| thread.holds[0] != latch);
        }
    }
}
