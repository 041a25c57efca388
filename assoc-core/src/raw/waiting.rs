//! Sleeping for a latch, and refusing to when the wait could never end.
//!
//! User code that runs under a latch may ask for others. The thread that would close a cycle panics.

use std::cell::Cell;
use std::ptr;
use std::time::{Duration, Instant};

use crossbeam_utils::Backoff;
use parking_lot::Mutex;
use parking_lot_core::{DEFAULT_PARK_TOKEN, DEFAULT_UNPARK_TOKEN};

use super::key::Name;
use crate::sync::per_thread;

/// Bounds the delay of a sleeper whose wake-up was lost.
const NAP: Duration = Duration::from_millis(1);

/// A latch that a thread holds or wants.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Claim {
    pub(super) latch: usize,
    pub(super) is_shared: bool,
}

impl Claim {
    fn is_blocked_by(self, holds: &[Self]) -> bool {
        holds.iter().any(|held| held.latch == self.latch && !(held.is_shared && self.is_shared))
    }
}

/// A link in the list of latches under which this thread is running user code.
struct Frame {
    claim: Claim,
    outer: *const Frame,
}

impl Drop for Frame {
    #[inline(always)]
    fn drop(&mut self) {
        INNERMOST.with(|frame| frame.set(self.outer));
    }
}

per_thread! {
    static INNERMOST: Cell<*const Frame> = Cell::new(ptr::null());
}

struct Sleeper {
    /// The address of its `Waiter`.
    id: usize,
    holds: Vec<Claim>,
    wants: Claim,
}

static SLEEPERS: Mutex<Vec<Sleeper>> = Mutex::new(Vec::new());

/// Runs user code under a latch. If it asks for that latch again, it panics rather than hangs.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn holding<R>(claim: Claim, code: impl FnOnce() -> R) -> R {
    let frame = Frame { claim, outer: INNERMOST.with(Cell::get) };
    INNERMOST.with(|innermost| innermost.set(&frame));
    code()
}

pub(crate) fn holds_any() -> bool {
    !INNERMOST.with(Cell::get).is_null()
}

fn held_latches() -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut next = INNERMOST.with(Cell::get);
    // SAFETY: a frame lives on this thread's stack, and leaves the list before it is popped.
    while let Some(frame) = unsafe { next.as_ref() } {
        claims.push(frame.claim);
        next = frame.outer;
    }
    claims
}

/// Whether another thread sleeps for a latch that this one holds.
pub(crate) fn is_awaited() -> bool {
    let holds = held_latches();
    let is_ours = |sleeper: &Sleeper| holds.iter().any(|held| held.latch == sleeper.wants.latch);
    !holds.is_empty() && SLEEPERS.lock().iter().any(is_ours)
}

#[cold]
pub(super) fn wake_sleepers(latch: usize) {
    // SAFETY: the key is a latch's address, which only this module parks on.
    unsafe { parking_lot_core::unpark_all(latch, DEFAULT_UNPARK_TOKEN) };
}

/// One thread's wait for one latch: it spins, then yields, then sleeps.
pub(super) struct Waiter {
    wants: Claim,
    name: Name,
    backoff: Backoff,
    /// Its id among the sleepers.
    enrolled: Option<usize>,
}

impl Waiter {
    pub(super) fn new(wants: Claim, name: Name) -> Self {
        Self { wants, name, backoff: Backoff::new(), enrolled: None }
    }

    pub(super) fn has_slept(&self) -> bool {
        self.enrolled.is_some()
    }

    /// `announce` asks to be woken, and returns false if the latch has changed meanwhile.
    pub(super) fn pause(&mut self, may_be_missed: bool, announce: impl FnOnce() -> bool) {
        #[cfg(assoc_loom)]
        if true {
            return loom::thread::yield_now();
        }
        if !self.backoff.is_completed() {
            return self.backoff.snooze();
        }
        assert!(
            self.has_slept() || self.enrol(),
            "property `{}` needs its own value: its body, its `Clone` or a closure that it is lent to uses it, \
             here or through other threads. If a body runs a job on a work-stealing pool, such as rayon's, \
             return the value itself rather than a reference: a by-value `lazy` never waits",
            self.name
        );
        let timeout = may_be_missed.then(|| Instant::now() + NAP);
        // SAFETY: the key is a latch's address. The closures neither panic nor call `parking_lot`.
        unsafe {
            parking_lot_core::park(self.wants.latch, announce, || {}, |_, _| {}, DEFAULT_PARK_TOKEN, timeout)
        };
    }

    /// Returns false if one of the latch's holders is this thread, or is waiting for it.
    fn enrol(&mut self) -> bool {
        let (holds, mut sleepers) = (held_latches(), SLEEPERS.lock());
        let (mut wanted, mut unvisited) = (vec![self.wants], sleepers.iter().collect::<Vec<_>>());
        while let Some(claim) = wanted.pop() {
            if claim.is_blocked_by(&holds) {
                return false;
            }
            unvisited.retain(|sleeper| {
                let is_holder = claim.is_blocked_by(&sleeper.holds);
                wanted.extend(is_holder.then_some(sleeper.wants));
                !is_holder
            });
        }
        let id = ptr::from_ref(self).addr();
        self.enrolled = Some(id);
        sleepers.push(Sleeper { id, holds, wants: self.wants });
        true
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        if let Some(id) = self.enrolled {
            SLEEPERS.lock().retain(|sleeper| sleeper.id != id);
        }
    }
}
