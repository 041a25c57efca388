//! Hosts in the order of their first write, and when each is next checked: at intervals that grow
//! with its age. Time is counted in new hosts, so the work follows their number and not that of live ones.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::mem;

use crate::policy::Threading;
use crate::raw::{Dead, Tether};

/// Hosts that outlive this many others are checked together from then on.
pub(super) const SEGMENT: usize = 64;
/// Beside many live hosts, new ones are checked in batches of about this many.
const BATCH: usize = 32;
/// Below this age, an eager queue checks more often: the dead may be holding file descriptors.
const EAGER_AGE: u64 = 4096;

/// A segment's place in the order: the time at which it was sealed.
pub(super) type Position = u64;

struct Segment<T> {
    hosts: Vec<Tether<T>>,
    due: u64,
}

pub(super) struct Queue<T> {
    young: Vec<Tether<T>>,
    /// How many young hosts it takes for them to be checked.
    young_limit: usize,
    segments: BTreeMap<Position, Segment<T>>,
    /// An entry whose segment has gone, or has another time, is skipped.
    schedule: BinaryHeap<Reverse<(u64, Position)>>,
    sealed_hosts: usize,
    is_eager: bool,
    pub(super) clock: u64,
    /// How many hosts have been found dead in segments.
    pub(super) deaths: u64,
}

/// Passes the dead to `reap`, and leaves the others in their order.
#[inline]
fn sift<T: Threading>(hosts: &mut Vec<Tether<T>>, mut reap: impl FnMut(Dead<T>)) {
    let Some(first) = hosts.iter().position(Tether::is_dead) else { return };
    let mut survivors = Vec::new();
    for host in hosts.drain(first..) {
        host.into_dead().map_or_else(|host| survivors.push(host), &mut reap);
    }
    hosts.append(&mut survivors);
}

impl<T: Threading> Queue<T> {
    pub(super) fn new(is_eager: bool) -> Self {
        let (young, segments, schedule) = Default::default();
        Self { young, young_limit: 1, segments, schedule, sealed_hosts: 0, is_eager, clock: 0, deaths: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.young.len() + self.sealed_hosts
    }

    /// Adds a host, which pays for a few checks of others.
    #[inline(always)]
    pub(super) fn push(&mut self, host: Tether<T>, reap: &mut impl FnMut(Dead<T>, Option<Position>)) {
        if self.young.len() >= self.young_limit || host.is_large() {
            sift(&mut self.young, |dead| reap(dead, None));
            if self.young.len() >= SEGMENT {
                self.seal();
            }
            self.young_limit = self.young.len() * 5 / 4 + (self.len() / BATCH + 1).min(BATCH);
        }
        self.young.push(host);
        self.clock += 1;
        if let Some(&Reverse((due, position))) = self.schedule.peek().filter(|next| next.0.0 <= self.clock) {
            self.schedule.pop();
            if self.segments.get(&position).is_some_and(|segment| segment.due == due) {
                self.check(position, reap);
                let age = self.clock - position + SEGMENT as u64 / 2;
                self.check_again(position, if self.is_eager && age < EAGER_AGE { age / 2 } else { 3 * age });
            }
        }
    }

    /// Makes a segment of the young hosts.
    pub(super) fn seal(&mut self) {
        let mut hosts = mem::take(&mut self.young);
        self.young_limit = 1;
        if !hosts.is_empty() {
            hosts.shrink_to_fit();
            let len = hosts.len();
            self.sealed_hosts += len;
            self.segments.insert(self.clock, Segment { hosts, due: 0 });
            self.check_again(self.clock, if self.is_eager { len / 2 } else { len } as u64);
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
    pub(super) fn check(
        &mut self,
        position: Position,
        reap: &mut impl FnMut(Dead<T>, Option<Position>),
    ) -> bool {
        let mut older = self.segments.range_mut(..=position).rev();
        let Some((_, Segment { hosts, .. })) = older.next().filter(|&(&found, _)| found == position) else {
            return false;
        };
        let before = hosts.len();
        sift(hosts, |dead| reap(dead, Some(position)));
        let deaths = before - hosts.len();
        self.sealed_hosts -= deaths;
        self.deaths += deaths as u64;
        match older.next() {
            // Only those of about one age merge, or the younger would wait as long as the older.
            Some((&at, older))
                if older.hosts.len() + hosts.len() <= SEGMENT && position - at <= self.clock - position =>
            {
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
