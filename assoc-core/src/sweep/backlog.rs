//! Dead hosts whose values may run user code, from when they are found until they are released.
//!
//! They are taken one at a time, and no lock is held while they go, so a destructor that blocks holds
//! up nothing else. Each has a number, which the hosts that die because of it inherit: so `collect`
//! can wait for all that began before it, and for nothing that comes later.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::queue::Position;
use crate::raw::Remains;
use crate::sync::per_thread;

/// Writers wait once this many dead hosts do, until half as many are left.
pub(super) const LIMIT: usize = 100;
/// A job that has followed this many links is unravelling a chain, which writers must not outrun.
const LONG_CHAIN: usize = 64;

/// Writers report their new hosts in batches of this many.
pub(super) const NEW_HOSTS: usize = 32;

per_thread! {
    static THREAD: u8 = 0;
}

fn this_thread() -> usize {
    THREAD.with(|byte| std::ptr::from_ref(byte).addr())
}

pub(super) struct Found<T> {
    pub(super) remains: Remains<T>,
    /// Where it was in the ordered queue.
    pub(super) position: Option<Position>,
    pub(super) number: u64,
}

struct Running {
    thread: usize,
    number: u64,
    is_unravelling: bool,
    /// A writer has given up waiting for it.
    is_stuck: bool,
}

pub(super) struct State<T> {
    waiting: VecDeque<Found<T>>,
    running: Vec<Running>,
    next_number: u64,
    /// The dead that hang from those in the backlog cannot be counted, so new hosts count in their place.
    debt: usize,
    /// How often writers have looked and seen no host taken up, and since when.
    stalled_looks: usize,
    stalled_since: Option<Instant>,
    sleepers: usize,
}

impl<T> State<T> {
    pub(super) fn load(&self) -> usize {
        self.waiting.len() + self.debt
    }

    pub(super) fn is_idle(&self) -> bool {
        self.waiting.is_empty() && self.running.is_empty()
    }

    /// Whether any host that was found before `horizon`, or died because of one, has yet to go.
    pub(super) fn has_any_before(&self, horizon: u64) -> bool {
        let mut numbers =
            self.running.iter().map(|job| job.number).chain(self.waiting.iter().map(|found| found.number));
        numbers.any(|number| number < horizon)
    }

    pub(super) fn is_busy(&self) -> bool {
        !self.waiting.is_empty() || self.running.iter().any(|job| !job.is_stuck)
    }

    fn is_unravelling(&self) -> bool {
        self.running.iter().any(|job| job.is_unravelling && !job.is_stuck)
    }

    /// Writers go at half the speed of a chain's release. Otherwise they may make thousands of hosts
    /// for each that is released.
    fn count_new_hosts(&mut self) {
        let debt = if self.is_unravelling() { 2 * NEW_HOSTS } else { usize::from(self.is_busy()) };
        self.debt = (self.debt + debt).min(2 * LIMIT);
    }

    /// Writers stop waiting for the destructors that are running now.
    pub(super) fn give_up_on_jobs(&mut self) {
        self.running.iter_mut().for_each(|job| job.is_stuck = true);
    }

    /// Most looks are the first since some progress, and those are spared the clock.
    pub(super) fn stalled_for(&mut self) -> Duration {
        self.stalled_looks = self.stalled_looks.saturating_add(1);
        if self.stalled_looks == 1 {
            return Duration::ZERO;
        }
        let now = Instant::now();
        now - *self.stalled_since.get_or_insert(now)
    }

    pub(super) fn restart_stall(&mut self) {
        (self.stalled_looks, self.stalled_since) = (0, None);
    }

    /// For a thread that will never come back to its job.
    pub(super) fn abandon_own_job(&mut self) {
        self.running.retain(|job| job.thread != this_thread());
    }

    /// For a forked child: the parent releases these.
    pub(super) fn forget_all(&mut self) {
        std::mem::forget(std::mem::take(&mut self.waiting));
        self.running.clear();
        (self.debt, self.stalled_since, self.sleepers) = (0, None, 0);
    }
}

pub(super) struct Backlog<T> {
    /// std's lock, which unlike `parking_lot`'s can be held across a fork.
    state: Mutex<State<T>>,
    shrunk: Condvar,
    /// Copies of the state, to look at with no lock.
    load: AtomicUsize,
    is_busy: AtomicBool,
}

