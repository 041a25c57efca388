//! One key's rows: for each host, an id and a cell for each property.
//!
//! A reader hashes its host's id to a hint, and believes the hint only if that row bears the id. It
//! borrows the host, so such a row is its own and stays. Hints and ids last as long as the `Rows`,
//! since any reader may look at them; a chunk's cells are freed once it has no rows.
//!
//! Orderings: storing an id releases the row's cells, and loading it acquires them.

use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use once_cell::race::OnceBox;

use super::chunk::{AlignedIds, Cells, Ids, RowRef};
use super::hints::{Hints, MAX_ROWS, Passes, UNBOUNDED};
use super::key::RawKey;
use super::lock::{Kept, Lock};
use super::plan::{CHUNK, Plan, SHARDS};
use super::schema::{Row, Schema};
use super::versions::Versions;
use crate::hint::{out_of_line, rarely};
use crate::panics::FirstPanic;
use crate::sync::{AtomicPtr, array_of, const_fn};

static HINTS_ARE_DISABLED: AtomicBool = AtomicBool::new(false);

/// For tests: new `Arc` hosts get no hints, so the table answers every lookup of them.
pub fn disable_hints() {
    HINTS_ARE_DISABLED.store(true, Relaxed);
}

/// What readers see of a shard.
struct Index {
    hints: Hints,
    /// Each chunk's ids, and again its cells, so that a reader can fetch both at once.
    chunks: Box<[(AtomicPtr<Ids>, AtomicPtr<u8>)]>,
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

struct Shard {
    passes: Passes,
    chunks: Vec<Chunk>,
    /// The first of the chunks that have a free row.
    vacant: usize,
    /// An empty chunk that keeps its cells, so that a host that comes and goes allocates nothing.
    spare: usize,
    len: usize,
}

/// The most that dropping a row's values may involve.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Burden {
    Nothing,
    Memory,
    UserCode,
}

/// What the rows are, fixed by the first of them.
pub(super) struct Contents {
    pub(super) key: &'static RawKey,
    pub(super) schema: &'static Schema,
    /// A bit for each column whose values may run user code when dropped.
    pub(super) runs_user_code: u8,
    pub(super) burden: Burden,
    pub(super) plan: Plan,
}

pub(super) struct Rows {
    indexes: [Versions<Index>; SHARDS],
    shards: [OnceBox<Lock<Shard>>; SHARDS],
    contents: OnceLock<Contents>,
}

// SAFETY: a shard's pointers are used under its lock, and readers use only atomics. Whoever keeps the
// `Rows`, or reaches a cell through it, answers for which threads may touch the values.
unsafe impl Send for Rows {}
// SAFETY: likewise.
unsafe impl Sync for Rows {}

// No user code runs while a shard is half written.
impl std::panic::UnwindSafe for Rows {}
impl std::panic::RefUnwindSafe for Rows {}

impl RowRef {
    /// Makes the row impossible to find. If `and_free`, another host may then have it.
    ///
    /// # Safety
    ///
    /// Nobody can borrow the host. A row that is freed has had its values released, and is not used again.
    /// The rows outlive `kept`.
    #[inline(always)]
    pub(super) unsafe fn retire(self, and_free: bool, kept: &mut Kept<'_>) {
        let ((ids, slot), rows, plan) = (self.parts(), self.rows(), &self.contents().plan);
        let at = ids.shard % SHARDS;
        rows.write(
            at,
            plan.is_local,
            kept,
            #[inline(always)]
            |shard| {
                let id = ids.ids[slot].load(Relaxed);
                if let (1.., Some(index)) = (id, rows.indexes[at].get()) {
                    ids.ids[slot].store(0, Relaxed);
                    index.hints.remove(&mut shard.passes, plan.hash(id), ids.number * CHUNK + slot);
                }
                if and_free {
                    shard.free(ids.number, slot);
                }
            },
        );
    }
}

impl Index {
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
    fn hinted(&self, id: usize, hash: u64) -> Option<RowRef> {
        self.hints.find(hash, move |row| Some(RowRef::new(self.check(row, id)?.0, row % CHUNK)))
    }
}

