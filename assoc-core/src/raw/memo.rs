//! What a view remembers of its last lookup.
//!
//! In a `LocalScope` it is a plain cell, so the compiler can reduce several accesses through one view
//! to a single lookup. A `Scope`'s view is `Sync`, and remembers nothing.

use std::cell::Cell;
use std::ptr::NonNull;

use super::key::RawKey;
use super::schema::Row;

pub trait Memo: Default {
    #[inline(always)]
    fn recall(&self, _key: &RawKey, _width: usize) -> Option<Row> {
        None
    }

    #[inline(always)]
    fn keep(&self, _key: &RawKey, _row: Row) {}
}

impl Memo for () {}

#[derive(Default)]
pub struct LastRow(Cell<Option<(usize, NonNull<u8>, usize)>>);

impl Memo for LastRow {
    #[inline(always)]
    fn recall(&self, key: &RawKey, width: usize) -> Option<Row> {
        let (last, block, slot) = self.0.get()?;
        (last == key.address()).then_some(Row { block, slot, width })
    }

    #[inline(always)]
    fn keep(&self, key: &RawKey, row: Row) {
        self.0.set(Some((key.address(), row.block, row.slot)));
    }
}
