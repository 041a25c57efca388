//! Guesses at a host's row, read with no lock. Whoever uses a guess checks it first.
//!
//! A hash's upper half is its *home*, and its lower half says where to try next. A hint goes in the first
//! of those places that is free, and each that it passes is marked for as long as it stays. So a search
//! that meets an unmarked place knows that there is no such hint. A host that finds no place in its
//! window has no hint, and marks them all.
//!
//! Orderings: storing a hint releases its row, and loading one acquires it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::hint::{out_of_line, rarely};
use crate::sync::AtomicU32;

const PASSED: u32 = 1;
/// Some bits of the hash, never all zero. They spare most looks at other hosts' rows.
const TAG: u32 = 0b111_1110;
const ROW_SHIFT: u32 = 7;
pub(super) const MAX_ROWS: usize = 1 << (u32::BITS - ROW_SHIFT);
/// A window in which there is always a place.
pub(super) const UNBOUNDED: usize = usize::MAX;

pub(super) enum Search<T> {
    Found(T),
    Absent,
    /// The hints cannot tell.
    Unknown,
}

impl<T> Search<T> {
    #[inline(always)]
    pub(super) fn or_else(self, ask: impl FnOnce() -> Option<T>) -> Option<T> {
        match self {
            Self::Found(found) => Some(found),
            Self::Absent => None,
            Self::Unknown => ask(),
        }
    }
}

pub(super) struct Hints {
    places: Box<[AtomicU32]>,
    mask: usize,
    window: usize,
}

/// For each place, how many hosts have passed it; empty until one has. Whoever has this is the hints'
/// only writer.
#[derive(Default)]
pub(super) struct Passes(Vec<u8>);

#[inline(always)]
fn tag(hash: u64) -> u32 {
    (hash as u32 >> 25 | 2) & TAG
}

#[inline(always)]
fn hint(hash: u64, row: usize) -> u32 {
    tag(hash) | (row as u32) << ROW_SHIFT
}

/// The second place is in the same cache line. The others are far off, to escape a run of neighbours.
/// They cover every place, since the stride is odd and the spread even.
#[inline(always)]
fn place_at(hash: u64, step: usize) -> usize {
    const SPREAD: usize = 0x9e37_79ba;
    let (home, stride) = ((hash >> 32) as usize, (hash as u32 >> 7 | 1) as usize);
    match step.checked_sub(1) {
        None | Some(0) => home ^ step,
        Some(leaps) => home.wrapping_add(leaps.wrapping_mul(stride.wrapping_add(leaps.wrapping_mul(SPREAD)))),
    }
}

impl Hints {
    /// Has room for this many rows, or more. A hint may be in one of `window` places.
    pub(super) fn new(rows: usize, window: usize) -> Self {
        let len = (2 * rows).next_power_of_two();
        let places = (0..len).map(|_| AtomicU32::new(0)).collect();
        Self { places, mask: len - 1, window: window.clamp(1, len + 1) }
    }

    #[inline]
    pub(super) fn capacity(&self) -> usize {
        self.places.len() / 2
    }

    #[inline(always)]
    fn place(&self, place: usize) -> &AtomicU32 {
        // SAFETY: the mask is less than the length.
        unsafe { self.places.get_unchecked(place & self.mask) }
    }

    /// Offers `check` the row at the hash's home, if that might be its own.
    ///
    /// Out of the cache, a lookup's time follows its number of instructions, since that decides how
    /// many lookups the processor can overlap. So callers inline only this, and the rest elsewhere.
    #[inline(always)]
    pub(super) fn guess<T>(&self, hash: u64, check: impl FnOnce(usize) -> Option<T>) -> Search<T> {
        self.look(hash, 0, check)
    }

