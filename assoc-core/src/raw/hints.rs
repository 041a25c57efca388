//! Guesses at a host's row, read with no lock. Whoever uses a guess checks it first.
//!
//! A hint goes in the first free place from its hash's *home*, and every place that it passes is
//! marked for as long as it stays. So a search that meets an unmarked place knows that there is no
//! such hint. A host that finds no place in its window has no hint, and marks them all.
//!
//! Orderings: storing a hint releases its row, and loading one acquires it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::hint::rarely;
use crate::sync::AtomicU32;

const PASSED: u32 = 1;
/// Some bits of the hash, never all zero. They spare most looks at other hosts' rows.
const TAG: u32 = 0b111_1110;
const ROW_SHIFT: u32 = 7;
pub(super) const MAX_ROWS: usize = 1 << (u32::BITS - ROW_SHIFT);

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

/// For each place, how many hosts have passed it. Whoever has this is the hints' only writer.
#[derive(Default)]
pub(super) struct Passes(Box<[u8]>);

#[inline(always)]
fn tag(hash: u64) -> u32 {
    (hash >> 57) as u32 | 2
}

impl Hints {
    /// Has room for this many rows, or more. A hint may be up to `window` places from its home.
    pub(super) fn new(rows: usize, window: usize) -> (Self, Passes) {
        let len = (2 * rows).next_power_of_two();
        let places = (0..len).map(|_| AtomicU32::new(0)).collect();
        (Self { places, mask: len - 1, window: window.clamp(1, len) }, Passes(vec![0; len].into()))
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
    /// many lookups the processor can overlap. So callers inline only this, and `search` elsewhere.
    #[inline(always)]
    pub(super) fn guess<T>(&self, hash: u64, check: impl FnOnce(usize) -> Option<T>) -> Search<T> {
        self.look(hash, 0, check)
    }

    #[inline(always)]
    fn look<T>(&self, hash: u64, step: usize, check: impl FnOnce(usize) -> Option<T>) -> Search<T> {
        let hint = self.place((hash as usize).wrapping_add(step)).load(Acquire);
        if (hint ^ tag(hash)) & TAG != 0 {
            rarely();
        } else if let Some(found) = check((hint >> ROW_SHIFT) as usize) {
            return Search::Found(found);
        }
        rarely();
        if hint & PASSED == 0 { Search::Absent } else { Search::Unknown }
    }

    /// Offers `check` each row that might be this hash's.
    #[inline(always)]
    pub(super) fn search<T>(&self, hash: u64, mut check: impl FnMut(usize) -> Option<T>) -> Search<T> {
        for step in 0..self.window {
            match self.look(hash, step, &mut check) {
                Search::Unknown => {}
                known => return known,
            }
        }
        Search::Unknown
    }

    /// With no `row`, the host gets no hint.
    #[inline]
    pub(super) fn insert(&self, passes: &mut Passes, hash: u64, row: Option<usize>) {
        for place in (0..self.window).map(|step| (hash as usize).wrapping_add(step)) {
            let old = self.place(place).load(Relaxed);
            if let (0, Some(row)) = (old & TAG, row) {
                return self.place(place).store(old | tag(hash) & TAG | (row as u32) << ROW_SHIFT, Release);
            }
            let count = &mut passes.0[place & self.mask];
            *count = count.saturating_add(1);
            self.place(place).store(old | PASSED, Release);
        }
    }

    #[inline]
    pub(super) fn remove(&self, passes: &mut Passes, hash: u64, row: usize) {
        for place in (0..self.window).map(|step| (hash as usize).wrapping_add(step)) {
            let old = self.place(place).load(Relaxed);
            if old & !PASSED == tag(hash) & TAG | (row as u32) << ROW_SHIFT {
                return self.place(place).store(old & PASSED, Release);
            }
            // A count that has saturated is no longer known, so its place stays marked.
            let count = &mut passes.0[place & self.mask];
            *count -= u8::from(*count != u8::MAX);
            if *count == 0 {
                self.place(place).store(old & !PASSED, Release);
            }
        }
    }
}
