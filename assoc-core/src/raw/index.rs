//! What readers see of a shard: the way from a host's id to its row, with no lock.
//!
//! A reader hashes its host's id to a hint, and believes the hint only if that row bears the id. It
//! borrows the host, so such a row is its own and stays.
//!
//! Orderings: storing an id releases the row's cells, and loading it acquires them.

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::chunk::{AlignedIds, Ids, RowRef};
use super::hints::Hints;
use super::plan::CHUNK;
use crate::sync::AtomicPtr;

pub(super) struct Index {
    pub(super) hints: Hints,
    /// Each chunk's ids, and again its cells, so that a reader can fetch both at once.
    chunks: Box<[(AtomicPtr<Ids>, AtomicPtr<u8>)]>,
}

impl Index {
    /// Has room for this many rows, or more.
    pub(super) fn new(rows: usize, window: usize) -> Self {
        let hints = Hints::new(rows.max(CHUNK), window);
        // A chunk is added only when all are full, and all but two have `CHUNK` rows.
        let chunks = (0..hints.capacity() / CHUNK + 4)
            .map(|_| (AtomicPtr::new(ptr::null_mut()), AtomicPtr::new(ptr::null_mut())))
            .collect();
        Self { hints, chunks }
    }

    /// Tells it where a chunk's ids and cells now are, unless it is too small to have that chunk.
    pub(super) fn note_chunk(&self, ids: &AlignedIds) {
        if let Some(entry) = self.chunks.get(ids.get().number) {
            entry.0.store(ids.pointer().as_ptr(), Release);
            entry.1.store(ids.get().cells.load(Relaxed), Relaxed);
        }
    }

    /// The hosts that have rows.
    pub(super) fn ids(&self) -> impl Iterator<Item = usize> {
        // SAFETY: ids are never freed.
        let chunks = self.chunks.iter().filter_map(|chunk| unsafe { chunk.0.load(Acquire).as_ref() });
        chunks.flat_map(Ids::hosts).map(|(_, id)| id)
    }

    /// The cells of the host's chunk, and its row. `ask` answers where hints cannot.
    #[inline(always)]
    pub(super) fn find(
        &self,
        id: usize,
        hash: u64,
        ask: impl FnOnce(usize) -> Option<RowRef>,
    ) -> Option<(NonNull<u8>, usize)> {
        self.hints.guess(hash, |row| self.cells(row, id)).or_else(|| self.search(id, hash, ask))
    }

    #[inline(always)]
    fn check(&self, row: usize, id: usize) -> Option<(NonNull<Ids>, &AtomicPtr<u8>)> {
        // SAFETY: a hint is stored only after its chunk, in the same index, and ids are never freed.
        unsafe {
            let (ids, cells) = self.chunks.get_unchecked(row / CHUNK);
            let ids = NonNull::new_unchecked(ids.load(Relaxed));
            (ids.as_ref().ids[row % CHUNK].load(Acquire) == id).then_some((ids, cells))
        }
    }

    #[inline(always)]
    fn cells(&self, row: usize, id: usize) -> Option<(NonNull<u8>, usize)> {
        // SAFETY: the id matched, so the chunk has cells, and every index has been told of them.
        Some((unsafe { NonNull::new_unchecked(self.check(row, id)?.1.load(Relaxed)) }, row))
    }

    #[cold]
    #[inline(never)]
    fn search(
        &self,
        id: usize,
        hash: u64,
        ask: impl FnOnce(usize) -> Option<RowRef>,
    ) -> Option<(NonNull<u8>, usize)> {
        self.hints.search_further(hash, |row| self.cells(row, id)).or_else(|| ask(id).map(RowRef::cells))
    }

    #[inline(always)]
    pub(super) fn hinted(&self, id: usize, hash: u64) -> Option<RowRef> {
        self.hints.find(hash, move |row| Some(RowRef::new(self.check(row, id)?.0, row % CHUNK)))
    }
}
