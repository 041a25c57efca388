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
mod search;
mod thread;

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crossbeam_utils::CachePadded;
pub use global::{collect, sweep_inline};
pub(crate) use global::{finish_thread, watch_arc, watch_rc};
pub(crate) use process::{after_fork, at_exit, before_fork};
pub use thread::Sweeper;

use crate::hint::out_of_line;
use crate::panics::FirstPanic;
use crate::policy::Threading;
use crate::raw::{self, Dead, Keep, Kept, Newcomer, Remains, Table, Tether};
use crate::sync::{Exclusive, per_thread};
use backlog::{Backlog, Job};
use queue::{Position, Queue, Reap, SEGMENT};
use search::Search;

/// The queue that keeps the order of first writes across all threads. The others have only plain values.
const ORDERED: usize = 0;
/// The most links that one writer follows by searching, before it leaves the rest to the next.
const WRITERS_LINKS: usize = 256;
/// After a scan, a search may check this many segments for each that there is, and some more.
const DEEP_SEARCH: (usize, usize) = (8, 1 << 16);
/// How many rounds `collect` makes while other threads keep hosts dying.
const BUSY_ROUNDS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Arcs = 1,
    Rcs = 2,
    Scope = 4,
}

per_thread! {
    /// The kinds of sweep whose destructors this thread is running. None starts inside another of its kind.
    static INSIDE: Cell<u8> = Cell::new(0);
}

fn is_inside_any() -> bool {
    INSIDE.with(Cell::get) != 0
}

struct Inside(u8);

impl Inside {
    fn enter(kind: Kind) -> Option<Self> {
        let outer = INSIDE.with(|inside| inside.replace(inside.get() | kind as u8));
        (outer & kind as u8 == 0).then(|| Self(outer))
    }
}

impl Drop for Inside {
    fn drop(&mut self) {
        INSIDE.with(|inside| inside.set(self.0));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Driver {
    Writer,
    /// It takes on whatever comes while it works, and stops for a fork.
    Thread,
    Collect,
    /// It only finds the dead, and runs no destructor.
    Finder,
}

type LockedQueue<T> = CachePadded<<T as Threading>::Lock<Queue<T>>>;

pub(crate) struct Sweep<T: Threading> {
    kind: Kind,
    queues: Box<[LockedQueue<T>]>,
    backlog: Backlog<T>,
    is_forking: AtomicBool,
}

/// Disposes of the dead that are found in one queue, under its lock.
struct Reaper<'t, T, K> {
    table: &'t Table<T, K>,
    is_handed_over: bool,
    is_ordered: bool,
    kept: Kept<'t>,
    released: usize,
    others: Vec<(Remains<T>, Option<Position>)>,
}

impl<'t, T: Threading, K: Keep> Reaper<'t, T, K> {
    fn new(table: &'t Table<T, K>, driver: Driver, queue: usize) -> Self {
        let (is_handed_over, is_ordered) = (driver == Driver::Finder, queue == ORDERED);
        Self { table, is_handed_over, is_ordered, kept: Kept::default(), released: 0, others: Vec::new() }
    }

    /// Says whether any went to the backlog.
    fn finish(self, backlog: &Backlog<T>, cause: Option<u64>) -> bool {
        drop(self.kept);
        let has_others = !self.others.is_empty();
        if has_others {
            backlog.add(self.others.into_iter(), cause);
        }
        has_others
    }
}

impl<T: Threading, K: Keep> Reap<T> for Reaper<'_, T, K> {
    #[inline(always)]
    fn reap(&mut self, dead: Dead<T>, position: Option<Position>) {
        match self.table.release_if_plain(dead, self.is_handed_over, &mut self.kept) {
            Ok(had_entry) => self.released += usize::from(had_entry),
            Err(remains) => self.others.push((remains, position.filter(|_| self.is_ordered))),
        }
    }
}

/// One driver's turn at a sweep.
struct Turn<'t, T: Threading, K> {
    sweep: &'t Sweep<T>,
    table: &'t Table<T, K>,
    driver: Driver,
    panic: &'t mut FirstPanic,
    released: usize,
    last_origin: Option<Position>,
}

impl<T: Threading> Sweep<T> {
    pub(crate) fn new(kind: Kind) -> Self {
        let queues = if kind == Kind::Arcs { 1 + raw::SHARDS } else { 1 };
        let queues = (0..queues)
            .map(|number| CachePadded::new(Exclusive::new(Queue::new(number == ORDERED))))
            .collect();
        Self { kind, queues, backlog: Backlog::new(), is_forking: AtomicBool::new(false) }
    }

