//! Where a queue's dead go: straight to release, or to the backlog.

use super::backlog::Backlog;
use super::queue::{Position, Reap};
use super::{Driver, ORDERED};
use crate::policy::Threading;
use crate::raw::{Dead, Keep, Kept, Remains, Table};

/// Disposes of the dead that are found in one queue, under its lock.
pub(super) struct Reaper<'t, T, K> {
    table: &'t Table<T, K>,
    is_handed_over: bool,
    is_ordered: bool,
    kept: Kept<'t>,
    pub(super) released: usize,
    others: Vec<(Remains<T>, Option<Position>)>,
}

impl<'t, T: Threading, K: Keep> Reaper<'t, T, K> {
    pub(super) fn new(table: &'t Table<T, K>, driver: Driver, queue: usize) -> Self {
        let (is_handed_over, is_ordered) = (driver == Driver::Finder, queue == ORDERED);
        Self { table, is_handed_over, is_ordered, kept: Kept::default(), released: 0, others: Vec::new() }
    }

    /// Says whether any went to the backlog.
    pub(super) fn finish(self, backlog: &Backlog<T>, cause: Option<u64>) -> bool {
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
