//! The association table: a `DashMap` from each `Arc` or `Rc` host to its rows.
//!
//! A live host's entry only grows. Whoever takes a dead host's entry out of the map owns its rows,
//! and `release_entry` is the one way from there to freed memory.

use std::hash::{BuildHasherDefault, Hasher};
use std::marker::PhantomData;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::fence;
use std::time::{Duration, Instant};

use dashmap::DashMap;
use parking_lot::Mutex;

use super::barrier::{self, Ticket};
use super::column::{AnyCell, AnyRow};
use super::drops::{Garbage, release_fully};
use super::entry::RowSet;
use super::key::RawKey;
use super::rows::{Prepared, RowRef, SHARDS, shard_of};
use super::tether::{AnyWeak, SharedPointer, Tether, address_of};
use super::threading::{Atomic, Nonatomic, Threading};
use super::trie::spread;
use crate::panics::FirstPanic;

/// How many dead hosts share a barrier.
const LIMBO: usize = 1024;
/// How long one waits for company, if it has lent values, whose size is unknown.
const LENT_PATIENCE: Duration = Duration::from_millis(10);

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

/// A host that has been seen to be dead.
pub(crate) struct Dead<T>(Tether<T>, Ticket);

/// What a dead host leaves, if releasing that may run user code.
pub(crate) enum Remains<T> {
    Host(Dead<T>),
    Values(Values<T>),
}

pub(crate) struct Values<T> {
    /// Apart, so that one value takes one allocation.
    first: Option<Box<dyn Garbage>>,
    others: Vec<Box<dyn Garbage>>,
    links: Vec<Tether<T>>,
}

// SAFETY: they were an `Arc` host's, and so are `Send`.
unsafe impl Send for Values<Atomic> {}

/// A dead host that cannot be found, but must not be freed until a barrier has passed.
struct Husk<T, K> {
    tether: Tether<T>,
    entry: Entry<K>,
    has_values: bool,
}

struct Limbo<T, K> {
    husks: Vec<Husk<T, K>>,
    /// When the first of them came.
    since: Option<Instant>,
}

/// Its hosts and values suit the threading `T`.
pub(crate) struct Table<T, K = ()> {
    map: OnceLock<DashMap<usize, Entry<K>, BuildHasherDefault<AddressHasher>>>,
    limbo: Mutex<Limbo<T, K>>,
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

impl<T: Threading> Tether<T> {
    const NEEDS_BARRIER: bool = barrier::IS_NEEDED && T::ATOMIC;

    #[inline]
    pub(crate) fn into_dead(self) -> Result<Dead<T>, Self> {
        if !self.is_dead() {
            return Err(self);
        }
        fence(Acquire);
        Ok(Dead(self, Ticket::now(Self::NEEDS_BARRIER)))
    }
}

impl<T: Threading, K: Keep> Table<T, K> {
    pub(super) const fn new() -> Self {
        let limbo = Mutex::new(Limbo { husks: Vec::new(), since: None });
        Self { map: OnceLock::new(), limbo, threading: PhantomData }
    }

    /// The caller borrows the host.
    #[cold]
    pub(super) fn find(&self, host: usize, key: &RawKey) -> Option<RowRef> {
        let rows = &self.map.get()?.get(&host)?.rows;
        rows.position(key).ok().map(|position| rows.rows()[position])
    }

    /// The caller borrows the host.
    pub(super) fn rows_of(&self, host: usize) -> Vec<RowRef> {
        self.map
            .get()
            .and_then(|map| map.view(&host, |_, entry| entry.rows.rows().to_vec()))
            .unwrap_or_default()
    }

    /// Finds the host's row among `rows`, or adds it. A new host leaves a tether in `newcomer`, for the
    /// sweep to watch. So does one that is first given a key whose values may run user code.
    ///
    /// # Safety
    ///
    /// The rows outlive every use of the table, and their values suit `T`. No other table has rows
    /// there for this host.
    #[inline]
    pub(super) unsafe fn attach<P: SharedPointer>(
        &self,
        host: &P,
        rows: &Prepared<'_>,
        keep: impl FnOnce() -> K,
        newcomer: &mut Option<Tether<T>>,
    ) -> RowRef {
        let shards = if K::IS_GLOBAL { SHARDS } else { 4 };
        let map = self.map.get_or_init(|| DashMap::with_hasher_and_shard_amount(Default::default(), shards));
        let (address, has_destructors) = (address_of(host), rows.1.runs_user_code != 0);
        match map.entry(address) {
            dashmap::Entry::Vacant(entry) => {
                *newcomer = Some(Tether::new(host, K::IS_GLOBAL));
                let row = rows.insert(address).0;
                entry.insert(Entry { rows: RowSet::new(row), keep: keep() });
                row
            }
            dashmap::Entry::Occupied(mut entry) => {
                let own = &mut entry.get_mut().rows;
                let position = match own.position(rows.1.key) {
                    Ok(position) => return own.rows()[position],
                    Err(position) => position,
                };
                let is_first =
                    has_destructors && own.rows().iter().all(|row| row.contents().runs_user_code == 0);
                let row = rows.insert(address).0;
                own.insert(position, row);
                *newcomer = is_first.then(|| Tether::new(host, false));
                row
            }
        }
    }

