//! Hosts in the order of their first write, and when each is next checked: at intervals that grow
//! with its age. Time is counted in new hosts, so the work follows their number and not that of live ones.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::mem;

use crate::policy::Threading;
use crate::raw::{Burden, Dead, Newcomer, Tether};

/// Hosts that outlive this many others are checked together from then on.
pub(super) const SEGMENT: usize = 64;
/// Beside many live hosts, new ones are checked in batches of about this many.
const BATCH: usize = 32;
/// Hosts whose values own nothing can wait for a segment this large, if there are many times more.
const LIGHT_SEGMENT: usize = 1024;
/// A prime, so that a sample follows no pattern of the program's.
const SAMPLE_STEP: usize = 23;
/// Below this age, an eager queue checks more often: the dead may be holding file descriptors.
const EAGER_AGE: u64 = 4096;

/// A segment's place in the order: the time at which it was sealed.
pub(super) type Position = u64;

struct Segment<T> {
    hosts: Vec<Tether<T>>,
    due: u64,
    is_eager: bool,
    was_spared: bool,
}

impl<T: Threading> Segment<T> {
    /// A light segment is spared every other check, while a sample of it is alive.
    fn is_spared(&mut self) -> bool {
        self.was_spared = !self.was_spared
            && self.hosts.len() > 2 * SEGMENT
            && !self.hosts.iter().step_by(SAMPLE_STEP).any(Tether::is_dead);
        self.was_spared
    }
}

pub(super) struct Queue<T> {
    young: Vec<Tether<T>>,
    /// How many young hosts it takes for them to be checked.
    young_limit: usize,
    young_burden: Burden,
    segments: BTreeMap<Position, Segment<T>>,
    /// An entry whose segment has gone, or has another time, is skipped.
    schedule: BinaryHeap<Reverse<(u64, Position)>>,
    sealed_hosts: usize,
    may_be_eager: bool,
    pub(super) clock: u64,
    /// How many hosts have been found dead in segments.
    pub(super) deaths: u64,
}

/// Takes the dead that a queue finds.
pub(super) trait Reap<T> {
    fn reap(&mut self, dead: Dead<T>, position: Option<Position>);
}

/// Passes on the dead, and leaves the others in their order. Says whether there were any.
fn sift<T: Threading>(
    hosts: &mut Vec<Tether<T>>,
    reaper: &mut impl Reap<T>,
    position: Option<Position>,
) -> bool {
    let has_dead = hosts.iter().any(Tether::is_dead);
    if has_dead {
        let survivor = |host: Tether<T>| host.into_dead().map(|dead| reaper.reap(dead, position)).err();
        *hosts = mem::take(hosts).into_iter().filter_map(survivor).collect();
    }
    has_dead
}

