//! Decides when each host is next checked: at intervals that grow with its age.
//!
//! Time is counted in steps of the sweep. Generation `n` gathers hosts for `4^n` steps, lets them
//! rest as long again, and then checks them in a round: oldest first and, if that released any,
//! newest first. So a chain of hosts made in either order goes in one round. A round that seems to
//! be unravelling chains in other orders is repeated. Then the survivors move up.

use std::mem;

use super::Record;
use super::reaper::{BATCH, Reaper};

/// How many new hosts pay for one step.
pub(super) const STEP: usize = 16;
/// The most checks that one generation makes in one step.
pub(super) const MAX_CHECKS: usize = 4096;
/// What releasing one host earns, in checks. Repeated rounds pay for themselves at this rate.
const CHECKS_PER_RELEASE: usize = 256;
/// The last one keeps its survivors. It waits for 17 billion new hosts.
const GENERATIONS: usize = 16;

/// Hosts, oldest first. Every one is `Some` until it is released.
pub(super) type Cohort = Vec<Option<Record>>;

struct Generation {
    arriving: Cohort,
    resting: Cohort,
    /// The step at which the resting hosts are checked.
    due: u64,
    round: Round,
}

#[derive(PartialEq)]
enum Phase {
    Forwards,
    Backwards,
    /// The survivors move up a few at a time, so that no one step copies a large cohort.
    Leaving,
}

struct Round {
    /// The survivors of this pass, then a gap of `None`s, then those that it has yet to check.
    hosts: Cohort,
    kept: usize,
    checked: usize,
    phase: Phase,
    released: usize,
    began: u64,
}

impl Round {
    const fn new(hosts: Cohort, began: u64) -> Self {
        Self { hosts, kept: 0, checked: 0, phase: Phase::Forwards, released: 0, began }
    }

    /// Checks up to `limit` hosts. Returns how many it checked, and how many it released.
    #[inline]
    fn check<const SHARDS: usize>(
        &mut self,
        limit: usize,
        reaper: &mut Reaper<'_, SHARDS>,
    ) -> (usize, usize) {
        let end = self.hosts.len().min(self.checked + limit.min(BATCH));
        let (start, before) = (mem::replace(&mut self.checked, end), reaper.released);
        reaper.sieve(&mut self.hosts[start..end], |_| {});
        for position in start..end {
            if let Some(survivor) = self.hosts[position].take() {
                self.hosts[self.kept] = Some(survivor);
                self.kept += 1;
            }
        }
        self.released += reaper.released - before;
        (end - start, reaper.released - before)
    }

    fn end_pass(&mut self, now: u64) {
        self.hosts.truncate(self.kept);
        (self.kept, self.checked) = (0, 0);
        if self.released > 0 {
            self.hosts.reverse();
        }
        self.phase = match self.phase {
            Phase::Forwards if self.released > 0 => Phase::Backwards,
            Phase::Backwards if self.is_unravelling(now) => {
                (self.released, self.began) = (0, now);
                Phase::Forwards
            }
            _ => Phase::Leaving,
        };
    }

    /// Hosts that die of their own accord do so about as fast as new ones come, and no faster.
    fn is_unravelling(&self, now: u64) -> bool {
        let newcomers = now.saturating_sub(self.began) * STEP as u64;
        self.released as u64 > 2 * newcomers && self.released * CHECKS_PER_RELEASE >= 2 * self.hosts.len()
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
            Generation { arriving: Vec::new(), resting: Vec::new(), due: 0, round: Round::new(Vec::new(), 0) }
        }; GENERATIONS];
        Self { by_age, used: 1 }
    }

    /// Does one step's work: about `checks` in each generation that is due. `take_newborn` swaps an
    /// empty cohort for the hosts that are new since it was last called.
    pub(super) fn step<const SHARDS: usize>(
        &mut self,
        now: u64,
        checks: usize,
        mut take_newborn: impl FnMut(&mut Cohort),
        reaper: &mut Reaper<'_, SHARDS>,
    ) {
        for age in 0..self.used {
            let generation = &mut self.by_age[age];
            if now >= generation.due && generation.round.hosts.is_empty() {
                if age == 0 {
                    take_newborn(&mut generation.arriving);
                }
                // The three buffers rotate, so that small cohorts allocate nothing.
                let mut spare = mem::take(&mut generation.round.hosts);
                spare.shrink_to(2 * STEP);
                let arrived = mem::replace(&mut generation.arriving, spare);
                generation.round = Round::new(mem::replace(&mut generation.resting, arrived), now);
                generation.due = now + (1 << (2 * age));
            }
            let round = &mut generation.round;
            let (mut spent, mut allowed) = (0, checks);
            while spent < allowed && round.phase != Phase::Leaving && !round.hosts.is_empty() {
                let (checked, released) = round.check(allowed - spent, reaper);
                spent += checked;
                allowed = (allowed + released * CHECKS_PER_RELEASE).min(MAX_CHECKS);
                if round.checked == round.hosts.len() {
                    round.end_pass(now);
                }
            }
            if round.phase == Phase::Leaving && !round.hosts.is_empty() {
                self.promote(age);
            }
        }
    }

    fn promote(&mut self, age: usize) {
        let mut round = mem::replace(&mut self.by_age[age].round, Round::new(Vec::new(), 0));
        let end = round.hosts.len().min(round.checked + MAX_CHECKS);
        self.arrivals(age + 1).extend(round.hosts[round.checked..end].iter_mut().map(Option::take));
        round.checked = end;
        if end == round.hosts.len() {
            round.hosts.clear();
        }
        self.by_age[age].round = round;
    }

    /// Where hosts of this age arrive. The youngest generation takes its own from the inbox instead.
    pub(super) fn arrivals(&mut self, age: usize) -> &mut Cohort {
        let age = age.clamp(1, GENERATIONS - 1);
        self.used = self.used.max(age + 1);
        &mut self.by_age[age].arriving
    }

    /// Takes out every host with its age, roughly oldest first, and frees the buffers.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = (usize, Record)> {
        self.by_age[..self.used].iter_mut().enumerate().rev().flat_map(|(age, generation)| {
            let round = mem::replace(&mut generation.round, Round::new(Vec::new(), 0));
            let cohorts =
                [round.hosts, mem::take(&mut generation.resting), mem::take(&mut generation.arriving)];
            cohorts.into_iter().flatten().flatten().map(move |record| (age, record))
        })
    }
}
