//! Releases the records of dead hosts. Both the sweep and `collect` go through here.

use std::cell::Cell;

use super::{Map, Record, barrier};
use crate::associations::Heap;
use crate::release::{Fault, release_fully};
use crate::sync::per_thread;

/// The most records that are sieved at once, and so can share one barrier.
pub(super) const BATCH: usize = 64;

per_thread! {
    static IS_SWEEPING: Cell<bool> = Cell::new(false);
}

/// At most one exists on each thread, so a destructor never starts a sweep inside another.
pub(super) struct Reaper<'m, const SHARDS: usize> {
    map: &'m Map<SHARDS>,
    fault: &'m mut Fault,
    pub(super) released: usize,
}

impl<'m, const SHARDS: usize> Reaper<'m, SHARDS> {
    pub(super) fn start(map: &'m Map<SHARDS>, fault: &'m mut Fault) -> Option<Self> {
        (!IS_SWEEPING.with(|flag| flag.replace(true))).then(|| Self { map, fault, released: 0 })
    }

    /// Releases the dead among at most [`BATCH`] records, in order, and leaves `None` in their
    /// place. That includes any that die because an earlier one's values were dropped.
    ///
    /// The records are this thread's to sweep: out of their queue, whose turn it holds.
    #[inline]
    pub(super) fn sieve(&mut self, batch: &mut [Option<Record>], mut last_look: impl FnMut(Record)) {
        let mut dead = 0_u64;
        for (position, record) in batch.iter().enumerate() {
            dead |= u64::from(record.is_some_and(Record::is_dead)) << position;
        }
        if dead == 0 {
            return;
        }
        let was_dead = |position: usize| dead >> position & 1 != 0;
        self.unlink(
            (0..batch.len()).filter(|&position| was_dead(position)).filter_map(|position| batch[position]),
        );
        for (position, place) in batch.iter_mut().enumerate().skip(dead.trailing_zeros() as usize) {
            let Some(record) = *place else { continue };
            if !was_dead(position) {
                if !record.is_dead() {
                    continue;
                }
                self.unlink(std::iter::once(record));
            }
            last_look(record);
            *place = None;
            self.released += 1;
            let mut fault = Fault::default();
            self.fault.catch(move || {
                // SAFETY: the record is unlinked, the barrier has passed, and it is this thread's to sweep.
                release_fully(|| unsafe { record.destroy(&Heap, &mut fault) });
            });
        }
    }

    /// For records that have been seen to be dead.
    #[inline]
    fn unlink(&self, dead: impl Iterator<Item = Record>) {
        // SAFETY: queued records are filed, and their hosts are dead.
        unsafe { self.map.unlink(dead) };
        barrier::before_release();
    }
}

impl<const SHARDS: usize> Drop for Reaper<'_, SHARDS> {
    fn drop(&mut self) {
        IS_SWEEPING.with(|flag| flag.set(false));
    }
}
