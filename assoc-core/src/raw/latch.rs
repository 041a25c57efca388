//! A cell's state in one word: whether it has a value, who holds it, and how often it has changed.
//!
//! A general lock pays a second locked instruction to unlock, which is a quarter of a `retain` read.
//! So a *brief* holder unlocks with a plain store. That can erase a `WAITING` set at the same
//! instant, so those who sleep behind a brief holder, and only those, also wake on a timer.
//!
//! Orderings: unlocking releases, and both locking and peeking acquire.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::key::Name;
use super::waiting::{self, Claim, Waiter};
use crate::sync::AtomicU64;

const SET: u64 = 1;
const HELD: u64 = 2;
const BRIEF: u64 = 4;
/// Somebody has slept for the latch. Newcomers let them go first.
const WAITING: u64 = 8;
const ONE_READER: u64 = 1 << 4;
const ONE_WRITE: u64 = 1 << 24;
const READERS: u64 = ONE_WRITE - ONE_READER;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// Exclusive, to move a value in or out.
    Swap,
    /// To clone. It is exclusive, unless there are readers, who prove that the value is `Sync`.
    Clone,
    /// Exclusive, for a closure or a body.
    Write,
    /// Shared. Only for a value that is `Sync`, or that stays on one thread.
    Read,
}

pub(super) struct Latch(AtomicU64);

#[derive(Clone, Copy)]
pub(super) struct State(u64);

impl State {
    #[inline(always)]
    pub(super) fn is_set(self) -> bool {
        self.0 & SET != 0
    }

    /// Unset, with no write under way.
    #[inline(always)]
    pub(super) fn is_vacant(self) -> bool {
        self.0 & (SET | HELD) == 0
    }

    #[inline(always)]
    pub(super) fn version(self) -> u64 {
        self.0 / ONE_WRITE
    }

    /// This state with one more holder, if `mode` may enter.
    #[inline(always)]
    fn entered(self, mode: Mode) -> Option<u64> {
        let has_readers = self.0 & READERS != 0;
        match mode {
            _ if self.0 & HELD != 0 => None,
            Mode::Swap | Mode::Write if has_readers => None,
            Mode::Write => Some(self.0 | HELD),
            Mode::Swap | Mode::Clone if !has_readers => Some(self.0 | HELD | BRIEF),
            _ => Some(self.0 + ONE_READER),
        }
    }
}

impl Latch {
    #[inline]
    pub(super) fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    #[inline(always)]
    pub(super) fn peek(&self) -> State {
        State(self.0.load(Acquire))
    }

    /// Panics with `name` if waiting could never end. Unless `is_atomic`, no other thread may use the latch.
    #[inline(always)]
    pub(super) fn lock(&self, mode: Mode, is_atomic: bool, name: Name) -> Held<'_> {
        let state = self.0.load(Relaxed);
        let entered = State(state).entered(mode).filter(|&entered| {
            state & (WAITING | READERS) == 0
                && if is_atomic {
                    self.0.compare_exchange(state, entered, Acquire, Relaxed).is_ok()
                } else {
                    self.0.store(entered, Relaxed);
                    true
                }
        });
        let entered = entered.unwrap_or_else(|| self.lock_contended(mode, name));
        Held { latch: self, entered, state: State(entered), mode, is_atomic }
    }

    #[cold]
    fn lock_contended(&self, mode: Mode, name: Name) -> u64 {
        let claim = Claim { latch: self.id(), is_shared: matches!(mode, Mode::Read | Mode::Clone) };
        let mut waiter = Waiter::new(claim, name);
        // Behind a waiting writer, such a reader could close a cycle that has no other cause.
        let may_overtake = claim.is_shared && waiting::holds_any();
        loop {
            let state = self.0.load(Relaxed);
            assert!(state & READERS != READERS, "property `{name}` has a million readers at once");
            let is_free = state & (HELD | READERS) == 0;
            let has_turn = state & WAITING == 0 || may_overtake || (is_free && waiter.has_slept());
            let before = if is_free && waiter.has_slept() { state & !WAITING } else { state };
            match State(before).entered(mode).filter(|_| has_turn) {
                Some(entered) if self.0.compare_exchange(state, entered, Acquire, Relaxed).is_ok() => {
                    return entered;
                }
                Some(_) => {}
                None => waiter.pause(is_free || state & BRIEF != 0, || {
                    self.0.compare_exchange(state, state | WAITING, Relaxed, Relaxed).is_ok()
                }),
            }
        }
    }

    #[inline(always)]
    pub(super) fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

/// The right to touch a cell's value.
pub(super) struct Held<'l> {
    latch: &'l Latch,
    entered: u64,
    /// With the writes that this holder has made.
    pub(super) state: State,
    mode: Mode,
    is_atomic: bool,
}

impl Held<'_> {
    #[inline(always)]
    pub(super) fn record_write(&mut self, is_set: bool) {
        self.state.0 = self.state.0.wrapping_add(ONE_WRITE) & !SET | u64::from(is_set);
    }

    #[inline(always)]
    pub(super) fn claim(&self) -> Claim {
        let is_shared = self.mode == Mode::Read || (self.mode == Mode::Clone && self.entered & HELD == 0);
        Claim { latch: self.latch.id(), is_shared }
    }
}

impl Drop for Held<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        let word = &self.latch.0;
        let is_shared = self.claim().is_shared;
        let left = if is_shared { self.state.0 - ONE_READER } else { self.state.0 & !(HELD | BRIEF) };
        let before = if is_shared || (self.is_atomic && self.mode == Mode::Write) {
            let change = left.wrapping_sub(self.entered);
            if self.is_atomic {
                word.fetch_add(change, Release)
            } else {
                let before = word.load(Relaxed);
                word.store(before.wrapping_add(change), Relaxed);
                before
            }
        } else {
            let waiting = if self.is_atomic { word.load(Relaxed) & WAITING } else { 0 };
            word.store(left | waiting, Release);
            waiting
        };
        if before & WAITING != 0 {
            waiting::wake_sleepers(self.latch.id());
        }
    }
}
