//! The rows of one host, in one word.

use std::ptr::NonNull;
use std::slice;

use super::chunk::RowRef;
use super::key::RawKey;

/// One row; or, with the lowest bit set, a box of several in the order of their keys.
pub(super) struct RowSet(RowRef);

impl RowSet {
    #[inline]
    pub(super) fn new(row: RowRef) -> Self {
        Self(row)
    }

    #[inline]
    fn several(&self) -> Option<*mut Vec<RowRef>> {
        (self.0.0.addr().get() & 1 != 0).then(|| self.0.0.as_ptr().wrapping_byte_sub(1).cast())
    }

    #[inline]
    pub(super) fn rows(&self) -> &[RowRef] {
        // SAFETY: the set owns the box.
        self.several().map_or(slice::from_ref(&self.0), |several| unsafe { &*several })
    }

    #[inline]
    pub(super) fn position(&self, key: &RawKey) -> Result<usize, usize> {
        self.rows().binary_search_by_key(&key.address(), |row| row.contents().key.address())
    }

    /// The set has no row of that key.
    #[inline]
    pub(super) fn add(set: &mut Option<Self>, row: RowRef) {
        match set {
            None => *set = Some(Self::new(row)),
            Some(set) => set.insert(set.position(row.contents().key).unwrap_or_else(|at| at), row),
        }
    }

    pub(super) fn insert(&mut self, position: usize, row: RowRef) {
        let several = self.several().unwrap_or_else(|| {
            let mut rows = Box::new(Vec::with_capacity(4));
            rows.push(self.0);
            let several = NonNull::from(Box::leak(rows));
            self.0 = RowRef(several.cast().map_addr(|address| address | 1));
            several.as_ptr()
        });
        // SAFETY: the set owns the box.
        unsafe { (*several).insert(position, row) };
    }
}

impl Drop for RowSet {
    #[inline]
    fn drop(&mut self) {
        if let Some(several) = self.several() {
            // SAFETY: the set owns the box.
            drop(unsafe { Box::from_raw(several) });
        }
    }
}