impl<T: Threading> Queue<T> {
    pub(super) fn new(may_be_eager: bool) -> Self {
        Self {
            young: Vec::new(),
            young_limit: 1,
            young_burden: Burden::Nothing,
            segments: BTreeMap::new(),
            schedule: BinaryHeap::new(),
            sealed_hosts: 0,
            may_be_eager,
            clock: 0,
            deaths: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.young.len() + self.sealed_hosts
    }

    /// Whether a new host must pay for a few checks of others before it is pushed.
    #[inline(always)]
    pub(super) fn has_checks(&self, is_large: bool) -> bool {
        self.must_check_young(is_large) || self.next_due().is_some()
    }

    #[inline(always)]
    fn must_check_young(&self, is_large: bool) -> bool {
        self.young.len() >= self.young_limit || is_large
    }

    #[inline(always)]
    fn next_due(&self) -> Option<(u64, Position)> {
        self.schedule.peek().map(|next| next.0).filter(|&(due, _)| due <= self.clock)
    }

    pub(super) fn run_checks(&mut self, is_large: bool, reaper: &mut impl Reap<T>) {
        if self.must_check_young(is_large) {
            self.check_young(reaper);
        }
        let Some((due, position)) = self.next_due() else { return };
        self.schedule.pop();
        if let Some(segment) = self.segments.get_mut(&position).filter(|segment| segment.due == due) {
            let age = self.clock - position + segment.hosts.len().max(SEGMENT) as u64 / 2;
            let after = if segment.is_eager && age < EAGER_AGE { age / 2 } else { 3 * age };
            if !segment.is_spared() {
                self.check(position, reaper);
            }
            self.check_again(position, after);
        }
    }

    fn check_young(&mut self, reaper: &mut impl Reap<T>) {
        let is_calm = !sift(&mut self.young, reaper, None) && self.young_burden == Burden::Nothing;
        if self.young.len() >= SEGMENT {
            self.seal();
        }
        let batch = if is_calm {
            (self.len() / 4 + 1).min(LIGHT_SEGMENT)
        } else {
            (self.len() / BATCH + 1).min(BATCH)
        };
        self.young_limit = self.young.len() * 5 / 4 + batch;
        self.young.reserve_exact(self.young_limit - self.young.len());
    }

    #[inline(always)]
    pub(super) fn push(&mut self, Newcomer { tether, burden }: Newcomer<T>) {
        if burden > self.young_burden {
            self.young_burden = burden;
            self.young_limit = self.young_limit.min(self.young.len() + BATCH);
        }
        self.young.push(tether);
        self.clock += 1;
    }

    /// Makes a segment of the young hosts.
    pub(super) fn seal(&mut self) {
        let mut hosts = mem::take(&mut self.young);
        let burden = mem::replace(&mut self.young_burden, Burden::Nothing);
        self.young_limit = 1;
        if !hosts.is_empty() {
            hosts.shrink_to_fit();
            let len = hosts.len();
            let is_eager = self.may_be_eager && burden > Burden::Nothing;
            self.sealed_hosts += len;
            self.segments.insert(self.clock, Segment { hosts, due: 0, is_eager, was_spared: false });
            self.check_again(self.clock, if is_eager { len / 2 } else { len } as u64);
        }
    }

    pub(super) fn check_again(&mut self, position: Position, after: u64) {
        if let Some(segment) = self.segments.get_mut(&position) {
            segment.due = self.clock + after;
            self.schedule.push(Reverse((segment.due, position)));
        }
    }

    pub(super) fn at_or_before(&self, position: Position) -> Option<Position> {
        self.segments.range(..=position).next_back().map(|(&position, _)| position)
    }

    pub(super) fn after(&self, position: Position) -> Option<Position> {
        self.segments.range(position + 1..).next().map(|(&position, _)| position)
    }

    /// Checks one segment, and says whether it had any dead.
    pub(super) fn check(&mut self, position: Position, reaper: &mut impl Reap<T>) -> bool {
        let mut older = self.segments.range_mut(..=position).rev();
        let Some((_, Segment { hosts, is_eager, .. })) =
            older.next().filter(|&(&found, _)| found == position)
        else {
            return false;
        };
        let before = hosts.len();
        sift(hosts, reaper, Some(position));
        let deaths = before - hosts.len();
        self.sealed_hosts -= deaths;
        self.deaths += deaths as u64;
        match older.next() {
            // Only those of about one age merge, or the younger would wait as long as the older.
            Some((&at, older))
                if older.hosts.len() + hosts.len() <= SEGMENT && position - at <= self.clock - position =>
            {
                older.is_eager |= *is_eager && !hosts.is_empty();
                older.hosts.append(hosts);
            }
            _ if hosts.len() < hosts.capacity() / 2 => hosts.shrink_to_fit(),
            _ => {}
        }
        if hosts.is_empty() {
            self.segments.remove(&position);
        }
        deaths > 0
    }

    /// Looks without releasing.
    pub(super) fn count_dead(&self) -> usize {
        self.segments.values().flat_map(|segment| &segment.hosts).filter(|host| host.is_dead()).count()
    }

    /// Gives back the memory that segments have left.
    pub(super) fn tidy(&mut self) {
        if self.schedule.capacity() > 4 * self.segments.len() {
            self.schedule =
                self.segments.iter().map(|(&position, segment)| Reverse((segment.due, position))).collect();
        }
    }
}