impl<T> Backlog<T> {
    pub(super) fn new() -> Self {
        let (waiting, running) = Default::default();
        let state = State {
            waiting,
            running,
            next_number: 0,
            debt: 0,
            stalled_looks: 0,
            stalled_since: None,
            sleepers: 0,
        };
        Self {
            state: Mutex::new(state),
            shrunk: Condvar::new(),
            load: AtomicUsize::new(0),
            is_busy: false.into(),
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(super) fn load(&self) -> usize {
        self.load.load(SeqCst)
    }

    #[inline]
    pub(super) fn is_busy(&self) -> bool {
        self.is_busy.load(Relaxed)
    }

    /// The number that the next host to be found will have.
    pub(super) fn horizon(&self) -> u64 {
        self.lock().next_number
    }

    /// Hosts that died because of an earlier one have its number as `cause`, and go first.
    pub(super) fn add(&self, dead: impl Iterator<Item = (Remains<T>, Option<Position>)>, cause: Option<u64>) {
        let mut state = self.lock();
        if state.is_idle() {
            state.restart_stall();
        }
        for (remains, position) in dead {
            match cause {
                Some(number) => state.waiting.push_front(Found { remains, position, number }),
                None => {
                    let number = state.next_number;
                    state.next_number += 1;
                    state.waiting.push_back(Found { remains, position, number });
                }
            }
        }
        self.is_busy.store(true, Relaxed);
        self.load.store(state.load(), SeqCst);
    }

    pub(super) fn count_new_hosts(&self) {
        let mut state = self.lock();
        state.count_new_hosts();
        self.load.store(state.load(), SeqCst);
    }

    /// Sleeps until the backlog is short or a job ends, but no longer than `timeout`.
    pub(super) fn wait<'b>(
        &self,
        mut state: MutexGuard<'b, State<T>>,
        timeout: Duration,
    ) -> MutexGuard<'b, State<T>> {
        state.sleepers += 1;
        let (mut state, _) = self.shrunk.wait_timeout(state, timeout).unwrap_or_else(PoisonError::into_inner);
        state.sleepers = state.sleepers.saturating_sub(1);
        state
    }

    pub(super) fn tidy(&self) {
        self.lock().waiting.shrink_to(2 * LIMIT);
    }

    pub(super) fn publish(&self, state: &mut State<T>) {
        state.debt = if state.is_unravelling() { state.debt.saturating_sub(1) } else { 0 };
        self.is_busy.store(state.is_busy(), Relaxed);
        self.load.store(state.load(), Relaxed);
        if state.sleepers > 0 && state.load() <= LIMIT / 2 {
            state.sleepers = 0;
            self.shrunk.notify_all();
        }
    }
}

/// One thread's run through the backlog.
pub(super) struct Job<'b, T> {
    backlog: &'b Backlog<T>,
    /// The number of the host that it took last.
    pub(super) number: Option<u64>,
    pub(super) links_followed: usize,
}

impl<'b, T> Job<'b, T> {
    pub(super) fn new(backlog: &'b Backlog<T>) -> Self {
        Self { backlog, number: None, links_followed: 0 }
    }

    /// The next host that was found before `horizon`. `links` died with the last one.
    pub(super) fn next(&mut self, horizon: u64, links: impl Iterator<Item = Remains<T>>) -> Option<Found<T>> {
        let mut state = self.backlog.lock();
        for remains in links {
            self.links_followed += 1;
            state.waiting.push_front(Found { remains, position: None, number: self.number.unwrap_or(0) });
        }
        state.waiting.front().filter(|found| found.number < horizon)?;
        let found = state.waiting.pop_front()?;
        state.abandon_own_job();
        let is_unravelling = self.links_followed >= LONG_CHAIN;
        state.running.push(Running {
            thread: this_thread(),
            number: *self.number.insert(found.number),
            is_unravelling,
            is_stuck: false,
        });
        state.restart_stall();
        self.backlog.publish(&mut state);
        Some(found)
    }
}

impl<T> Drop for Job<'_, T> {
    fn drop(&mut self) {
        if self.number.is_some() {
            let mut state = self.backlog.lock();
            state.abandon_own_job();
            state.restart_stall();
            self.backlog.publish(&mut state);
        }
    }
}
