//! What writers see of a shard: its chunks, and which of their rows are free.
//!
//! Hints and ids last as long as the shard, since any reader may look at them. A chunk's cells are freed
//! once it has no rows.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::chunk::{AlignedIds, Cells, Ids, RowRef};
use super::contents::Contents;
use super::hints::{Hints, MAX_ROWS, Passes, UNBOUNDED};
use super::index::Index;
use super::plan::{CHUNK, Plan};
use super::rows::Rows;
use super::versions::Versions;
use crate::hint::out_of_line;

static HINTS_ARE_DISABLED: AtomicBool = AtomicBool::new(false);

/// For tests: new `Arc` hosts get no hints, so the table answers every lookup of them.
pub fn disable_hints() {
    HINTS_ARE_DISABLED.store(true, Relaxed);
}

struct Chunk {
    ids: AlignedIds,
    cells: Option<Cells>,
    /// A bit for each row that it has.
    all: u64,
    /// A bit for each row that is not in use.
    free: u64,
    /// A bit for each row that has been used since the cells were made.
    stale: u64,
    next_vacant: usize,
}

const NO_CHUNK: usize = usize::MAX;

pub(super) struct Shard {
    passes: Passes,
    chunks: Vec<Chunk>,
    /// The first of the chunks that have a free row.
    vacant: usize,
    /// An empty chunk that keeps its cells, so that a host that comes and goes allocates nothing.
    spare: usize,
    len: usize,
}

#[inline(always)]
fn add_hint(hints: &Hints, passes: &mut Passes, plan: Plan, id: usize, row: usize) {
    let is_hinted = plan.window == UNBOUNDED || !HINTS_ARE_DISABLED.load(Relaxed);
    hints.insert(passes, plan.hash(id), is_hinted.then_some(row));
}

// Each `indexes` is this shard's own.
impl Shard {
    pub(super) fn new() -> Self {
        Self { passes: Passes::default(), chunks: Vec::new(), vacant: NO_CHUNK, spare: 0, len: 0 }
    }

    /// As for `Prepared::insert`. This is shard `at` of `rows`, and `plan` is their contents' own.
    #[inline(always)]
    pub(super) fn insert(
        &mut self,
        rows: &Rows,
        at: usize,
        contents: &Contents,
        plan: Plan,
        id: usize,
    ) -> (RowRef, bool) {
        let index = match rows.indexes(at).get() {
            Some(index) if self.len < index.hints.capacity() => index,
            _ => self.grow(rows.indexes(at), contents),
        };
        // With a bounded window, the table has been asked.
        if let Some(Some(first)) = (plan.window == UNBOUNDED).then(|| index.hinted(id, plan.hash(id))) {
            return (first, false);
        }
        if self.chunks.get(self.vacant).is_none_or(|chunk| chunk.cells.is_none()) {
            self.provide_chunk(rows, contents, at);
        }
        let number = self.vacant;
        let chunk = &mut self.chunks[number];
        let slot = chunk.free.trailing_zeros() as usize % CHUNK;
        let row = RowRef::new(chunk.ids.pointer(), slot);
        chunk.free &= chunk.free - 1;
        if chunk.free == 0 {
            self.vacant = chunk.next_vacant;
        }
        self.len += 1;
        if chunk.stale >> slot & 1 != 0 {
            // SAFETY: the row was free, and nobody can find it yet.
            unsafe { contents.schema.init(row.row()) };
        }
        chunk.ids.get().ids[slot].store(id, Release);
        add_hint(&index.hints, &mut self.passes, plan, id, number * CHUNK + slot);
        (row, true)
    }

    /// Makes a row of this shard impossible to find.
    #[inline(always)]
    pub(super) fn hide(&mut self, indexes: &Versions<Index>, row: RowRef) {
        let (ids, slot) = row.parts();
        if let (id @ 1.., Some(index)) = (ids.ids[slot].load(Relaxed), indexes.get()) {
            ids.ids[slot].store(0, Relaxed);
            index.hints.remove(&mut self.passes, row.contents().plan.hash(id), ids.number * CHUNK + slot);
        }
    }

    pub(super) fn rows_in_use(&self) -> impl Iterator<Item = RowRef> {
        self.chunks.iter().flat_map(|chunk| {
            let used = chunk.all & !chunk.free;
            (0..CHUNK)
                .filter(move |slot| used >> slot & 1 != 0)
                .map(|slot| RowRef::new(chunk.ids.pointer(), slot))
        })
    }

    /// Makes the first vacant chunk one that has cells.
    #[cold]
    fn provide_chunk(&mut self, rows: &Rows, contents: &Contents, at: usize) {
        let Contents { key, schema, plan, .. } = contents;
        if self.vacant == NO_CHUNK {
            let number = self.chunks.len();
            assert!(number < MAX_ROWS / CHUNK, "`{}` has too many hosts: about 500 million", key.label);
            let (ids, all) = (AlignedIds::new(rows, contents, at, number), plan.rows_of(number));
            self.chunks.push(Chunk { ids, cells: None, all, free: all, stale: 0, next_vacant: NO_CHUNK });
            self.vacant = number;
        }
        let chunk = &mut self.chunks[self.vacant];
        let cells = chunk.cells.insert(Cells::new(schema, chunk.all.trailing_ones() as usize, plan.width)).0;
        chunk.stale = 0;
        chunk.ids.get().cells.store(cells.as_ptr(), Relaxed);
        // A reader with an old index may follow a stale hint to this chunk, and find its own id there.
        rows.indexes(at).iter().for_each(|index| index.note_chunk(&chunk.ids));
    }

    #[cold]
    fn grow<'i>(&mut self, indexes: &'i Versions<Index>, contents: &Contents) -> &'i Index {
        let index = Index::new(self.len + 1, contents.plan.window);
        self.passes = Passes::default();
        for (number, chunk) in self.chunks.iter().enumerate() {
            index.note_chunk(&chunk.ids);
            for (slot, id) in chunk.ids.get().hosts() {
                add_hint(&index.hints, &mut self.passes, contents.plan, id, number * CHUNK + slot);
            }
        }
        indexes.publish(index)
    }

    /// Lets another host have a hidden row.
    #[inline(always)]
    pub(super) fn free(&mut self, row: RowRef) {
        let (&Ids { number, .. }, slot) = row.parts();
        let chunk = &mut self.chunks[number];
        if chunk.free == 0 {
            chunk.next_vacant = std::mem::replace(&mut self.vacant, number);
        }
        chunk.free |= 1 << slot;
        chunk.stale |= 1 << slot;
        self.len -= 1;
        if chunk.free == chunk.all && number != self.spare {
            out_of_line(|| {
                let old = std::mem::replace(&mut self.spare, number);
                if self.chunks[old].free == self.chunks[old].all {
                    self.chunks[old].cells = None;
                }
            });
        }
    }
}
