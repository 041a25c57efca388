//! One key's rows: for each host, an id and a cell for each property.
//!
//! A reader hashes its host's id to a hint, and believes the hint only if that row bears the id. It
//! borrows the host, so such a row is its own and stays. Hints and ids last as long as the `Rows`,
//! since any reader may look at them; a chunk's cells are freed once it has no rows.
//!
//! Orderings: storing an id releases the row's cells, and loading it acquires them.

use std::alloc::{self, Layout};
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use once_cell::race::OnceBox;

use super::cell::MAX_ALIGN;
use super::column::AnyRow;
use super::hints::{Hints, MAX_ROWS, Passes, Search};
use super::key::RawKey;
use super::lock::Lock;
use super::schema::{Row, Schema};
use super::trie::spread;
use super::versions::Versions;
use crate::hint::rarely;
use crate::panics::FirstPanic;
use crate::sync::{AtomicPtr, AtomicUsize, array_of, const_fn};

const CHUNK: usize = 64;
pub(crate) const SHARDS: usize = 16;
const REGION: u32 = 20;
pub(super) const UNBOUNDED: usize = usize::MAX;

/// What differs between the global table's rows and a scope's.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// How many places a hint may be from its home.
    window: usize,
    /// The rows in a block, and so in the first chunk.
    width: usize,
    /// Hosts in one region of `1 << region` bytes share a shard.
    region: u32,
    /// Whether one thread does all the writing.
    is_local: bool,
}

/// There is a table to ask about hosts that have no hint.
pub(super) const GLOBAL: Plan = Plan { window: 8, width: CHUNK, region: REGION, is_local: false };

impl Plan {
    /// A scope should be cheap to make, and its hosts need no table. With no threads to keep apart,
    /// a local one has shards only so as to take more hosts.
    pub(super) const fn scoped(is_local: bool) -> Self {
        Self { window: UNBOUNDED, width: 16, region: if is_local { 27 } else { REGION }, is_local }
    }

    #[inline(always)]
    fn shard_of(self, id: usize) -> usize {
        (((id >> self.region) as u32).wrapping_mul(0x9e37_79b9) >> (u32::BITS - SHARDS.ilog2())) as usize
    }

    /// A bit for each row that a chunk has. Small ones use only some of their row numbers.
    #[inline]
    fn rows_of(self, chunk: usize) -> u64 {
        u64::MAX >> (CHUNK - (self.width << chunk.min(2)).min(CHUNK))
    }
}

static HINTS_ARE_DISABLED: AtomicBool = AtomicBool::new(false);

/// For tests: new `Arc` and `Rc` hosts get no hints, so the table answers every lookup of them.
pub fn disable_hints() {
    HINTS_ARE_DISABLED.store(true, Relaxed);
}

/// Neighbours share a shard. So a few hosts fill few shards, a pass in allocation order stays in the
/// cache, and threads, which allocate far apart, seldom meet.
#[inline(always)]
pub(crate) fn shard_of(id: usize) -> usize {
    GLOBAL.shard_of(id)
}

/// An allocation for the cells of some blocks of rows.
pub(super) struct Cells(pub(super) NonNull<u8>, Layout);

impl Cells {
    pub(super) fn new(schema: &Schema, rows: usize) -> Self {
        let layout = Layout::from_size_align(schema.row_size * rows, MAX_ALIGN).expect("a row is small");
        assert!(layout.size() != 0);
        // SAFETY: the layout is not empty.
        Self(
            NonNull::new(unsafe { alloc::alloc(layout) })
                .unwrap_or_else(|| alloc::handle_alloc_error(layout)),
            layout,
        )
    }
}

impl Drop for Cells {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), self.1) };
    }
}

/// The part of a chunk that is never freed. Its alignment leaves room for a slot in a pointer to it.
#[repr(C, align(128))]
struct Ids {
    /// Zero where there is no host.
    ids: [AtomicUsize; CHUNK],
    cells: AtomicPtr<u8>,
    rows: *const Rows,
    shard: usize,
    number: usize,
}

