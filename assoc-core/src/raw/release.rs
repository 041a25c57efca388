//! The one way from a dead `Arc` or `Rc` host to freed memory.

use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::fence;
use std::time::{Duration, Instant};

use super::barrier::{self, Ticket};
use super::column::{AnyCell, AnyRow};
use super::contents::Burden;
use super::drops::{Garbage, release_fully};
use super::entry::RowSet;
use super::lock::Kept;
use super::table::{Keep, Table};
use super::tether::Tether;
use super::threading::{Atomic, Threading};
use crate::panics::FirstPanic;

/// How many dead hosts share a barrier.
const LIMBO: usize = 1024;
/// How long one waits for company, if it has lent values, whose size is unknown.
const LENT_PATIENCE: Duration = Duration::from_millis(10);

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
struct Husk<T> {
    tether: Tether<T>,
    entry: RowSet,
    has_values: bool,
}

pub(super) struct Limbo<T> {
    husks: Vec<Husk<T>>,
    /// When the first of them came.
    since: Option<Instant>,
}

impl<T> Limbo<T> {
    pub(super) const EMPTY: Self = Self { husks: Vec::new(), since: None };
}

impl<T: Threading> Dead<T> {
    #[inline]
    pub(super) fn address(&self) -> usize {
        self.0.address()
    }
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
    /// Releases the host if that runs no user code and kills no other. Says whether it had an entry.
    ///
    /// Otherwise, if `is_handed_over`, it tries to free all but the values that do. Another thread can
    /// then drop those without touching what this one is writing.
    #[inline(always)]
    pub(crate) fn release_if_plain<'t>(
        &'t self,
        dead: Dead<T>,
        is_handed_over: bool,
        kept: &mut Kept<'t>,
    ) -> Result<bool, Remains<T>> {
        // A first write takes the map's lock and then its rows', but never those of a direct key.
        let may_keep = self.is_all_direct();
        if !may_keep {
            kept.unlock();
        }
        let (mut has_values, mut is_plain, mut is_taken) = (false, true, true);
        let entry = self.take_if(
            &dead,
            #[inline(always)]
            |entry| {
                if entry.rows().iter().any(|row| row.contents().burden > Burden::Nothing) {
                    (has_values, is_plain) = Self::assess(entry);
                }
                // Only the global table's values are `'static`.
                is_taken = is_plain || (is_handed_over && K::IS_GLOBAL && !Self::needs_barrier_first(entry));
                is_taken
            },
        );
        match (is_taken, has_values) {
            (false, _) => Err(Remains::Host(dead)),
            (true, false) => Ok(self.release_entry(dead, entry, false, may_keep.then_some(kept), |_| {})),
            (true, true) => {
                kept.unlock();
                self.release_or_hand_over(dead, entry, is_plain)
            }
        }
    }

    /// Whether a dead host has values to drop, and whether that has no consequences.
    #[inline(never)]
    fn assess(entry: &RowSet) -> (bool, bool) {
        let has_values = Self::droppable(entry, true).any(|(row, _)| row.cells().any(AnyCell::needs_release));
        (has_values, !has_values || !Self::has_consequences(entry, |_| true))
    }

    #[inline(never)]
    fn release_or_hand_over(
        &self,
        dead: Dead<T>,
        entry: Option<RowSet>,
        is_plain: bool,
    ) -> Result<bool, Remains<T>> {
        let (mut values, mut panic) =
            (Values { first: None, others: Vec::new(), links: Vec::new() }, FirstPanic::default());
        let had_entry = self.release_entry(dead, entry, true, None, |cell| {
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
        self.release_entry(dead, entry, true, None, |cell| {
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
    fn needs_barrier_first(entry: &RowSet) -> bool {
        Tether::<T>::NEEDS_BARRIER && Self::has_consequences(entry, |cell| cell.column.is_lent)
    }

    /// A dead host's rows that have something to drop. Until a barrier has passed, they must be locked.
    #[inline]
    fn droppable(entry: &RowSet, is_settled: bool) -> impl Iterator<Item = (AnyRow<'_>, u8)> {
        let rows = entry.rows().iter().filter(|row| row.contents().burden > Burden::Nothing);
        // SAFETY: the rows are in use while the entry lasts, and a `Dead<T>` may drop their values.
        rows.map(move |row| (unsafe { row.erased(!is_settled) }, row.contents().runs_user_code))
    }

    /// Whether dropping some chosen value of a dead host may run user code, or kill another host.
    #[inline]
    fn has_consequences(entry: &RowSet, is_chosen: impl Fn(AnyCell<'_>) -> bool) -> bool {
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
        entry: Option<RowSet>,
        has_values: bool,
        kept: Option<&mut Kept<'_>>,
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
        if Self::HAS_DIRECT_KEYS && has_values {
            // A destructor may start a sweep, which must not take these rows a second time.
            Self::hide(&entry);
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
            Self::free(husk, kept)
        }
        true
    }

    fn hide(dead: &RowSet) {
        // SAFETY: the host is dead.
        dead.rows().iter().for_each(|row| unsafe { row.retire(false, &mut Kept::default()) });
    }

    fn defer(&self, husk: Husk<T>, has_lent_values: bool) {
        Self::hide(&husk.entry);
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
        let husks = std::mem::replace(&mut *self.limbo.lock(), Limbo::EMPTY).husks;
        if !husks.is_empty() {
            Ticket::now(true).wait();
            husks.into_iter().for_each(|husk| Self::free(husk, None));
        }
    }

    /// Any barrier that it needs has passed.
    #[inline(always)]
    fn free(Husk { tether, entry, has_values }: Husk<T>, mut kept: Option<&mut Kept<'_>>) {
        for row in entry.rows() {
            // SAFETY: the host is dead, this thread owns its entry, and no access to it is still under way.
            unsafe {
                if has_values {
                    row.erased(false).release(&mut FirstPanic::default());
                }
                row.retire(true, kept.as_deref_mut().unwrap_or(&mut Kept::default()));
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
}
