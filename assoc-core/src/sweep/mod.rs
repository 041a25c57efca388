//! Finding dead hosts and releasing them. There is one sweep, whoever drives it: a new host, the
//! library's thread, or `collect`.
//!
//! Whoever finds a dead host frees it on the spot if that runs no user code. Any other goes to the
//! backlog. Both happen under its queue's lock, so a dead host is always in one place or the other.

#![cfg_attr(
    any(not(unix), miri),
    allow(dead_code, unused_imports, reason = "there is no fork, and perhaps no exit")
)]

mod backlog;
mod global;
mod process;
mod queue;
mod reaper;
mod search;
mod thread;
mod turn;

use std::sync::atomic::AtomicBool;

use crossbeam_utils::CachePadded;
pub use global::{collect, sweep_inline};
pub(crate) use global::{finish_thread, watch_arc, watch_rc};
pub(crate) use process::{after_fork, at_exit, before_fork};
pub use thread::Sweeper;

use crate::hint::out_of_line;
use crate::panics::FirstPanic;
use crate::policy::Threading;
use crate::raw::{self, Keep, Newcomer, Table};
use crate::sync::Exclusive;
use backlog::Backlog;
use queue::Queue;
use reaper::Reaper;
use search::Search;
use turn::{Driver, is_inside_any};

/// The queue that keeps the order of first writes across all threads. The others have only plain values.
const ORDERED: usize = 0;
/// How many rounds `collect` makes while other threads keep hosts dying.
const BUSY_ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Arcs = 1,
    Rcs = 2,
    Scope = 4,
}

type LockedQueue<T> = CachePadded<<T as Threading>::Lock<Queue<T>>>;

pub(crate) struct Sweep<T: Threading> {
    kind: Kind,
    queues: Box<[LockedQueue<T>]>,
    backlog: Backlog<T>,
    is_forking: AtomicBool,
}

impl<T: Threading> Sweep<T> {
    pub(crate) fn new(kind: Kind) -> Self {
        let queues = if kind == Kind::Arcs { 1 + raw::SHARDS } else { 1 };
        let queues = (0..queues)
            .map(|number| CachePadded::new(Exclusive::new(Queue::new(number == ORDERED))))
            .collect();
        Self { kind, queues, backlog: Backlog::new(), is_forking: AtomicBool::new(false) }
    }

    fn sum<N: std::iter::Sum>(&self, of: impl Fn(&Queue<T>) -> N) -> N {
        self.queues.iter().map(|queue| of(&queue.lock())).sum()
    }

    /// Takes on a new host, for whom the caller also runs the destructors of a few dead ones.
    #[inline(always)]
    pub(crate) fn watch_inline<K: Keep>(
        &self,
        table: &Table<T, K>,
        host: Newcomer<T>,
        panic: &mut FirstPanic,
    ) {
        self.push(table, Driver::Writer, ORDERED, host);
        if self.backlog.load() > 0 {
            out_of_line(move || self.turn(table, Driver::Writer, panic).work(Search::default()));
        }
    }

    /// Adds a host to a queue. Says whether the checks that it paid for added any to the backlog.
    #[inline(always)]
    fn push<K: Keep>(&self, table: &Table<T, K>, driver: Driver, queue: usize, host: Newcomer<T>) -> bool {
        let (mut locked, is_large) = (self.queues[queue].lock(), host.tether.is_large());
        let checked = &mut *locked;
        let has_added = checked.has_checks(is_large)
            && out_of_line(move || {
                let mut reaper = Reaper::new(table, driver, queue);
                checked.run_checks(is_large, &mut reaper);
                reaper.finish(&self.backlog, None)
            });
        locked.push(host);
        has_added
    }

    /// Releases every host that is dead, and those that die because of them. Returns how many this
    /// thread released. If there is a `delegate`, it is asked to have another thread run the destructors.
    pub(crate) fn collect<K: Keep>(
        &self,
        table: &Table<T, K>,
        delegate: Option<fn()>,
        panic: &mut FirstPanic,
    ) -> usize {
        if is_inside_any() {
            return 0;
        }
        let mut turn =
            self.turn(table, if delegate.is_some() { Driver::Finder } else { Driver::Collect }, panic);
        let clock = self.sum(|queue| queue.clock);
        self.seal();
        // A round that finds no death, after all earlier ones have had their effect, is the last.
        for round in 1.. {
            let deaths = self.sum(|queue| queue.deaths);
            let is_finished = turn.finish_backlog(delegate);
            if !is_finished || (round > BUSY_ROUNDS && self.is_busy(clock)) {
                break;
            }
            turn.scan();
            if self.sum(|queue| queue.deaths) == deaths {
                break;
            }
        }
        table.flush();
        self.tidy(table);
        turn.released
    }

    fn seal(&self) {
        self.queues.iter().for_each(|queue| queue.lock().seal());
    }

    /// Whether hosts have been made since `clock`, or die while no sweep releases any.
    fn is_busy(&self, clock: u64) -> bool {
        let look = || (self.sum(|queue| queue.deaths), self.sum(Queue::count_dead));
        let differs =
            |(deaths, dead): (u64, usize)| (0..2).map(|_| look()).any(|now| now.0 == deaths && now.1 != dead);
        self.sum(|queue| queue.clock) != clock || differs(look())
    }

    fn tidy<K: Keep>(&self, table: &Table<T, K>) {
        self.queues.iter().for_each(|queue| queue.lock().tidy());
        self.backlog.tidy();
        table.tidy();
    }
}
