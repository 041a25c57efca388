//! Hosts that wait to be checked, and the turn to check them.

use std::mem;

use parking_lot::Mutex;
use spin::mutex::SpinMutex;
use spin::relax::Yield;

use super::Record;
use super::generations::{Cohort, Generations, STEP};
use super::reaper::Reaper;

/// The checks in one step: twice what a generation needs for a step's worth of hosts in two passes.
pub(super) const CHECKS: usize = 4 * STEP;

pub(super) struct Queue {
    /// Held for one push or one swap, and rarely by two threads, so it need not be able to sleep.
    newborn: SpinMutex<Cohort, Yield>,
    /// Whoever holds this has the turn to sweep. Only `collect` ever waits for it.
    pub(super) generations: Mutex<Generations>,
}

impl Queue {
    pub(super) const fn new() -> Self {
        Self { newborn: SpinMutex::new(Vec::new()), generations: Mutex::new(Generations::new()) }
    }

    /// Returns whether a step is owed.
    #[inline]
    pub(super) fn push(&self, record: Record) -> bool {
        let mut newborn = self.newborn.lock();
        newborn.push(Some(record));
        newborn.len() >= STEP
    }

    /// Does nothing if another thread has the turn.
    pub(super) fn step<const SHARDS: usize>(&self, now: u64, checks: usize, reaper: &mut Reaper<'_, SHARDS>) {
        if let Some(mut generations) = self.generations.try_lock() {
            generations.step(now, checks, |empty| mem::swap(empty, &mut self.newborn.lock()), reaper);
        }
    }

    /// Takes out every host with its age, roughly oldest first. `generations` are this queue's.
    pub(super) fn drain(&self, generations: &mut Generations) -> impl Iterator<Item = (usize, Record)> {
        let newborn = mem::take(&mut *self.newborn.lock());
        generations.drain().chain(newborn.into_iter().flatten().map(|record| (0, record)))
    }
}
