//! Releasing every dead host at once.
//!
//! Dropping a dead host's values may kill more hosts, so passes repeat, in alternate directions,
//! until one finds nothing. Two take a chain that was made in order. From the third, `retain`
//! properties are followed directly, which takes their chains in any order.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::queue::Queue;
use super::reaper::{BATCH, Reaper};
use super::{Record, Table};
use crate::release::Fault;

/// Beyond this many checks for each host, and [`SPARE_CHECKS`], passes go on only while no other
/// thread is dropping hosts: that could keep every pass busy for as long as there are any.
const CHECKS_PER_HOST: usize = 8;
const SPARE_CHECKS: usize = 1 << 22;

/// What to do about a queue that another thread is sweeping.
#[derive(Clone, Copy)]
pub(crate) enum Busy {
    Wait,
    Skip,
}

impl<const SHARDS: usize, const STRIPES: usize> Table<SHARDS, STRIPES> {
    /// Collects all stripes.
    pub(crate) fn collect(&self, fault: &mut Fault) -> usize {
        self.collect_queues(self.stripes(), Busy::Wait, fault)
    }

    pub(super) fn stripes(&self) -> impl Iterator<Item = &Queue> {
        self.stripes.iter().map(|stripe| &**stripe)
    }

    /// Shared queues must come in the same order in every call.
    pub(super) fn collect_queues<'q>(
        &self,
        queues: impl Iterator<Item = &'q Queue>,
        busy: Busy,
        fault: &mut Fault,
    ) -> usize {
        let Some(mut reaper) = Reaper::start(&self.map, fault) else { return 0 };
        let mut turns: Vec<_> = queues
            .filter_map(|queue| match busy {
                Busy::Wait => Some((queue, queue.generations.lock())),
                Busy::Skip => Some((queue, queue.generations.try_lock()?)),
            })
            .collect();

        let mut hosts = Hosts::default();
        for (number, (queue, generations)) in turns.iter_mut().enumerate() {
            for (age, record) in queue.drain(generations) {
                hosts.records.push(Some(record));
                hosts.homes.push(Home { queue: number as u8, age: age as u8 });
            }
        }
        hosts.release_dead(&mut reaper);

        for (record, home) in hosts.records.into_iter().zip(hosts.homes) {
            turns[usize::from(home.queue)].1.arrivals(home.age.into()).push(record);
        }
        drop(turns);
        if reaper.released > 0 {
            self.map.shrink();
        }
        reaper.released
    }
}

/// Where a survivor goes back to.
struct Home {
    queue: u8,
    age: u8,
}

#[derive(Default)]
struct Hosts {
    records: Vec<Option<Record>>,
    homes: Vec<Home>,
}

impl Hosts {
    /// Leaves the survivors in their order.
    fn release_dead<const SHARDS: usize>(&mut self, reaper: &mut Reaper<'_, SHARDS>) {
        let mut budget = self.records.len().saturating_mul(CHECKS_PER_HOST).saturating_add(SPARE_CHECKS);
        for pass in 1.. {
            let before = reaper.released;
            let mut owned = Vec::new();
            for batch in self.records.chunks_mut(BATCH) {
                reaper.sieve(batch, |dead| {
                    if pass > 2 {
                        note_owned_hosts(dead, &mut owned);
                    }
                });
            }
            self.follow(owned, reaper);
            budget = budget.saturating_sub(self.records.len());
            self.compact();
            let is_last = reaper.released == before || (budget == 0 && self.others_are_dropping());
            if !is_last || pass % 2 == 0 {
                self.records.reverse();
                self.homes.reverse();
            }
            if is_last {
                return;
            }
        }
    }

    fn follow<const SHARDS: usize>(&mut self, mut owned: Vec<usize>, reaper: &mut Reaper<'_, SHARDS>) {
        if owned.is_empty() {
            return;
        }
        let records = self.records.iter().enumerate();
        let positions: HashMap<usize, usize, FixedState> =
            records.filter_map(|(position, record)| Some(((*record)?.number(), position))).collect();
        while let Some(number) = owned.pop() {
            if let Some(&position) = positions.get(&number) {
                reaper
                    .sieve(&mut self.records[position..=position], |dead| note_owned_hosts(dead, &mut owned));
            }
        }
    }

    fn compact(&mut self) {
        let mut records = self.records.iter();
        self.homes.retain(|_| records.next().is_some_and(Option::is_some));
        self.records.retain(Option::is_some);
    }

    /// Whether hosts die while this thread releases nothing, for about as long as a pass takes.
    fn others_are_dropping(&self) -> bool {
        let dead = || self.records.iter().flatten().filter(|record| record.is_dead()).count();
        let before = dead();
        (0..2).any(|_| dead() != before)
    }
}

fn note_owned_hosts(dead: Record, owned: &mut Vec<usize>) {
    let mut blocks = Vec::new();
    dead.list(&mut blocks);
    for block in blocks {
        // SAFETY: the fields are the block's own, and the reaper may touch a dead host's values.
        owned.extend(
            block.kind().fields.iter().filter_map(|field| unsafe { (field.owned_host)(block.cells()) }),
        );
    }
}
