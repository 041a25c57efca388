//! The memory of up to 64 rows, and a pointer to one of them.

use std::alloc::{self, Layout};
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;

use super::cell::MAX_ALIGN;
use super::column::AnyRow;
use super::contents::Contents;
use super::plan::{CHUNK, Plan};
use super::rows::Rows;
use super::schema::{Row, Schema};
use crate::sync::{AtomicPtr, AtomicUsize, array_of};

/// An allocation for some blocks of rows.
pub(super) struct Cells(pub(super) NonNull<u8>, Layout);

impl Cells {
    /// They are all unset. `rows` is a multiple of a block's `width`.
    pub(super) fn new(schema: &Schema, rows: usize, width: usize) -> Self {
        let layout = Layout::from_size_align(schema.row_size * rows, MAX_ALIGN).expect("a row is small");
        assert!(layout.size() != 0 && rows % width == 0);
        // SAFETY: the layout is not empty, and has room for the blocks. An unset cell is all zeros, but for loom.
        unsafe {
            let cells =
                NonNull::new(alloc::alloc(layout)).unwrap_or_else(|| alloc::handle_alloc_error(layout));
            // Hidden, or the two calls would become `calloc`, which in glibc has no fast path.
            black_box(cells).write_bytes(0, layout.size());
            if cfg!(assoc_loom) {
                (0..rows).for_each(|slot| schema.init(Row::in_blocks(cells, slot, schema.row_size, width)));
            }
            Self(cells, layout)
        }
    }
}

impl Drop for Cells {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), self.1) };
    }
}

/// Leaves room for a slot and one more bit in a pointer to [`Ids`].
const ALIGN: usize = 2 * CHUNK;

/// The part of a chunk that lasts as long as its `Rows`.
#[repr(C)]
pub(super) struct Ids {
    /// Zero where there is no host.
    pub(super) ids: [AtomicUsize; CHUNK],
    pub(super) cells: AtomicPtr<u8>,
    rows: *const Rows,
    contents: *const Contents,
    pub(super) shard: usize,
    pub(super) number: usize,
    room: *mut (),
}

impl Ids {
    /// The slot and the id of each host.
    pub(super) fn hosts(&self) -> impl Iterator<Item = (usize, usize)> {
        self.ids.iter().map(|id| id.load(Relaxed)).enumerate().filter(|&(_, id)| id != 0)
    }
}

/// Owns an [`Ids`], and aligns it: for glibc, doing that takes longer than the rest of a small scope.
pub(super) struct AlignedIds(NonNull<Ids>);

type Room = MaybeUninit<[u8; size_of::<Ids>() + ALIGN]>;

impl AlignedIds {
    pub(super) fn new(rows: &Rows, contents: &Contents, shard: usize, number: usize) -> Self {
        let room = NonNull::<Room>::from(Box::leak(Box::new_uninit())).cast::<()>();
        let (ids, cells) = (array_of![AtomicUsize::new(0); CHUNK], AtomicPtr::new(ptr::null_mut()));
        // SAFETY: the room is large enough, wherever it begins.
        unsafe {
            let aligned = room.byte_add(room.addr().get().wrapping_neg() % ALIGN).cast();
            aligned.write(Ids { ids, cells, rows, contents, shard, number, room: room.as_ptr() });
            Self(aligned)
        }
    }

    #[inline(always)]
    pub(super) fn pointer(&self) -> NonNull<Ids> {
        self.0
    }

    #[inline(always)]
    pub(super) fn get(&self) -> &Ids {
        // SAFETY: `new` wrote it.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for AlignedIds {
    fn drop(&mut self) {
        // SAFETY: it came from a box.
        drop(unsafe { Box::from_raw(self.get().room.cast::<Room>()) });
    }
}

/// A row that is in use, as a pointer to its chunk's ids with its slot added. The lowest bit is clear.
#[derive(Clone, Copy)]
pub(super) struct RowRef(pub(super) NonNull<()>);

impl RowRef {
    #[inline(always)]
    pub(super) fn new(ids: NonNull<Ids>, slot: usize) -> Self {
        Self(ids.cast().map_addr(|address| address | (slot << 1)))
    }

    #[inline(always)]
    pub(super) fn parts<'r>(self) -> (&'r Ids, usize) {
        let ids = self.0.as_ptr().map_addr(|address| address & !(ALIGN - 1));
        // SAFETY: a `RowRef` is kept only while its row is in use, and so while its `Rows` lives.
        (unsafe { &*ids.cast() }, self.0.addr().get() % ALIGN / 2)
    }

    #[inline(always)]
    pub(super) fn rows<'r>(self) -> &'r Rows {
        // SAFETY: as in `parts`. `Rows` that have a row do not move.
        unsafe { &*self.parts().0.rows }
    }

    #[inline(always)]
    pub(super) fn contents<'r>(self) -> &'r Contents {
        // SAFETY: they are a part of the `Rows`.
        unsafe { &*self.parts().0.contents }
    }

    /// Its chunk's cells, and its slot.
    #[inline(always)]
    pub(super) fn cells(self) -> (NonNull<u8>, usize) {
        let (ids, slot) = self.parts();
        // SAFETY: a chunk that has a row in use has cells.
        (unsafe { NonNull::new_unchecked(ids.cells.load(Relaxed)) }, slot)
    }

    #[inline(always)]
    pub(super) fn row(self) -> Row {
        self.row_by(self.contents().schema, self.contents().plan)
    }

    /// The same, where the rows' schema and plan are constants.
    #[inline(always)]
    pub(super) fn row_by(self, schema: &Schema, plan: Plan) -> Row {
        let (cells, slot) = self.cells();
        Row::in_blocks(cells, slot, schema.row_size, plan.width)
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
}