/// What readers see of a shard.
struct Index {
    hints: Hints,
    /// Each chunk's ids, and again its cells, so that a reader can fetch both at once.
    chunks: Box<[(AtomicPtr<Ids>, AtomicPtr<u8>)]>,
}

struct Chunk {
    ids: NonNull<Ids>,
    cells: Option<Cells>,
    /// A bit for each row that is not in use.
    free: u64,
}

#[derive(Default)]
struct Shard {
    passes: Passes,
    chunks: Vec<Chunk>,
    /// The chunks that have a free row.
    vacant: Vec<usize>,
    /// An empty chunk that keeps its cells, so that a host that comes and goes allocates nothing.
    spare: usize,
    len: usize,
}

/// What the rows are, fixed by the first of them.
pub(super) struct Contents {
    pub(super) key: &'static RawKey,
    pub(super) schema: &'static Schema,
    /// A bit for each column whose values may run user code when dropped.
    pub(super) runs_user_code: u8,
    pub(super) needs_release: bool,
    plan: Plan,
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

/// A row that is in use, as a pointer to its chunk's ids with its slot added. The lowest bit is clear.
#[derive(Clone, Copy)]
pub(super) struct RowRef(pub(super) NonNull<()>);

impl RowRef {
    #[inline(always)]
    fn new(ids: NonNull<Ids>, slot: usize) -> Self {
        Self(ids.cast().map_addr(|address| address | (slot << 1)))
    }

    #[inline(always)]
    fn parts<'r>(self) -> (&'r Ids, usize) {
        let ids = self.0.as_ptr().map_addr(|address| address & !(align_of::<Ids>() - 1));
        // SAFETY: a `RowRef` is kept only while its row is in use, and so while its `Rows` lives.
        (unsafe { &*ids.cast() }, self.0.addr().get() % align_of::<Ids>() / 2)
    }

    #[inline(always)]
    fn rows<'r>(self) -> &'r Rows {
        // SAFETY: as in `parts`. `Rows` that have a row do not move.
        unsafe { &*self.parts().0.rows }
    }

    #[inline(always)]
    pub(super) fn contents<'r>(self) -> &'r Contents {
        self.rows().contents.get().expect("the first row sets them")
    }

    /// Its chunk's cells, and its slot.
    #[inline(always)]
    fn cells(self) -> (NonNull<u8>, usize) {
        let (ids, slot) = self.parts();
        // SAFETY: a chunk that has a row in use has cells.
        (unsafe { NonNull::new_unchecked(ids.cells.load(Relaxed)) }, slot)
    }

    #[inline(always)]
    pub(super) fn row(self) -> Row {
        let ((cells, slot), contents) = (self.cells(), self.contents());
        Row::in_blocks(cells, slot, contents.schema.row_size, contents.plan.width)
    }

    /// # Safety
    ///
    /// As for [`AnyRow::new`].
    #[inline]
    pub(super) unsafe fn erased<'c>(self, is_atomic: bool) -> AnyRow<'c> {
        let &Contents { key, schema, .. } = self.contents();
        // SAFETY: passed on to the caller.
        unsafe { AnyRow::new(key, schema, self.row(), is_atomic) }
    }