    #[inline]
    fn turn<'t, K>(
        &'t self,
        table: &'t Table<T, K>,
        driver: Driver,
        panic: &'t mut FirstPanic,
    ) -> Turn<'t, T, K> {
        Turn { sweep: self, table, driver, panic, released: 0, last_origin: None }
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

impl<T: Threading, K: Keep> Turn<'_, T, K> {
    /// Lends a queue to `look`, and disposes of the dead that it finds. Says whether any went to the backlog.
    #[inline(always)]
    fn reap(
        &mut self,
        queue: usize,
        cause: Option<u64>,
        look: impl FnOnce(&mut Queue<T>, &mut Reaper<'_, T, K>),
    ) -> bool {
        let (mut locked, mut reaper) =
            (self.sweep.queues[queue].lock(), Reaper::new(self.table, self.driver, queue));
        look(&mut locked, &mut reaper);
        self.released += reaper.released;
        reaper.finish(&self.sweep.backlog, cause)
    }

    fn must_stop(&self) -> bool {
        self.driver == Driver::Thread && self.sweep.is_forking.load(Relaxed)
    }

    /// Releases what is in the backlog now, and the chains that hang from it.
    #[inline]
    fn work(&mut self, search: Search) {
        if self.driver != Driver::Finder && (self.sweep.backlog.load() > 0 || !search.is_over()) {
            if let Some(_inside) = Inside::enter(self.sweep.kind) {
                self.run_job(search);
            }
        }
    }

    fn run_job(&mut self, mut search: Search) {
        let backlog = &self.sweep.backlog;
        let (mut job, mut horizon, mut links) =
            (Job::new(backlog), backlog.horizon(), Vec::<Tether<T>>::new());
        while !self.must_stop() {
            if let Some(found) =
                job.next(horizon, links.drain(..).filter_map(|link| link.into_dead().ok().map(Remains::Host)))
            {
                self.released += usize::from(self.table.release(found.remains, &mut links, self.panic));
                found.position.into_iter().for_each(|position| search.note_death(position));
                continue;
            }
            if search.is_over() {
                break;
            }
            let is_tired = self.driver == Driver::Writer && job.links_followed >= WRITERS_LINKS;
            let has_found =
                self.reap(ORDERED, Some(job.number.unwrap_or(0)), |queue, reaper| match search.step(queue) {
                    Some(position) if is_tired => queue.check_again(position, 0),
                    Some(position) => _ = queue.check(position, reaper),
                    None => {}
                });
            if has_found {
                search.note_find();
                job.links_followed += 1;
                horizon = horizon.max(1);
            }
            if self.driver == Driver::Thread {
                horizon = backlog.horizon();
            }
        }
        self.last_origin = search.last_origin.or(self.last_origin);
    }

    /// Checks every sealed host once.
    fn scan(&mut self) {
        for number in 0..self.sweep.queues.len() {
            let (end, mut last) = (self.sweep.queues[number].lock().clock, Some(0));
            while let Some(position) = last.filter(|_| !self.must_stop()) {
                self.reap(number, None, |queue, reaper| {
                    last = queue.after(position).filter(|&next| next <= end);
                    last.map(|next| queue.check(next, reaper));
                });
                self.work(Search::default());
            }
        }
        if let Some(origin) = self.last_origin.take() {
            let segments = self.sweep.queues[ORDERED].lock().len() / SEGMENT;
            self.work(Search::deep(origin, DEEP_SEARCH.0 * segments + DEEP_SEARCH.1));
        }
    }

    /// Waits until all that is in the backlog now has gone. Returns false if that could never happen,
    /// because a destructor may be waiting for a cell that this thread holds.
    fn finish_backlog(&mut self, delegate: Option<fn()>) -> bool {
        let backlog = &self.sweep.backlog;
        let horizon = backlog.horizon();
        while backlog.lock().has_any_before(horizon) {
            if raw::is_awaited() {
                return false;
            }
            match delegate {
                Some(delegate) => delegate(),
                None => self.work(Search::default()),
            }
            let state = backlog.lock();
            if state.has_any_before(horizon) {
                drop(backlog.wait(state, Duration::from_millis(1)));
            }
        }
        true
    }
}
