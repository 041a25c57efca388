//! The concurrent map from a shared host to its record: a `DashMap`, which is the authority, and
//! its read index.
//!
//! Each shard of the index is written only under the lock of the `DashMap` shard with its number.

use std::borrow::Borrow;
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::sync::OnceLock;

use crossbeam_utils::CachePadded;
use dashmap::{DashMap, Entry};

use super::Record;
use super::index::{Index, Page};
use crate::associations::{Heap, SPREAD};
use crate::release::Fault;
use crate::sync::{array_of, const_fn};

/// A record as the `DashMap`'s key. It is one word, because the record knows its host's number.
struct Filed(Record);

impl Borrow<usize> for Filed {
    #[inline]
    fn borrow(&self) -> &usize {
        self.0.number()
    }
}

impl PartialEq for Filed {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.number() == other.0.number()
    }
}

impl Eq for Filed {}

impl Hash for Filed {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.number().hash(state);
    }
}

/// Sends a whole leaf's numbers to one shard, which `DashMap` picks by the bits below the top seven.
#[derive(Default)]
struct ByPage<const SHARDS: usize>(usize);

impl<const SHARDS: usize> Hasher for ByPage<SHARDS> {
    fn write(&mut self, _: &[u8]) {
        unreachable!("only numbers are hashed");
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        let mixed = number.wrapping_mul(SPREAD);
        let offset = usize::BITS - 7 - SHARDS.ilog2();
        let mixed = mixed ^ mixed >> (usize::BITS / 2);
        self.0 = mixed & !((SHARDS - 1) << offset) | Page::<SHARDS>::of(number).shard() << offset;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0 as u64
    }
}

type Authority<const SHARDS: usize> = DashMap<Filed, (), BuildHasherDefault<ByPage<SHARDS>>>;

/// Holds records, but leaves destroying them to its owner. `SHARDS` is a power of two above one.
#[repr(C)]
pub(crate) struct Map<const SHARDS: usize> {
    index: [CachePadded<Index<(), SHARDS>>; SHARDS],
    authority: OnceLock<Authority<SHARDS>>,
}

impl<const SHARDS: usize> Map<SHARDS> {
    const_fn! {
        pub(crate) fn new() -> Self {
            Self { index: array_of![CachePadded::new(Index::new()); SHARDS], authority: OnceLock::new() }
        }
    }

    #[inline]
    fn authority(&self) -> &Authority<SHARDS> {
        self.authority.get_or_init(|| {
            let map = DashMap::with_hasher_and_shard_amount(BuildHasherDefault::new(), SHARDS);
            let shard_bits = |shard: usize| shard << (usize::BITS - 7 - SHARDS.ilog2());
            let picks = |shard| {
                [shard_bits(shard), shard_bits(shard) | !shard_bits(SHARDS - 1)]
                    .map(|hash| map.determine_shard(hash))
            };
            assert!(
                (0..SHARDS).all(|shard| picks(shard) == [shard; 2]),
                "`DashMap` no longer picks shards as the index needs"
            );
            map
        })
    }

    #[inline(always)]
    fn index(&self, number: usize) -> &Index<(), SHARDS> {
        &self.index[Page::<SHARDS>::of(number).shard()]
    }

    /// The caller must borrow the host, and may use the record for as long as it does.
    #[inline(always)]
    pub(crate) fn find(&self, number: usize) -> Option<Record> {
        self.index(number)
            .find(number, (), |number, ()| self.authority().get(&number).map(|entry| entry.key().0))
    }

    /// Files a record from the heap. If another thread has filed one for the same host, this one is
    /// destroyed and that one is the error.
    #[inline]
    pub(super) fn insert(&self, record: Record) -> Result<(), Record> {
        let number = *record.number();
        let first = match self.authority().entry(Filed(record)) {
            Entry::Occupied(entry) => entry.key().0,
            Entry::Vacant(entry) => {
                // SAFETY: the entry holds the lock of this shard, and is vacant.
                unsafe { self.index(number).insert(number, (), record) };
                entry.insert(());
                return Ok(());
            }
        };
        // SAFETY: the record was never shared.
        unsafe { record.destroy(&Heap, &mut Fault::default()) };
        Err(first)
    }

    /// # Safety
    ///
    /// Nobody can borrow the record's host any more.
    #[inline]
    pub(super) unsafe fn unlink(&self, record: Record) {
        let number = record.number();
        self.authority().remove_if(number, |_, ()| {
            // SAFETY: `remove_if` holds the lock of this shard, and has found the record.
            unsafe { self.index(*number).remove(*number) };
            true
        });
    }

    pub(crate) fn len(&self) -> usize {
        self.authority.get().map_or(0, DashMap::len)
    }

    /// `visit` runs under a shard's lock, which keeps the record live. It must run no user code.
    pub(crate) fn for_each(&self, mut visit: impl FnMut(Record)) {
        self.authority.get().into_iter().flatten().for_each(|entry| visit(entry.key().0));
    }

    /// Gives memory back if most of it is unused. The index keeps its own.
    pub(super) fn shrink(&self) {
        if let Some(map) = self.authority.get().filter(|map| map.len() < map.capacity() / 4) {
            map.shrink_to_fit();
        }
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests;