    /// Releases the host if that runs no user code and kills no other. Says whether it had an entry.
    ///
    /// Otherwise, if `is_handed_over`, it tries to free all but the values that do. Another thread can
    /// then drop those without touching what this one is writing.
    #[inline]
    pub(crate) fn release_if_plain(&self, dead: Dead<T>, is_handed_over: bool) -> Result<bool, Remains<T>> {
        let (mut has_values, mut is_plain, mut is_taken) = (false, true, true);
        let entry = self.take_if(&dead, |entry| {
            has_values = Self::droppable(entry, true).any(|(row, _)| row.cells().any(AnyCell::needs_release));
            is_plain = !has_values || !Self::has_consequences(entry, |_| true);
            // Only the global table's values are `'static`.
            is_taken = is_plain || (is_handed_over && K::IS_GLOBAL && !Self::needs_barrier_first(entry));
            is_taken
        });
        if !is_taken {
            return Err(Remains::Host(dead));
        }
        let (mut values, mut panic) =
            (Values { first: None, others: Vec::new(), links: Vec::new() }, FirstPanic::default());
        let had_entry = self.release_entry(dead, entry, has_values, |cell| {
            // SAFETY: the host is dead, and this thread owns its entry.
            unsafe {
                if is_plain {
                    return panic.catch(|| (cell.column.release)(cell));
                }
                panic.catch(|| values.links.extend(Self::owned_host(cell)));
                values.others.extend((cell.column.take)(cell).and_then(|value| values.first.replace(value)));
            }
        });
        if is_plain { Ok(had_entry) } else { Err(Remains::Values(values)) }
    }

    /// Releases what is left of a host, and adds to `links` the hosts that may have died with it.
    /// Says whether there was anything.
    pub(crate) fn release(
        &self,
        remains: Remains<T>,
        links: &mut Vec<Tether<T>>,
        panic: &mut FirstPanic,
    ) -> bool {
        let dead = match remains {
            Remains::Host(dead) => dead,
            Remains::Values(mut values) => {
                links.append(&mut values.links);
                for value in values.others.into_iter().chain(values.first) {
                    panic.catch(|| release_fully(|| drop(value)));
                }
                return true;
            }
        };
        let entry = self.take_if(&dead, |_| true);
        self.release_entry(dead, entry, true, |cell| {
            panic.catch(|| links.extend(Self::owned_host(cell)));
            // SAFETY: the host is dead, and this thread owns its entry.
            panic.catch(|| release_fully(|| unsafe { (cell.column.release)(cell) }));
        })
    }

    fn owned_host(cell: AnyCell<'_>) -> Option<Tether<T>> {
        (cell.column.owned_host)(cell).and_then(Tether::if_admitted)
    }

    /// A cell's latch orders the accesses to a value that is not lent, so only a lent one waits for a barrier.
    #[inline]
    fn needs_barrier_first(entry: &Entry<K>) -> bool {
        Tether::<T>::NEEDS_BARRIER && Self::has_consequences(entry, |cell| cell.column.is_lent)
    }

    #[inline]
    fn take_if(&self, dead: &Dead<T>, is_wanted: impl FnOnce(&Entry<K>) -> bool) -> Option<Entry<K>> {
        self.map.get()?.remove_if(&dead.0.address(), |_, entry| is_wanted(entry)).map(|(_, entry)| entry)
    }

    /// A dead host's rows that have something to drop. Until a barrier has passed, they must be locked.
    #[inline]
    fn droppable(entry: &Entry<K>, is_settled: bool) -> impl Iterator<Item = (AnyRow<'_>, u8)> {
        let rows = entry.rows.rows().iter().filter(|row| row.contents().needs_release);
        // SAFETY: the rows are in use while the entry lasts, and a `Dead<T>` may drop their values.
        rows.map(move |row| (unsafe { row.erased(!is_settled) }, row.contents().runs_user_code))
    }

