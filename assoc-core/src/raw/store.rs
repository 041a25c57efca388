//! A scope's rows, filed by their key and their kind of host.

use std::any::TypeId;

use super::column::AnyRow;
use super::key::RawKey;
use super::schema::{Row, Schema};
use super::trie::{Member, Trie, spread};

/// One key's rows for one kind of host.
pub(super) struct Store<R> {
    key: &'static RawKey,
    hosts: TypeId,
    schema: &'static Schema,
    rows: R,
}

impl<R> Member for Store<R> {}

impl<R> Trie<Store<R>> {
    #[inline(always)]
    pub(super) fn rows(&self, key: &RawKey, hosts: TypeId) -> Option<&R> {
        Some(&self.find(|| Self::hash(key, hosts), |store| store.is(key, hosts))?.0.rows)
    }

    #[inline(always)]
    pub(super) fn provide(
        &self,
        key: &'static RawKey,
        schema: &'static Schema,
        hosts: TypeId,
        new: impl FnOnce() -> R,
    ) -> &R {
        let new = || Store { key, hosts, schema, rows: new() };
        &self.get_or_insert(|| Self::hash(key, hosts), |store| store.is(key, hosts), new).rows
    }

    /// One host's row under each key, which `find` looks up by its size.
    ///
    /// # Safety
    ///
    /// As for [`AnyRow::new`], for as long as the stores are borrowed.
    pub(super) unsafe fn every_row(
        &self,
        hosts: TypeId,
        is_atomic: bool,
        find: impl Fn(&R, usize) -> Option<Row>,
    ) -> Vec<AnyRow<'_>> {
        let mut rows = Vec::new();
        self.for_each(|(store, _)| {
            let row = (store.hosts == hosts).then(|| find(&store.rows, store.schema.row_size)).flatten();
            // SAFETY: passed on to the caller.
            rows.extend(row.map(|row| unsafe { AnyRow::new(store.key, store.schema, row, is_atomic) }));
        });
        rows
    }

    #[inline(always)]
    fn hash(key: &RawKey, hosts: TypeId) -> u64 {
        spread(key.address()) ^ spread(hosts)
    }
}

impl<R> Store<R> {
    #[inline(always)]
    fn is(&self, key: &RawKey, hosts: TypeId) -> bool {
        std::ptr::eq(self.key, key) && self.hosts == hosts
    }
}