    /// Makes the row impossible to find. If `and_free`, another host may then have it.
    ///
    /// # Safety
    ///
    /// Nobody can borrow the host. A row that is freed has had its values released, and is not used again.
    #[inline]
    pub(super) unsafe fn retire(self, and_free: bool) {
        let ((ids, slot), rows, contents) = (self.parts(), self.rows(), self.contents());
        rows.write(ids.shard, contents, |shard| {
            let id = ids.ids[slot].load(Relaxed);
            if let (1.., Some(index)) = (id, rows.indexes[ids.shard].get()) {
                ids.ids[slot].store(0, Relaxed);
                index.hints.remove(&mut shard.passes, spread(id), ids.number * CHUNK + slot);
            }
            if and_free {
                shard.free(ids.number, slot, contents.plan);
            }
        });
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
    fn search(&self, id: usize, ask: impl FnOnce(usize) -> Option<RowRef>) -> Option<(NonNull<u8>, usize)> {
        self.hints.search(spread(id), |row| self.cells(row, id)).or_else(|| ask(id).map(RowRef::cells))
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
        let (cells, row) =
            index.hints.guess(spread(id), |row| index.cells(row, id)).or_else(|| index.search(id, ask))?;
        Some(Row::in_blocks(cells, row % CHUNK, row_size, plan.width))
    }

    #[inline]
    fn search(&self, id: usize, shard: usize) -> Search<RowRef> {
        let Some(index) = self.indexes[shard].get() else { return Search::Absent };
        index.hints.search(spread(id), |row| Some(RowRef::new(index.check(row, id)?.0, row % CHUNK)))
    }

    /// Fixes what the rows are, if this is the first call.
    ///
    /// # Safety
    ///
    /// The schema is the key's. The plan is true. The `Rows` never moves again.
    #[inline]
    pub(super) unsafe fn prepare(
        &self,
        key: &'static RawKey,
        schema: &'static Schema,
        plan: Plan,
    ) -> Prepared<'_> {
        let new = || {
            let columns = || schema.columns().map(|(column, _)| column);
            let runs_user_code =
                (0..).zip(columns()).map(|(at, column)| u8::from(!(column.is_plain)()) << at).sum();
            let needs_release = columns().any(|column| column.needs_release);
            Contents { key, schema, runs_user_code, needs_release, plan }
        };
        Prepared(self, self.contents.get_or_init(new))
    }

    #[inline(always)]
    fn write<R>(&self, shard: usize, contents: &Contents, write: impl FnOnce(&mut Shard) -> R) -> R {
        let lock = self.shards[shard].get_or_init(|| Box::new(Lock::new(Shard::default())));
        // SAFETY: by the contract of `prepare`. No caller comes back in.
        unsafe { lock.with(contents.plan.is_local, write) }
    }
}

/// Rows that can be added to.
pub(super) struct Prepared<'r>(&'r Rows, pub(super) &'r Contents);

