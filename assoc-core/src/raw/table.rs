//! The association table: a `DashMap` from each `Arc` or `Rc` host to its rows, but for those of
//! [`direct`] keys.
//!
//! A live host's rows only grow in number. Whoever takes a dead host's rows out of the table owns them.

use std::hash::{BuildHasherDefault, Hasher};
use std::marker::PhantomData;
use std::sync::OnceLock;

use dashmap::DashMap;
use parking_lot::Mutex;

use super::chunk::RowRef;
use super::contents::Burden;
use super::direct;
use super::entry::RowSet;
use super::key::RawKey;
use super::plan::{Plan, SHARDS, shard_of};
use super::release::{Dead, Limbo};
use super::rows::Prepared;
use super::tether::{AnyWeak, SharedPointer, Tether, address_of};
use super::threading::{Atomic, Nonatomic, Threading};
use super::trie::spread;

/// Puts neighbours in one shard, for the reasons that rows do. `DashMap` takes the shard from the
/// bits below the top seven; were that to change, only speed would.
#[derive(Default)]
struct AddressHasher(usize);

impl Hasher for AddressHasher {
    #[inline]
    fn write_usize(&mut self, address: usize) {
        self.0 = address;
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("every key is a `usize`");
    }

    #[inline]
    fn finish(&self) -> u64 {
        const SHIFT: u32 = usize::BITS - 7 - SHARDS.ilog2();
        spread(self.0) & !((SHARDS as u64 - 1) << SHIFT) | (shard_of(self.0) as u64) << SHIFT
    }
}

/// What an entry has besides its rows.
pub(crate) trait Keep {
    const IS_GLOBAL: bool;
}

/// In the global table, nothing: a tether in the sweep's queue keeps the address.
impl Keep for () {
    const IS_GLOBAL: bool = true;
}

/// In a scope, a `Weak` of its own, by which the host can be listed.
pub(crate) struct Listed {
    pub(super) weak: AnyWeak,
    /// Whether the host's type is known to have no lifetimes.
    pub(super) is_static: bool,
}

impl Keep for Listed {
    const IS_GLOBAL: bool = false;
}

struct Entry<K> {
    rows: RowSet,
    keep: K,
}

/// A host for the sweep to watch.
pub(crate) struct Newcomer<T> {
    pub(crate) tether: Tether<T>,
    pub(crate) burden: Burden,
}

/// Its hosts and values suit the threading `T`.
pub(crate) struct Table<T, K = ()> {
    map: OnceLock<DashMap<usize, Entry<K>, BuildHasherDefault<AddressHasher>>>,
    pub(super) limbo: Mutex<Limbo<T>>,
    threading: PhantomData<*const T>,
}

// SAFETY: its hosts are `Arc`s, and its values `Send`.
unsafe impl<K> Send for Table<Atomic, K> {}
// SAFETY: likewise, and they are reached through locks.
unsafe impl<K> Sync for Table<Atomic, K> {}

struct EveryThreads(Table<Nonatomic>);

// SAFETY: an entry's values are reached only through its host or a tether to it, neither of which
// leaves its thread. Others see only its keys, under the map's locks.
unsafe impl Sync for EveryThreads {}

pub(crate) static ARCS: Table<Atomic> = Table::new();

#[inline(always)]
pub(crate) fn rcs() -> &'static Table<Nonatomic> {
    static RCS: EveryThreads = EveryThreads(Table::new());
    &RCS.0
}

impl<T: Threading, K: Keep> Table<T, K> {
    pub(super) const HAS_DIRECT_KEYS: bool = K::IS_GLOBAL && !T::ATOMIC;

    pub(super) const fn new() -> Self {
        Self { map: OnceLock::new(), limbo: Mutex::new(Limbo::EMPTY), threading: PhantomData }
    }

    /// Whether every row so far is a direct key's.
    #[inline(always)]
    pub(super) fn is_all_direct(&self) -> bool {
        Self::HAS_DIRECT_KEYS && self.map.get().is_none()
    }

    /// The caller borrows the host.
    #[cold]
    pub(super) fn find(&self, host: usize, key: &RawKey) -> Option<RowRef> {
        let rows = &self.map.get()?.get(&host)?.rows;
        rows.position(key).ok().map(|position| rows.rows()[position])
    }

    #[inline(always)]
    fn visit_direct(host: usize, except: Option<&RawKey>, mut visit: impl FnMut(RowRef)) {
        if Self::HAS_DIRECT_KEYS {
            for key in direct::keys() {
                if except.is_none_or(|except| !std::ptr::eq(except, key)) {
                    key.rcs.hinted(host, Plan::RCS).map(&mut visit);
                }
            }
        }
    }

