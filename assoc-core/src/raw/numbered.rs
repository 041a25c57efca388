//! Rows for hosts that have been given consecutive numbers, and so need no ids or hints.
//!
//! Orderings: publishing a chunk releases its contents, and finding it acquires them.

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::chunk::Cells;
use super::column::AnyRow;
use super::key::RawKey;
use super::schema::{Row, Schema};
use super::versions::Versions;
use crate::panics::FirstPanic;
use crate::sync::{AtomicPtr, BriefMutex};

pub(super) const CHUNK: usize = 32;

/// From a number to the chunk that has it. It does not own the chunks.
pub(super) struct Chunks(Versions<Box<[AtomicPtr<u8>]>>);

impl Chunks {
    pub(super) fn new() -> Self {
        Self(Versions::new())
    }

    #[inline(always)]
    pub(super) fn get(&self, number: usize) -> Option<NonNull<u8>> {
        NonNull::new(self.0.get()?.get(number / CHUNK)?.load(Acquire))
    }

    /// Writers must take turns.
    #[cold]
    pub(super) fn set(&self, number: usize, chunk: NonNull<u8>) {
        let (old, at) = (self.0.get().map_or(&[][..], |chunks| chunks), number / CHUNK);
        if at >= old.len() {
            let copy = |at| {
                AtomicPtr::new(old.get(at).map_or(ptr::null_mut(), |old: &AtomicPtr<u8>| old.load(Relaxed)))
            };
            self.0.publish((0..2 * (at + 4)).map(copy).collect());
        }
        self.0.get().expect("published above")[at].store(chunk.as_ptr(), Release);
    }
}

/// One key's rows for the numbers of one interner. A chunk is all unset cells when it is published.
pub(super) struct NumberedRows {
    key: &'static RawKey,
    schema: &'static Schema,
    chunks: Chunks,
    owned: BriefMutex<Vec<Cells>>,
}

impl NumberedRows {
    pub(super) fn new(key: &'static RawKey, schema: &'static Schema) -> Self {
        Self { key, schema, chunks: Chunks::new(), owned: BriefMutex::new(Vec::new()) }
    }

    /// `row_size` is the schema's.
    #[inline(always)]
    pub(super) fn find(&self, number: usize, row_size: usize) -> Option<Row> {
        Some(Row::in_blocks(self.chunks.get(number)?, number % CHUNK, row_size, CHUNK))
    }

    #[cold]
    pub(super) fn insert(&self, number: usize) -> Row {
        let (mut owned, row_size) = (self.owned.lock(), self.schema.row_size);
        if let Some(row) = self.find(number, row_size) {
            return row;
        }
        let cells = Cells::new(self.schema, CHUNK, CHUNK);
        self.chunks.set(number, cells.0);
        let row = Row::in_blocks(cells.0, number % CHUNK, row_size, CHUNK);
        owned.push(cells);
        row
    }
}

impl Drop for NumberedRows {
    fn drop(&mut self) {
        let (mut panic, needs_release) =
            (FirstPanic::default(), self.schema.columns().any(|(column, _)| column.needs_release));
        for cells in self.owned.lock().iter().filter(|_| needs_release) {
            for row in (0..CHUNK).map(|slot| Row::in_blocks(cells.0, slot, self.schema.row_size, CHUNK)) {
                // SAFETY: nothing borrows the rows, and their scope may drop their values here.
                unsafe { AnyRow::new(self.key, self.schema, row, false).release(&mut panic) };
            }
        }
    }
}
