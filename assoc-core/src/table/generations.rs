//! Decides when each host is next checked: at intervals that grow with its age.
//!
//! Time is counted in steps of the sweep. Generation `n` gathers hosts for `4^n` steps, lets them
//! rest as long again, and then checks them in a round of two passes, newest first and oldest
//! first. So a chain of hosts made in either order goes in one round. A round that released a fair
//! share is repeated, which takes chains in other orders; then the survivors move up.

use std::mem;

use super::Record;
use super::list::Stack;
use super::reaper::{BATCH, Reaper};

/// The last one keeps its survivors. It waits for 17 billion new hosts.
pub(super) const GENERATIONS: usize = 16;
/// What releasing one host earns, in checks. Repeated rounds pay for themselves at this rate.
const CHECKS_PER_RELEASE: usize = 256;
/// The most checks that one generation makes in one step.
pub(super) const MAX_CHECKS: usize = 4096;

struct Generation {
    arriving: Stack,
    resting: Stack,
    /// The step at which the resting hosts are checked.
    due: u64,
    round: Round,
}

struct Round {
    unchecked: Stack,
    survivors: Stack,
    first_survivor: Option<Record>,
    survivor_count: usize,
    is_second_pass: bool,
    released: usize,
}

impl Round {
    const OVER: Self = Self {
        unchecked: Stack::EMPTY,
        survivors: Stack::EMPTY,
        first_survivor: None,
        survivor_count: 0,
        is_second_pass: false,
        released: 0,
    };

    /// Checks up to `limit` hosts. Returns how many it checked, and how many it released.
    #[inline]
    fn check<const SHARDS: usize>(
        &mut self,
        limit: usize,
        reaper: &mut Reaper<'_, SHARDS>,
    ) -> (usize, usize) {
        let mut batch = [None; BATCH];
        let len = batch
            .iter_mut()
            .take(limit)
            .zip(&mut self.unchecked)
            .map(|(place, record)| *place = Some(record))
            .count();
        let before = reaper.released;
        reaper.sieve(&mut batch[..len], |_| {});
        for &record in batch[..len].iter().flatten() {
            self.survivors.push(record);
            self.first_survivor.get_or_insert(record);
            self.survivor_count += 1;
        }
        self.released += reaper.released - before;
        (len, reaper.released - before)
    }

    /// Starts the next pass, or ends the round and returns its survivors with the lowest of them.
    fn end_pass(&mut self) -> Option<(Stack, Record)> {
        let pass = mem::replace(self, Self::OVER);
        let bottom = pass.first_survivor?;
        if !pass.is_second_pass {
            *self = Self {
                unchecked: pass.survivors,
                is_second_pass: true,
                released: pass.released,
                ..Self::OVER
            };
        } else if pass.released * CHECKS_PER_RELEASE >= pass.survivor_count * 2 {
            self.unchecked = pass.survivors;
        } else {
            return Some((pass.survivors, bottom));
        }
        None
    }
}

pub(super) struct Generations {
    by_age: [Generation; GENERATIONS],
    /// Those above have never had a host.
    used: usize,
}

impl Generations {
    pub(super) const fn new() -> Self {
        let by_age = [const {
            Generation { arriving: Stack::EMPTY, resting: Stack::EMPTY, due: 0, round: Round::OVER }
        }; GENERATIONS];
        Self { by_age, used: 1 }
    }

    /// Does one step's work: about `checks` in each generation that is due.
    pub(super) fn step<const SHARDS: usize>(
        &mut self,
        now: u64,
        checks: usize,
        mut newborn: impl FnMut() -> Stack,
        reaper: &mut Reaper<'_, SHARDS>,
    ) {
        for age in 0..self.used {
            let generation = &mut self.by_age[age];
            let is_due = now >= generation.due;
            if is_due && generation.round.unchecked.is_empty() {
                let arrived = if age == 0 { newborn() } else { mem::take(&mut generation.arriving) };
                generation.round.unchecked = mem::replace(&mut generation.resting, arrived);
                generation.due = now + (1 << (2 * age));
            }
            let (mut spent, mut allowed) = (0, checks);
            while spent < allowed && !self.by_age[age].round.unchecked.is_empty() {
                let round = &mut self.by_age[age].round;
                let (checked, released) = round.check(allowed - spent, reaper);
                spent += checked;
                allowed = (allowed + released * CHECKS_PER_RELEASE).min(MAX_CHECKS);
                if let Some((survivors, bottom)) =
                    round.unchecked.is_empty().then(|| round.end_pass()).flatten()
                {
                    self.arrivals(age + 1).push_all(survivors, bottom);
                }
            }
        }
    }

    /// Where hosts of this age arrive. The youngest generation takes its own from the inbox instead.
    pub(super) fn arrivals(&mut self, age: usize) -> &mut Stack {
        let age = age.clamp(1, GENERATIONS - 1);
        self.used = self.used.max(age + 1);
        &mut self.by_age[age].arriving
    }

    /// Takes out every host with its age, roughly newest first.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = (usize, Record)> {
        self.by_age[..self.used].iter_mut().enumerate().flat_map(|(age, generation)| {
            let round = mem::replace(&mut generation.round, Round::OVER);
            let stacks = [
                mem::take(&mut generation.arriving),
                mem::take(&mut generation.resting),
                round.survivors,
                round.unchecked,
            ];
            stacks.into_iter().flatten().map(move |record| (age, record))
        })
    }
}