impl Rows {
    const_fn! {
        pub(super) fn new() -> Self {
            let shards = [const { OnceBox::new() }; SHARDS];
            Self { indexes: array_of![Versions::new(); SHARDS], shards, contents: OnceLock::new() }
        }
    }

    /// The caller borrows the host, and passes the rows' own size and plan. `ask` answers where hints cannot.
    #[inline(always)]
    pub(super) fn find(
        &self,
        id: usize,
        row_size: usize,
        plan: Plan,
        ask: impl FnOnce(usize) -> Option<RowRef>,
    ) -> Option<Row> {
        let Some(index) = self.indexes[plan.shard_of(id)].get() else {
            rarely();
            return None;
        };
        let hash = plan.hash(id);
        let (cells, row) =
            index.hints.guess(hash, |row| index.cells(row, id)).or_else(|| index.search(id, hash, ask))?;
        Some(Row::in_blocks(cells, row % CHUNK, row_size, plan.width))
    }

    /// The same, for a plan by which every host has a hint.
    #[inline(always)]
    pub(super) fn hinted(&self, id: usize, plan: Plan) -> Option<RowRef> {
        self.indexes[plan.shard_of(id)].get()?.hinted(id, plan.hash(id))
    }

    /// The hosts that have rows.
    pub(super) fn ids(&self) -> impl Iterator<Item = usize> {
        let chunks = self.indexes.iter().filter_map(Versions::get).flat_map(|index| &index.chunks);
        // SAFETY: ids are never freed.
        let chunks = chunks.filter_map(|chunk| unsafe { chunk.0.load(Acquire).as_ref() });
        chunks.flat_map(|chunk| &chunk.ids).map(|id| id.load(Relaxed)).filter(|&id| id != 0)
    }

    /// Fixes what the rows are, if this is the first call.
    ///
    /// # Safety
    ///
    /// The schema is the key's. The plan is true, and always the same. The `Rows` never moves again.
    #[inline(always)]
    pub(super) unsafe fn prepare(
        &self,
        key: &'static RawKey,
        schema: &'static Schema,
        plan: Plan,
    ) -> Prepared<'_> {
        let contents = self.contents.get().unwrap_or_else(move || {
            out_of_line(move || self.contents.get_or_init(|| Contents::new(key, schema, plan)))
        });
        Prepared { rows: self, contents, plan }
    }

    #[inline(always)]
    fn write<'r, R>(
        &'r self,
        shard: usize,
        is_local: bool,
        kept: &mut Kept<'r>,
        write: impl FnOnce(&mut Shard) -> R,
    ) -> R {
        let lock = self.shards[shard].get_or_init(|| Box::new(Lock::new(Shard::new())));
        // SAFETY: by the contract of `prepare`. No caller comes back in.
        unsafe { lock.with_and_keep(is_local, kept, write) }
    }
}

impl Contents {
    fn new(key: &'static RawKey, schema: &'static Schema, plan: Plan) -> Self {
        let (mut runs_user_code, mut burden) = (0, Burden::Nothing);
        for (at, (column, _)) in schema.columns().enumerate().filter(|(_, (column, _))| column.needs_release)
        {
            runs_user_code |= u8::from(!(column.is_plain)()) << at;
            burden = if runs_user_code == 0 { Burden::Memory } else { Burden::UserCode };
        }
        Self { key, schema, runs_user_code, burden, plan }
    }
}

/// Rows that can be added to.
#[derive(Clone, Copy)]
pub(super) struct Prepared<'r> {
    rows: &'r Rows,
    pub(super) contents: &'r Contents,
    /// The contents' own, as a constant.
    plan: Plan,
}

