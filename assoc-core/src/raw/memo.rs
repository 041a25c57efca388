//! What a view remembers of its last lookup.
//!
//! In a `LocalScope` it is a plain cell, so the compiler can reduce several accesses through one view
//! to a single lookup. A `Scope`'s view is `Sync`, and remembers nothing.

use std::cell::Cell;

use super::key::RawKey;
use super::schema::Row;

pub trait Memo: Default {
    #[inline(always)]
    fn recall(&self, _key: &RawKey) -> Option<Row> {
        None
    }

    #[inline(always)]
    fn keep(&self, _key: &RawKey, _row: Row) {}
}

impl Memo for () {}

#[derive(Default)]
pub struct LastRow(Cell<Option<(usize, Row)>>);

impl Memo for LastRow {
    #[inline(always)]
    fn recall(&self, key: &RawKey) -> Option<Row> {
        self.0.get().filter(|&(last, _)| last == key.address()).map(|(_, row)| row)
    }

    #[inline(always)]
    fn keep(&self, key: &RawKey, row: Row) {
        self.0.set(Some((key.address(), row)));
    }
}