    /// `visit` runs under a shard's lock.
    #[inline]
    fn visit_entry(&self, host: usize, visit: impl FnMut(RowRef)) {
        if let Some(entry) = self.map.get().and_then(|map| map.get(&host)) {
            entry.rows.rows().iter().copied().for_each(visit);
        }
    }

    /// Nobody else can release the host meanwhile. Also says whether it has an entry.
    #[inline(always)]
    pub(super) fn rows_of(&self, host: usize) -> (Option<RowSet>, bool) {
        let mut rows = None;
        self.visit_entry(host, |row| RowSet::add(&mut rows, row));
        let has_entry = rows.is_some();
        Self::visit_direct(host, None, |row| RowSet::add(&mut rows, row));
        (rows, has_entry)
    }

    /// Finds the host's row among `rows`, or adds it. A host is a newcomer with its first row, and
    /// again with the first whose values may run user code.
    ///
    /// # Safety
    ///
    /// The rows outlive every use of the table, and their values suit `T`. No other table has rows
    /// there for this host.
    #[inline(always)]
    pub(super) unsafe fn attach<P: SharedPointer>(
        &self,
        host: &P,
        rows: Prepared<'_>,
        keep: impl FnOnce() -> K,
    ) -> (RowRef, Option<Newcomer<T>>) {
        let (address, key) = (address_of(host), rows.contents.key);
        let (burden, mut before) = (rows.contents.burden, None);
        let mut note = |other: RowRef| before = before.max(Some(other.contents().burden));
        let (row, is_new) = if Self::HAS_DIRECT_KEYS && direct::admit(key) {
            self.visit_entry(address, &mut note);
            rows.insert(address)
        } else {
            self.enter(address, rows, keep, &mut note)
        };
        Self::visit_direct(address, Some(key), note);
        let is_newcomer = is_new && before.is_none_or(|before| burden == Burden::UserCode && before < burden);
        let tether = || Tether::new(host, K::IS_GLOBAL && before.is_none());
        (row, is_newcomer.then(|| Newcomer { tether: tether(), burden }))
    }

    /// Finds the row in the host's entry, or adds it and passes `note` the others. Says whether it is new.
    #[inline(always)]
    fn enter(
        &self,
        host: usize,
        rows: Prepared<'_>,
        keep: impl FnOnce() -> K,
        note: impl FnMut(RowRef),
    ) -> (RowRef, bool) {
        let shards = if K::IS_GLOBAL { SHARDS } else { 4 };
        let map = self.map.get_or_init(|| DashMap::with_hasher_and_shard_amount(Default::default(), shards));
        match map.entry(host) {
            dashmap::Entry::Vacant(entry) => {
                let row = rows.insert(host).0;
                entry.insert(Entry { rows: RowSet::new(row), keep: keep() });
                (row, true)
            }
            dashmap::Entry::Occupied(mut entry) => {
                let own = &mut entry.get_mut().rows;
                let position = match own.position(rows.contents.key) {
                    Ok(position) => return (own.rows()[position], false),
                    Err(position) => position,
                };
                own.rows().iter().copied().for_each(note);
                let row = rows.insert(host).0;
                own.insert(position, row);
                (row, true)
            }
        }
    }

    /// The caller then owns the rows. Those of a direct key can be found until it retires them.
    #[inline(always)]
    pub(super) fn take_if(&self, dead: &Dead<T>, is_wanted: impl FnOnce(&RowSet) -> bool) -> Option<RowSet> {
        let host = dead.address();
        if Self::HAS_DIRECT_KEYS {
            let (rows, has_entry) = self.rows_of(host);
            let rows = rows.filter(is_wanted)?;
            if has_entry {
                self.map.get()?.remove(&host);
            }
            return Some(rows);
        }
        self.map.get()?.remove_if(&host, |_, entry| is_wanted(&entry.rows)).map(|(_, entry)| entry.rows)
    }

    /// Gives back the memory that dead hosts have left.
    pub(crate) fn tidy(&self) {
        if let Some(map) = self.map.get().filter(|map| map.capacity() > 8 * map.len() + 1024) {
            map.shrink_to_fit();
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.map.get().map_or(0, DashMap::len)
    }

    /// The host and the key of every row.
    pub(crate) fn census(&self) -> Vec<(usize, &'static RawKey)> {
        let mut rows: Vec<_> = direct::keys()
            .filter(|_| Self::HAS_DIRECT_KEYS)
            .flat_map(|key| key.rcs.ids().map(move |host| (host, key)))
            .collect();
        for entry in self.map.get().into_iter().flatten() {
            rows.extend(entry.rows.rows().iter().map(|row| (*entry.key(), row.contents().key)));
        }
        rows
    }

    pub(super) fn for_each_kept(&self, mut visit: impl FnMut(&K)) {
        self.map.get().into_iter().flatten().for_each(|entry| visit(&entry.keep));
    }
}
