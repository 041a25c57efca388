//! A cell's state in 32 bits: whether it has a value, who may touch it, and how often it has changed.
//!
//! A general mutex pays a second locked instruction to unlock, which is a quarter of a `retain`
//! read. This one unlocks with a plain store. That store can erase a `WAITING` set at the same
//! instant, so sleepers also wake on a timer.
//!
//! Orderings: unlocking releases, and both locking and peeking acquire.

use std::fmt::Display;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::waiting;
use crate::sync::AtomicU32;
use crate::threading::Threading;

const SET: u32 = 1;
const HELD: u32 = 2;
/// Somebody has slept for the latch. Newcomers let them go first.
const WAITING: u32 = 4;
const ONE_WRITE: u32 = 8;

/// How often any latch's count of writes has wrapped. It makes a [`Version`] as good as unique.
static WRAPS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);

pub(super) struct Latch(AtomicU32);

/// What a latch says without being locked.
#[derive(Clone, Copy)]
pub(super) struct Peek(u32);

impl Peek {
    #[inline]
    pub(super) fn is_set(self) -> bool {
        self.0 & SET != 0
    }

    /// Unset, with no write under way.
    #[inline]
    pub(super) fn is_vacant(self) -> bool {
        self.0 & (SET | HELD) == 0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Version(u32, usize);

impl Latch {
    #[inline]
    pub(super) fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    #[inline]
    pub(super) fn peek(&self) -> Peek {
        Peek(self.0.load(Acquire))
    }

    /// Panics, naming `property`, if waiting could never end.
    #[inline]
    pub(super) fn lock<T: Threading>(&self, property: &dyn Display) -> Held<'_> {
        let state = self.0.load(Relaxed);
        let locked = state & (HELD | WAITING) == 0
            && if T::ATOMIC {
                self.try_lock(state)
            } else {
                self.0.store(state | HELD, Relaxed);
                true
            };
        Held { latch: self, state: if locked { state } else { self.lock_contended(property) } }
    }

    #[inline]
    fn try_lock(&self, state: u32) -> bool {
        self.0.compare_exchange(state, state & !WAITING | HELD, Acquire, Relaxed).is_ok()
    }

    #[cold]
    fn lock_contended(&self, property: &dyn Display) -> u32 {
        let mut waiter = waiting::Waiter::new(self.id(), property);
        loop {
            let state = self.0.load(Relaxed);
            let blocking = if waiter.has_slept() { HELD } else { HELD | WAITING };
            if state & blocking == 0 && self.try_lock(state) {
                return state & !WAITING;
            }
            waiter.pause(|| self.0.compare_exchange(state, state | WAITING, Relaxed, Relaxed).is_ok());
        }
    }

    #[inline]
    fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

/// The right to touch a cell's value.
pub(super) struct Held<'l> {
    latch: &'l Latch,
    state: u32,
}

impl Held<'_> {
    #[inline]
    pub(super) fn is_set(&self) -> bool {
        self.state & SET != 0
    }

    #[inline]
    pub(super) fn version(&self) -> Version {
        Version(self.state, WRAPS.load(Relaxed))
    }

    #[inline]
    pub(super) fn record_write(&mut self, is_set: bool) {
        let (state, wrapped) = self.state.overflowing_add(ONE_WRITE);
        if wrapped {
            WRAPS.fetch_add(1, Relaxed);
        }
        self.state = state & !SET | u32::from(is_set);
    }

    /// Runs code that might ask for this latch again, which then panics rather than hangs.
    #[inline(always)]
    pub(super) fn run_user_code<R>(&self, code: impl FnOnce() -> R) -> R {
        waiting::holding(self.latch.id(), code)
    }
}

impl Drop for Held<'_> {
    #[inline]
    fn drop(&mut self) {
        let waiting = self.latch.0.load(Relaxed) & WAITING;
        self.latch.0.store(self.state | waiting, Release);
        if waiting != 0 {
            waiting::wake_sleepers();
        }
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use super::*;
    use crate::threading::Atomic;

    #[test]
    fn a_version_does_not_repeat_when_the_count_wraps() {
        let latch = Latch(AtomicU32::new(SET));
        let first = latch.lock::<Atomic>(&"").version();
        assert!(first == latch.lock::<Atomic>(&"").version());

        latch.0.store(0_u32.wrapping_sub(ONE_WRITE), Relaxed);
        latch.lock::<Atomic>(&"").record_write(true);
        assert_eq!(latch.0.load(Relaxed), SET);
        assert!(first != latch.lock::<Atomic>(&"").version());
    }

    #[test]
    fn a_sleeper_keeps_its_turn_until_somebody_who_slept_takes_the_latch() {
        let latch = Latch::new();
        let held = latch.lock::<Atomic>(&"");
        std::thread::scope(|threads| {
            threads.spawn(|| latch.lock::<Atomic>(&"").record_write(true));
            while latch.0.load(Relaxed) != HELD | WAITING {
                std::thread::yield_now();
            }
            drop(held);
            assert_ne!(latch.0.load(Relaxed), 0);
        });
        assert_eq!(latch.0.load(Relaxed), ONE_WRITE | SET);
    }
}
