//! One key's rows: for each host, an id and a cell for each property. They lie in shards, which
//! readers reach through an index, and writers under a lock.

use std::sync::OnceLock;

use once_cell::race::OnceBox;

use super::chunk::RowRef;
use super::contents::{Burden, Contents};
use super::index::Index;
use super::key::RawKey;
use super::lock::{Kept, Lock};
use super::plan::{CHUNK, Plan, SHARDS};
use super::schema::{Row, Schema};
use super::shard::Shard;
use super::versions::Versions;
use crate::hint::{out_of_line, rarely};
use crate::panics::FirstPanic;
use crate::sync::{array_of, const_fn};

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
        let (rows, at) = (self.rows(), self.parts().0.shard % SHARDS);
        // SAFETY: by the contract of `prepare`. Nothing here comes back in.
        unsafe {
            rows.shard(at).with_and_keep(
                self.contents().plan.is_local,
                kept,
                #[inline(always)]
                |shard| {
                    shard.hide(rows.indexes(at), self);
                    if and_free {
                        shard.free(self);
                    }
                },
            );
        }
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
        let (cells, row) = index.find(id, plan.hash(id), ask)?;
        Some(Row::in_blocks(cells, row % CHUNK, row_size, plan.width))
    }

    /// The same, for a plan by which every host has a hint.
    #[inline(always)]
    pub(super) fn hinted(&self, id: usize, plan: Plan) -> Option<RowRef> {
        self.indexes[plan.shard_of(id)].get()?.hinted(id, plan.hash(id))
    }

    /// The hosts that have rows.
    pub(super) fn ids(&self) -> impl Iterator<Item = usize> {
        self.indexes.iter().filter_map(Versions::get).flat_map(Index::ids)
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
    pub(super) fn indexes(&self, shard: usize) -> &Versions<Index> {
        &self.indexes[shard]
    }

    #[inline(always)]
    fn shard(&self, shard: usize) -> &Lock<Shard> {
        self.shards[shard].get_or_init(|| Box::new(Lock::new(Shard::new())))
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
        // SAFETY: by the contract of `prepare`. Nothing here comes back in.
        unsafe {
            rows.shard(at).with(
                plan.is_local,
                #[inline(always)]
                |shard| shard.insert(rows, at, contents, plan, id),
            )
        }
    }
}

/// Only a scope's rows are dropped, after its table has let go of them.
impl Drop for Rows {
    fn drop(&mut self) {
        if self.contents.get().is_none_or(|contents| contents.burden == Burden::Nothing) {
            return;
        }
        let mut panic = FirstPanic::default();
        for shard in self.shards.iter().filter_map(OnceBox::get) {
            // SAFETY: nothing borrows the rows, and their owner may drop their values here.
            unsafe {
                shard.with(true, |shard| {
                    shard.rows_in_use().for_each(|row| row.erased(false).release(&mut panic))
                });
            }
        }
    }
}