    /// Whether dropping some chosen value of a dead host may run user code, or kill another host.
    #[inline]
    fn has_consequences(entry: &Entry<K>, is_chosen: impl Fn(AnyCell<'_>) -> bool) -> bool {
        Self::droppable(entry, !Tether::<T>::NEEDS_BARRIER).any(|(row, runs_user_code)| {
            (0..).zip(row.cells()).filter(|&(_, cell)| cell.needs_release() && is_chosen(cell)).any(
                |(at, cell)| match runs_user_code >> at & 1 {
                    0 => (cell.column.owned_host)(cell).is_some(),
                    _ => (cell.column.has_value)(cell),
                },
            )
        })
    }

    /// `release` is given each cell that it may, and must, empty.
    #[inline(always)]
    fn release_entry(
        &self,
        Dead(tether, death): Dead<T>,
        entry: Option<Entry<K>>,
        has_values: bool,
        mut release: impl FnMut(AnyCell<'_>),
    ) -> bool {
        let Some(entry) = entry else {
            // Whoever took the entry has a tether too.
            Self::cast_off(tether);
            return false;
        };
        let mut is_settled = !Tether::<T>::NEEDS_BARRIER;
        if Self::needs_barrier_first(&entry) {
            death.wait();
            is_settled = true;
        }
        let mut has_lent_values = false;
        for (row, _) in has_values.then(|| Self::droppable(&entry, is_settled)).into_iter().flatten() {
            for cell in row.cells().filter(|cell| cell.needs_release()) {
                if cell.column.is_lent && !is_settled {
                    has_lent_values = true;
                } else {
                    release(cell);
                }
            }
        }
        let husk = Husk { tether, entry, has_values: !is_settled };
        if Tether::<T>::NEEDS_BARRIER {
            self.defer(husk, has_lent_values)
        } else {
            Self::free(husk)
        }
        true
    }

    fn defer(&self, husk: Husk<T, K>, has_lent_values: bool) {
        // SAFETY: the host is dead.
        husk.entry.rows.rows().iter().for_each(|row| unsafe { row.retire(false) });
        let (mut limbo, is_large) = (self.limbo.lock(), husk.tether.is_large());
        limbo.husks.push(husk);
        let since = *limbo.since.get_or_insert_with(Instant::now);
        let is_late = has_lent_values && since.elapsed() >= LENT_PATIENCE;
        if is_large || is_late || limbo.husks.len() >= LIMBO {
            drop(limbo);
            self.flush();
        }
    }

    pub(crate) fn flush_if_older_than(&self, age: Duration) {
        let since = self.limbo.lock().since;
        if since.is_some_and(|since| since.elapsed() >= age) {
            self.flush();
        }
    }

    /// Frees the hosts that wait for a barrier.
    pub(crate) fn flush(&self) {
        let husks =
            std::mem::replace(&mut *self.limbo.lock(), Limbo { husks: Vec::new(), since: None }).husks;
        if !husks.is_empty() {
            Ticket::now(true).wait();
            husks.into_iter().for_each(Self::free);
        }
    }

    /// Any barrier that it needs has passed.
    #[inline(always)]
    fn free(Husk { tether, entry, has_values }: Husk<T, K>) {
        for row in entry.rows.rows() {
            // SAFETY: the host is dead, this thread owns its entry, and no access to it is still under way.
            unsafe {
                if has_values {
                    row.erased(false).release(&mut FirstPanic::default());
                }
                row.retire(true);
            }
        }
        drop(entry);
        Self::cast_off(tether);
    }

    #[inline]
    fn cast_off(tether: Tether<T>) {
        // An `Arc`'s anchor says nothing of the table of `Rc`s, but it is never a `Tether<Nonatomic>`.
        if K::IS_GLOBAL {
            // SAFETY: the host's entry is gone, and so are its ids, or their owner has another tether.
            unsafe { tether.cast_off() };
        }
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

    /// Passes on each host's keys. `visit` runs under a shard's lock, so it must not use the table.
    pub(crate) fn for_each(&self, mut visit: impl FnMut(&mut dyn Iterator<Item = &'static RawKey>)) {
        for entry in self.map.get().into_iter().flatten() {
            visit(&mut entry.rows.rows().iter().map(|row| row.contents().key));
        }
    }

    pub(super) fn for_each_kept(&self, mut visit: impl FnMut(&K)) {
        self.map.get().into_iter().flatten().for_each(|entry| visit(&entry.keep));
    }
}