impl Prepared<'_> {
    /// Gives the host a row of unset cells, unless the hints know of one. Says whether it is new.
    #[inline]
    pub(super) fn insert(&self, id: usize) -> (RowRef, bool) {
        let (&Self(rows, contents), at) = (self, self.1.plan.shard_of(id));
        rows.write(at, contents, |shard| {
            // With a bounded window, the table has been asked.
            if let Some(Search::Found(first)) =
                (contents.plan.window == UNBOUNDED).then(|| rows.search(id, at))
            {
                return (first, false);
            }
            let number = match shard.vacant.last() {
                Some(&number) if shard.chunks[number].cells.is_some() => number,
                _ => self.provide_chunk(shard, at),
            };
            let index = match rows.indexes[at].get() {
                Some(index) if shard.len < index.hints.capacity() => index,
                _ => self.grow(shard, at),
            };
            let chunk = &mut shard.chunks[number];
            let slot = chunk.free.trailing_zeros() as usize;
            chunk.free &= chunk.free - 1;
            let row = RowRef::new(chunk.ids, slot);
            if chunk.free == 0 {
                shard.vacant.pop();
            }
            shard.len += 1;
            // SAFETY: the row was free, and nobody can find it yet.
            unsafe { contents.schema.init(row.row()) };
            row.parts().0.ids[slot].store(id, Release);
            self.hint(&index.hints, &mut shard.passes, id, number * CHUNK + slot);
            (row, true)
        })
    }

    #[inline(always)]
    fn hint(&self, hints: &Hints, passes: &mut Passes, id: usize, row: usize) {
        let is_hinted = self.1.plan.window == UNBOUNDED || !HINTS_ARE_DISABLED.load(Relaxed);
        hints.insert(passes, spread(id), is_hinted.then_some(row));
    }

    /// Makes the last vacant chunk one that has cells.
    #[cold]
    fn provide_chunk(&self, shard: &mut Shard, at: usize) -> usize {
        if shard.vacant.is_empty() {
            let number = shard.chunks.len();
            assert!(
                number < MAX_ROWS / CHUNK,
                "`{}` has too many hosts: about 500 million",
                self.1.key.label
            );
            let (ids, cells) = (array_of![AtomicUsize::new(0); CHUNK], AtomicPtr::new(ptr::null_mut()));
            let ids = Box::leak(Box::new(Ids { ids, cells, rows: self.0, shard: at, number })).into();
            shard.chunks.push(Chunk { ids, cells: None, free: self.1.plan.rows_of(number) });
            shard.vacant.push(number);
        }
        let number = shard.vacant[shard.vacant.len() - 1];
        let chunk = &mut shard.chunks[number];
        let cells = chunk
            .cells
            .insert(Cells::new(self.1.schema, self.1.plan.rows_of(number).count_ones() as usize))
            .0;
        RowRef::new(chunk.ids, 0).parts().0.cells.store(cells.as_ptr(), Relaxed);
        // A reader with an old index may follow a stale hint to this chunk, and find its own id there.
        for entry in self.0.indexes[at].iter().filter_map(|index| index.chunks.get(number)) {
            entry.0.store(chunk.ids.as_ptr(), Relaxed);
            entry.1.store(cells.as_ptr(), Relaxed);
        }
        number
    }

    #[cold]
    fn grow(&self, shard: &mut Shard, at: usize) -> &Index {
        let (hints, mut passes) = Hints::new((shard.len + 1).max(CHUNK), self.1.plan.window);
        // A chunk is added only when all are full, and all but two have `CHUNK` rows.
        let chunks: Box<[(AtomicPtr<Ids>, AtomicPtr<u8>)]> = (0..hints.capacity() / CHUNK + 4)
            .map(|_| (AtomicPtr::new(ptr::null_mut()), AtomicPtr::new(ptr::null_mut())))
            .collect();
        for (number, chunk) in shard.chunks.iter().enumerate() {
            let ids = RowRef::new(chunk.ids, 0).parts().0;
            chunks[number].0.store(chunk.ids.as_ptr(), Relaxed);
            chunks[number].1.store(ids.cells.load(Relaxed), Relaxed);
            for (slot, id) in ids.ids.iter().map(|id| id.load(Relaxed)).enumerate().filter(|&(_, id)| id != 0)
            {
                self.hint(&hints, &mut passes, id, number * CHUNK + slot);
            }
        }
        shard.passes = passes;
        self.0.indexes[at].publish(Index { hints, chunks });
        self.0.indexes[at].get().expect("just published")
    }
}

impl Shard {
    #[inline]
    fn free(&mut self, number: usize, slot: usize, plan: Plan) {
        let chunk = &mut self.chunks[number];
        if chunk.free == 0 {
            self.vacant.push(number);
        }
        chunk.free |= 1 << slot;
        self.len -= 1;
        if chunk.free == plan.rows_of(number) && number != self.spare {
            let old = std::mem::replace(&mut self.spare, number);
            if self.chunks[old].free == plan.rows_of(old) {
                self.chunks[old].cells = None;
            }
        }
    }
}

/// Only a scope's rows are dropped, after its table has let go of them.
impl Drop for Rows {
    fn drop(&mut self) {
        let (Some(contents), mut panic) = (self.contents.get(), FirstPanic::default()) else { return };
        for at in (0..SHARDS).filter(|&at| self.shards[at].get().is_some()) {
            for (number, chunk) in self.write(at, contents, std::mem::take).chunks.into_iter().enumerate() {
                let used =
                    if contents.needs_release { contents.plan.rows_of(number) & !chunk.free } else { 0 };
                // SAFETY: nothing borrows the rows, their owner may drop their values here, and the
                // ids came from a box.
                unsafe {
                    for slot in (0..CHUNK).take_while(|_| used != 0).filter(|slot| used >> slot & 1 != 0) {
                        let cells = chunk.cells.as_ref().expect("a chunk in use has cells").0;
                        let row = Row::in_blocks(cells, slot, contents.schema.row_size, contents.plan.width);
                        AnyRow::new(contents.key, contents.schema, row, false).release(&mut panic);
                    }
                    drop(Box::from_raw(chunk.ids.as_ptr()));
                }
            }
        }
    }
}
