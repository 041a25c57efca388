//! The concurrent map from a shared host to its record: a `DashMap`, which is the authority, and
//! its read index.
//!
//! The shards are locked directly, for two reasons. A leaf of the index must belong to one shard,
//! whose lock then covers both. And neighbouring hosts tend to die together, so a sweep can unlink
//! several under one lock.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use dashmap::{DashMap, SharedValue};
use foldhash::fast::FixedState;

use super::Record;
use super::directory::Page;
use super::index::Index;
use crate::associations::Heap;
use crate::release::Fault;
use crate::sync::const_fn;

#[inline]
fn hash(number: usize) -> u64 {
    FixedState::default().hash_one(number)
}

/// Holds records, but leaves destroying them to its owner. `SHARDS` is a power of two above one.
#[repr(C)]
pub(crate) struct Map<const SHARDS: usize> {
    index: Index<(), SHARDS>,
    /// An entry is one word, because a record knows its host's number.
    authority: OnceLock<DashMap<Record, (), FixedState>>,
}

impl<const SHARDS: usize> Map<SHARDS> {
    const_fn! {
        pub(crate) fn new() -> Self {
            Self { index: Index::new(), authority: OnceLock::new() }
        }
    }

    #[inline]
    fn authority(&self) -> &DashMap<Record, (), FixedState> {
        self.authority.get_or_init(|| DashMap::with_hasher_and_shard_amount(FixedState::default(), SHARDS))
    }

    #[inline(always)]
    fn shard(number: usize) -> usize {
        Page::<SHARDS>::of(number).shard()
    }

    /// The caller must borrow the host, and may use the record for as long as it does.
    #[inline(always)]
    pub(crate) fn find(&self, number: usize) -> Option<Record> {
        self.index.find(number, (), |number, ()| self.ask_authority(number))
    }

    fn ask_authority(&self, number: usize) -> Option<Record> {
        let records = self.authority().shards()[Self::shard(number)].read();
        records.get(hash(number), |(filed, _)| filed.number() == number).map(|(filed, _)| *filed)
    }

    /// Files a record from the heap. If another thread has filed one for the same host, this one is
    /// destroyed and that one is the error.
    #[inline]
    pub(super) fn insert(&self, record: Record) -> Result<(), Record> {
        let (number, shard) = (record.number(), Self::shard(record.number()));
        let mut records = self.authority().shards()[shard].write();
        // SAFETY: this shard is locked.
        let first = unsafe { self.index.get_or_insert(number, (), || record) };
        if first != record {
            drop(records);
            // SAFETY: the record was never shared.
            unsafe { record.destroy(&Heap, &mut Fault::default()) };
            return Err(first);
        }
        records.insert(hash(number), (record, SharedValue::new(())), |(filed, _)| hash(filed.number()));
        Ok(())
    }

    /// # Safety
    ///
    /// The records are filed here, and nobody can borrow their hosts any more.
    #[inline]
    pub(super) unsafe fn unlink(&self, dead: impl Iterator<Item = Record>) {
        let mut dead = dead.map(|record| (Self::shard(record.number()), record)).peekable();
        while let Some(&(shard, _)) = dead.peek() {
            let mut records = self.authority().shards()[shard].write();
            while let Some((_, record)) = dead.next_if(|&(next, _)| next == shard) {
                records.remove_entry(hash(record.number()), |(filed, _)| *filed == record);
                // SAFETY: this shard is locked; the rest is passed on to the caller.
                unsafe { self.index.remove(record.number()) };
            }
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.authority.get().map_or(0, DashMap::len)
    }

    /// `visit` runs under a shard's lock, which keeps the record live. It must run no user code.
    pub(crate) fn for_each(&self, mut visit: impl FnMut(Record)) {
        self.authority.get().into_iter().flatten().for_each(|entry| visit(*entry.key()));
    }

    /// Gives memory back if most of it is unused. The index keeps its own.
    pub(super) fn shrink(&self) {
        let Some(map) = self.authority.get() else { return };
        for shard in map.shards() {
            let mut records = shard.write();
            if records.len() < records.buckets() / 8 {
                records.shrink_to(0, |(filed, _)| hash(filed.number()));
            }
        }
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests;
