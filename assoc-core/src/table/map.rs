//! The concurrent map from host to record: a `DashMap`, which is the authority, and its read index.
//!
//! Each shard of the index is written only under the lock of the `DashMap` shard with its number.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::OnceLock;

use dashmap::{DashMap, Entry};
use foldhash::fast::FixedState;

use super::index::{Index, Lookup};
use super::{Identity, Record};
use crate::associations::Heap;
use crate::release::Fault;
use crate::sync::{array_of, const_fn};

#[inline(always)]
pub(super) fn hash_address(address: usize) -> u64 {
    FixedState::default().hash_one(address)
}

/// A record as the `DashMap`'s key. It is one word, because the record knows its own address.
struct Filed(Record);

/// Lets an [`Identity`] be looked up among [`Filed`] records.
trait Identified {
    fn identity(&self) -> Identity;
}

impl Identified for Filed {
    #[inline]
    fn identity(&self) -> Identity {
        self.0.identity()
    }
}

impl Identified for Identity {
    fn identity(&self) -> Identity {
        *self
    }
}

impl<'a> Borrow<dyn Identified + 'a> for Filed {
    fn borrow(&self) -> &(dyn Identified + 'a) {
        self
    }
}

impl PartialEq for dyn Identified + '_ {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for dyn Identified + '_ {}

impl Hash for dyn Identified + '_ {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.identity().address);
    }
}

impl PartialEq for Filed {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.identity() == other.identity()
    }
}

impl Eq for Filed {}

impl Hash for Filed {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_usize(self.0.address());
    }
}

/// Holds records, but leaves destroying them to its owner. `SHARDS` is a power of two above one.
pub(crate) struct Map<const SHARDS: usize> {
    index: [Index; SHARDS],
    authority: OnceLock<DashMap<Filed, (), FixedState>>,
}

impl<const SHARDS: usize> Map<SHARDS> {
    const_fn! {
        pub(crate) fn new() -> Self {
            Self { index: array_of![Index::new(); SHARDS], authority: OnceLock::new() }
        }
    }

    #[inline]
    fn authority(&self) -> &DashMap<Filed, (), FixedState> {
        self.authority.get_or_init(|| DashMap::with_hasher_and_shard_amount(FixedState::default(), SHARDS))
    }

    /// The bits below the top seven, as in `DashMap`.
    #[inline(always)]
    fn shard(hash: usize) -> usize {
        hash << 7 >> (usize::BITS - SHARDS.ilog2())
    }

    /// The shard of the index that the `DashMap`'s lock for `hash` protects.
    #[inline]
    fn writable_index(&self, hash: usize) -> &Index {
        assert_eq!(self.authority().determine_shard(hash), Self::shard(hash));
        &self.index[Self::shard(hash)]
    }

    /// The caller must borrow the host, and may use the record for as long as it does.
    #[inline(always)]
    pub(crate) fn find(&self, host: Identity) -> Option<Record> {
        let hash = hash_address(host.address) as usize;
        match self.index[Self::shard(hash)].glance(hash, host.address) {
            Lookup::Found(record) if host.has_type_of(record) => Some(record),
            Lookup::Absent => None,
            _ => self.find_slowly(host),
        }
    }

    #[cold]
    #[inline(never)]
    fn find_slowly(&self, host: Identity) -> Option<Record> {
        match self.search_index(host) {
            Lookup::Found(record) => Some(record),
            Lookup::Absent => None,
            Lookup::Unsure => self.authority().get::<dyn Identified>(&host).map(|entry| entry.key().0),
        }
    }

    #[inline]
    fn search_index(&self, host: Identity) -> Lookup {
        let hash = hash_address(host.address) as usize;
        self.index[Self::shard(hash)].search(hash, host.address, |record| host.has_type_of(record))
    }

    /// Files a record from the heap. If another thread has filed one for the same host, this one is
    /// destroyed and that one is the error.
    #[inline]
    pub(crate) fn insert(&self, record: Record) -> Result<(), Record> {
        let hash = |address| hash_address(address) as usize;
        let address = record.address();
        let first = match self.authority().entry(Filed(record)) {
            Entry::Occupied(entry) => entry.key().0,
            Entry::Vacant(entry) => {
                // SAFETY: the entry holds the lock of this shard.
                unsafe { self.writable_index(hash(address)).insert(address, record, hash) };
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
        let hash = hash_address(record.address()) as usize;
        self.authority().remove_if(&Filed(record), |_, ()| {
            // SAFETY: `remove_if` holds the lock of this shard, and has found the record.
            unsafe { self.writable_index(hash).remove(hash, record) };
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