    #[inline(always)]
    fn look<T>(&self, hash: u64, step: usize, check: impl FnOnce(usize) -> Option<T>) -> Search<T> {
        let hint = self.place(place_at(hash, step)).load(Acquire);
        if (hint ^ tag(hash)) & TAG != 0 {
            rarely();
        } else if let Some(found) = check((hint >> ROW_SHIFT) as usize) {
            return Search::Found(found);
        }
        rarely();
        if hint & PASSED == 0 { Search::Absent } else { Search::Unknown }
    }

    /// Offers `check` the other rows that might be, once a guess has left it unknown.
    #[inline(always)]
    pub(super) fn search_further<T>(
        &self,
        hash: u64,
        mut check: impl FnMut(usize) -> Option<T>,
    ) -> Search<T> {
        for step in 1..self.window {
            match self.look(hash, step, &mut check) {
                Search::Unknown => {}
                known => return known,
            }
        }
        Search::Unknown
    }

    /// Both in turn, for hints whose window is unbounded.
    #[inline(always)]
    pub(super) fn find<T>(&self, hash: u64, mut check: impl FnMut(usize) -> Option<T>) -> Option<T> {
        self.guess(hash, &mut check)
            .or_else(|| out_of_line(move || self.search_further(hash, check).or_else(|| None)))
    }

    /// Visits the hash's places until `settle` says to stop, and counts each of the others as passed,
    /// or as no longer passed.
    #[inline(always)]
    fn walk(&self, passes: &mut Passes, hash: u64, change: i8, settle: impl Fn(&AtomicU32) -> bool) {
        if settle(self.place(place_at(hash, 0))) {
            return;
        }
        out_of_line(move || {
            passes.0.resize(self.places.len(), 0);
            for step in 0..self.window {
                let place = place_at(hash, step) & self.mask;
                if step > 0 && settle(self.place(place)) {
                    return;
                }
                // A count that has saturated is no longer known, so its place stays marked.
                let count = &mut passes.0[place];
                *count = if *count == u8::MAX { u8::MAX } else { count.wrapping_add_signed(change) };
                let unmarked = self.place(place).load(Relaxed) & !PASSED;
                self.place(place).store(if *count == 0 { unmarked } else { unmarked | PASSED }, Release);
            }
        });
    }

    /// With no `row`, the host gets no hint.
    #[inline(always)]
    pub(super) fn insert(&self, passes: &mut Passes, hash: u64, row: Option<usize>) {
        self.walk(passes, hash, 1, move |place| {
            let old = place.load(Relaxed);
            row.filter(|_| old & TAG == 0).map(|row| place.store(old | hint(hash, row), Release)).is_some()
        });
    }

    #[inline(always)]
    pub(super) fn remove(&self, passes: &mut Passes, hash: u64, row: usize) {
        self.walk(passes, hash, -1, move |place| {
            let old = place.load(Relaxed);
            (old & !PASSED == hint(hash, row)).then(|| place.store(old & PASSED, Release)).is_some()
        });
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use super::place_at;
    use crate::raw::plan::Plan;

    #[test]
    fn a_search_can_reach_every_place() {
        for hash in (0..100).map(|id| Plan::RCS.hash(id << 12)) {
            let mut places: Vec<_> = (0..=256).map(|step| place_at(hash, step) % 256).collect();
            places.sort_unstable();
            places.dedup();
            assert_eq!(places.len(), 256);
        }
    }

    #[test]
    fn evenly_spaced_hosts_make_no_long_search() {
        const HOSTS: usize = 2048;
        for spacing in (1..400).chain((9..16).map(|power| 1 << power)).map(|words| 16 * words) {
            let mut is_taken = [false; 2 * HOSTS];
            for hash in (0..HOSTS).map(|host| Plan::RCS.hash(host * spacing)) {
                let mut places = (0..100).map(|step| place_at(hash, step) % (2 * HOSTS));
                let free = places.find(|&place| !is_taken[place]);
                is_taken[free.unwrap_or_else(|| panic!("hosts {spacing} bytes apart"))] = true;
            }
        }
    }
}
