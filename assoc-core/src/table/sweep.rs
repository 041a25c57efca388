//! A map whose hosts may die at any time, and the incremental sweep that notices.
//!
//! Each thread queues its new hosts on one of several stripes. After every few of them it takes
//! one step on that stripe and one on another, in rotation, so idle threads' hosts are swept too.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crossbeam_utils::CachePadded;

use super::generations::MAX_CHECKS;
use super::queue::{CHECKS, Queue};
use super::reaper::Reaper;
use super::{Map, Record};
use crate::associations::Heap;
use crate::release::Fault;
use crate::sync::{array_of, const_fn, per_thread};

/// How many threads have been given a stripe.
static THREADS: AtomicUsize = AtomicUsize::new(0);

per_thread! {
    static THREAD: Cell<Option<usize>> = Cell::new(None);
}

#[inline]
fn thread_number() -> usize {
    THREAD.with(|number| {
        number.get().unwrap_or_else(|| {
            let new = THREADS.fetch_add(1, Relaxed);
            number.set(Some(new));
            new
        })
    })
}

/// Owns its records, whose tethers and values any thread that can reach the table may drop.
#[repr(C)]
pub(crate) struct Table<const SHARDS: usize, const STRIPES: usize> {
    pub(crate) map: Map<SHARDS>,
    pub(super) stripes: [CachePadded<Queue>; STRIPES],
    /// Steps so far, on all stripes.
    clock: CachePadded<AtomicU64>,
}

impl<const SHARDS: usize, const STRIPES: usize> Table<SHARDS, STRIPES> {
    const_fn! {
        pub(crate) fn new() -> Self {
            let stripes = array_of![CachePadded::new(Queue::new()); STRIPES];
            Self { map: Map::new(), stripes, clock: CachePadded::new(AtomicU64::new(0)) }
        }
    }

    #[inline]
    pub(super) fn own_stripe(&self) -> &Queue {
        &self.stripes[thread_number() % STRIPES]
    }

    /// Files a new record, and sweeps if it is time. Returns the record that the host ends up with.
    #[inline]
    pub(crate) fn adopt(&self, record: Record, fault: &mut Fault) -> Record {
        self.adopt_into(self.own_stripe(), record, fault, |_| {})
    }

    /// As `adopt`, with a choice of queue, and more to do in each step.
    #[inline]
    pub(super) fn adopt_into(
        &self,
        queue: &Queue,
        record: Record,
        fault: &mut Fault,
        also: fn(&mut Reaper<'_, SHARDS>),
    ) -> Record {
        if let Err(first) = self.map.insert(record) {
            return first;
        }
        if queue.push(record) {
            self.step(fault, also);
        }
        record
    }

    #[inline(never)]
    fn step(&self, fault: &mut Fault, also: fn(&mut Reaper<'_, SHARDS>)) {
        let Some(mut reaper) = Reaper::start(&self.map, fault) else { return };
        let now = self.clock.fetch_add(1, Relaxed);
        let own = self.own_stripe();
        own.step(now, CHECKS, &mut reaper);
        let stripes = THREADS.load(Relaxed).clamp(1, STRIPES);
        let other: &Queue = &self.stripes[now as usize % stripes];
        if !std::ptr::eq(own, other) {
            // Its turn comes once in `stripes` steps.
            other.step(now, (CHECKS * stripes).min(MAX_CHECKS), &mut reaper);
        }
        also(&mut reaper);
    }
}

impl<const SHARDS: usize, const STRIPES: usize> Drop for Table<SHARDS, STRIPES> {
    fn drop(&mut self) {
        let mut fault = Fault::default();
        for stripe in self.stripes() {
            for (_, record) in stripe.drain(&mut stripe.generations.lock()) {
                // SAFETY: nothing borrows the table, and its map will not look at its records again.
                unsafe { record.destroy(&Heap, &mut fault) };
            }
        }
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests;