impl Prepared<'_> {
    /// Gives the host a row of unset cells, unless the hints know of one. Says whether it is new.
    #[inline(always)]
    pub(super) fn insert(self, id: usize) -> (RowRef, bool) {
        let (Self { rows, contents, plan }, at) = (self, self.plan.shard_of(id));
        rows.write(
            at,
            plan.is_local,
            &mut Kept::default(),
            #[inline(always)]
            |shard| {
                let index = match rows.indexes[at].get() {
                    Some(index) if shard.len < index.hints.capacity() => index,
                    _ => shard.grow(&rows.indexes[at], contents),
                };
                // With a bounded window, the table has been asked.
                if let Some(Some(first)) = (plan.window == UNBOUNDED).then(|| index.hinted(id, plan.hash(id)))
                {
                    return (first, false);
                }
                if shard.chunks.get(shard.vacant).is_none_or(|chunk| chunk.cells.is_none()) {
                    shard.provide_chunk(rows, contents, at);
                }
                let number = shard.vacant;
                let chunk = &mut shard.chunks[number];
                let slot = chunk.free.trailing_zeros() as usize % CHUNK;
                let row = RowRef::new(chunk.ids.pointer(), slot);
                chunk.free &= chunk.free - 1;
                if chunk.free == 0 {
                    shard.vacant = chunk.next_vacant;
                }
                shard.len += 1;
                if chunk.stale >> slot & 1 != 0 {
                    // SAFETY: the row was free, and nobody can find it yet.
                    unsafe { contents.schema.init(row.row()) };
                }
                chunk.ids.get().ids[slot].store(id, Release);
                add_hint(&index.hints, &mut shard.passes, plan, id, number * CHUNK + slot);
                (row, true)
            },
        )
    }
}

#[inline(always)]
fn add_hint(hints: &Hints, passes: &mut Passes, plan: Plan, id: usize, row: usize) {
    let is_hinted = plan.window == UNBOUNDED || !HINTS_ARE_DISABLED.load(Relaxed);
    hints.insert(passes, plan.hash(id), is_hinted.then_some(row));
}

impl Shard {
    fn new() -> Self {
        Self { passes: Passes::default(), chunks: Vec::new(), vacant: NO_CHUNK, spare: 0, len: 0 }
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
        for entry in rows.indexes[at].iter().filter_map(|index| index.chunks.get(self.vacant)) {
            entry.0.store(chunk.ids.pointer().as_ptr(), Release);
            entry.1.store(cells.as_ptr(), Relaxed);
        }
    }

    #[cold]
    fn grow<'i>(&mut self, indexes: &'i Versions<Index>, contents: &Contents) -> &'i Index {
        let hints = Hints::new((self.len + 1).max(CHUNK), contents.plan.window);
        self.passes = Passes::default();
        // A chunk is added only when all are full, and all but two have `CHUNK` rows.
        let chunks: Box<[(AtomicPtr<Ids>, AtomicPtr<u8>)]> = (0..hints.capacity() / CHUNK + 4)
            .map(|_| (AtomicPtr::new(ptr::null_mut()), AtomicPtr::new(ptr::null_mut())))
            .collect();
        for (number, chunk) in self.chunks.iter().enumerate() {
            chunks[number].0.store(chunk.ids.pointer().as_ptr(), Relaxed);
            chunks[number].1.store(chunk.ids.get().cells.load(Relaxed), Relaxed);
            let ids = chunk.ids.get().ids.iter().map(|id| id.load(Relaxed));
            for (slot, id) in ids.enumerate().filter(|&(_, id)| id != 0) {
                add_hint(&hints, &mut self.passes, contents.plan, id, number * CHUNK + slot);
            }
        }
        indexes.publish(Index { hints, chunks })
    }

    #[inline(always)]
    fn free(&mut self, number: usize, slot: usize) {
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

/// Only a scope's rows are dropped, after its table has let go of them.
impl Drop for Rows {
    fn drop(&mut self) {
        let Some(contents) = self.contents.get().filter(|contents| contents.burden > Burden::Nothing) else {
            return;
        };
        let mut panic = FirstPanic::default();
        for at in (0..SHARDS).filter(|&at| self.shards[at].get().is_some()) {
            let chunks = self.write(at, contents.plan.is_local, &mut Kept::default(), |shard| {
                std::mem::take(&mut shard.chunks)
            });
            for chunk in &chunks {
                let used = chunk.all & !chunk.free;
                for slot in (0..CHUNK).filter(|slot| used >> slot & 1 != 0) {
                    // SAFETY: nothing borrows the rows, and their owner may drop their values here.
                    unsafe { RowRef::new(chunk.ids.pointer(), slot).erased(false).release(&mut panic) };
                }
            }
        }
    }
}
