//! What one thread does when it drives a sweep: it scans the queues, and works through the backlog.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::backlog::Job;
use super::queue::{Position, Queue, SEGMENT};
use super::reaper::Reaper;
use super::search::Search;
use super::{Kind, ORDERED, Sweep};
use crate::panics::FirstPanic;
use crate::policy::Threading;
use crate::raw::{self, Keep, Remains, Table, Tether};
use crate::sync::{Exclusive, per_thread};

/// The most links that one writer follows by searching, before it leaves the rest to the next.
const WRITERS_LINKS: usize = 256;
/// After a scan, a search may check this many segments for each that there is, and some more.
const DEEP_SEARCH: (usize, usize) = (8, 1 << 16);

per_thread! {
    /// The kinds of sweep whose destructors this thread is running. None starts inside another of its kind.
    static INSIDE: Cell<u8> = Cell::new(0);
}

pub(super) fn is_inside_any() -> bool {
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
pub(super) enum Driver {
    Writer,
    /// It takes on whatever comes while it works, and stops for a fork.
    Thread,
    Collect,
    /// It only finds the dead, and runs no destructor.
    Finder,
}

/// One driver's turn at a sweep.
pub(super) struct Turn<'t, T: Threading, K> {
    sweep: &'t Sweep<T>,
    table: &'t Table<T, K>,
    driver: Driver,
    panic: &'t mut FirstPanic,
    pub(super) released: usize,
    last_origin: Option<Position>,
}

impl<T: Threading> Sweep<T> {
    #[inline]
    pub(super) fn turn<'t, K>(
        &'t self,
        table: &'t Table<T, K>,
        driver: Driver,
        panic: &'t mut FirstPanic,
    ) -> Turn<'t, T, K> {
        Turn { sweep: self, table, driver, panic, released: 0, last_origin: None }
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
    pub(super) fn work(&mut self, search: Search) {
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
    pub(super) fn scan(&mut self) {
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
    pub(super) fn finish_backlog(&mut self, delegate: Option<fn()>) -> bool {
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
