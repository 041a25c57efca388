//! What a scope owns: rows for each key, kind of view and host type, and a record of its hosts.

use std::any::TypeId;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use once_cell::race::OnceBox;

use super::chunk::RowRef;
use super::column::AnyRow;
use super::family::{Extent, Interned, Unchanging};
use super::interner::{AnyInterner, Interner};
use super::key::RawKey;
use super::numbered::NumberedRows;
use super::plan::{Plan, SHARED_SPACING};
use super::prefetch::prefetch;
use super::roster::Roster;
use super::rows::{Prepared, Rows};
use super::schema::{Row, Schema};
use super::store::Store;
use super::table::{Listed, Newcomer, Table};
use super::tether::{AnyWeak, SharedPointer};
use super::threading::{Sendable, Shareable, Threading};
use super::trie::{Trie, spread};
use crate::panics::FirstPanic;

/// An interner, with its type erased.
struct Handles<'a> {
    interner: Box<dyn AnyInterner + 'a>,
    has_lifetimes: AtomicBool,
}

/// A kind of host that is known by its address.
#[derive(Clone, Copy)]
pub(super) struct Addressed {
    id: TypeId,
    pub(super) plan: Plan,
}

/// Listing met a host whose type has lifetimes.
pub(crate) struct HasLifetimes;

/// Its hosts and values may borrow for `'a`, in which it is invariant, and suit the threading `F`.
pub(crate) struct ScopeRows<'a, F: Threading> {
    by_address: Trie<Store<Rows>>,
    by_number: Trie<Store<NumberedRows>>,
    rosters: Trie<(TypeId, Roster<F>)>,
    interners: Trie<(TypeId, Handles<'a>)>,
    shared: OnceBox<Table<F, Listed>>,
    /// How many numbers went to empty hosts, for values that they lent. Those are not hosts to count.
    pub(super) empties: AtomicUsize,
    marker: PhantomData<(*mut &'a (), F)>,
}

// SAFETY: its values and handles are `Send`, those that threads share are `Sync`, and its locks are
// real. A borrowed host is only an address until it is listed, which checks that it is `Sync`. Its
// sweep has only `Arc`s' tethers.
unsafe impl Send for crate::Scope<'_> {}
// SAFETY: likewise.
unsafe impl Sync for crate::Scope<'_> {}

/// The rows hide `'a` from the compiler. This makes it check that `'a` lasts until they are dropped.
impl<F: Threading> Drop for ScopeRows<'_, F> {
    fn drop(&mut self) {
        let mut panic = FirstPanic::default();
        if let Some(table) = self.shared.get() {
            panic.catch(|| table.flush());
        }
        self.shared = OnceBox::new();
        panic.catch(|| self.by_address = Trie::new());
        panic.catch(|| self.by_number = Trie::new());
        panic.catch(|| self.interners = Trie::new());
    }
}

// In the functions that add rows, the caller vouches that the schema is the key's, that its values
// suit the scope, and that the host's type has no lifetimes if `is_static`.
impl<'a, F: Threading> ScopeRows<'a, F> {
    pub(crate) fn new() -> Self {
        Self {
            by_address: Trie::new(),
            by_number: Trie::new(),
            rosters: Trie::new(),
            interners: Trie::new(),
            shared: OnceBox::new(),
            empties: AtomicUsize::new(0),
            marker: PhantomData,
        }
    }

    #[inline(always)]
    pub(super) fn sized_hosts<T: ?Sized>(host: &T) -> Addressed {
        Addressed { id: typeid::of::<&T>(), plan: Plan::scoped(!F::ATOMIC, size_of_val(host)) }
    }

    #[inline(always)]
    pub(super) fn shared_hosts() -> Addressed {
        enum EveryArcAndRc {}
        Addressed { id: TypeId::of::<EveryArcAndRc>(), plan: Plan::scoped(!F::ATOMIC, SHARED_SPACING) }
    }

    #[inline(always)]
    pub(super) fn find_at(
        &self,
        address: usize,
        hosts: Addressed,
        key: &RawKey,
        row_size: usize,
    ) -> Option<Row> {
        self.by_address.rows(key, hosts.id)?.find(address, row_size, hosts.plan, |_| None)
    }

    #[inline(always)]
    unsafe fn prepare(
        &self,
        hosts: Addressed,
        key: &'static RawKey,
        schema: &'static Schema,
    ) -> Prepared<'_> {
        // SAFETY: a trie's members never move, and a local scope stays on its thread.
        unsafe { self.by_address.provide(key, schema, hosts.id, Rows::new).prepare(key, schema, hosts.plan) }
    }

    #[inline(never)]
    pub(super) unsafe fn attach_sized<T: ?Sized>(
        &self,
        host: &'a T,
        key: &'static RawKey,
        schema: &'static Schema,
        is_static: bool,
    ) -> RowRef {
        prefetch(host);
        let (Addressed { id, plan }, host) = (Self::sized_hosts(host), NonNull::from(host).cast::<()>());
        // SAFETY: passed on to the caller.
        let (row, is_new) =
            unsafe { self.prepare(Addressed { id, plan }, key, schema) }.insert(host.addr().get());
        if is_new {
            let roster =
                &self.rosters.get_or_insert(|| spread(id), |roster| roster.0 == id, || (id, Roster::new())).1;
            if !is_static {
                roster.has_lifetimes.store(true, Relaxed);
            }
            roster.record(host, key);
        }
        row
    }

    pub(super) unsafe fn attach_shared<P: SharedPointer>(
        &self,
        host: &P,
        key: &'static RawKey,
        schema: &'static Schema,
        is_static: bool,
    ) -> (Row, Option<Newcomer<F>>) {
        let (table, keep) = (self.shared.get_or_init(|| Box::new(Table::new())), || Listed {
            weak: AnyWeak::new(host),
            is_static,
        });
        // SAFETY: the table is dropped before the rows, and is the only one that uses them.
        let (row, newcomer) =
            unsafe { table.attach(host, self.prepare(Self::shared_hosts(), key, schema), keep) };
        (row.row(), newcomer)
    }

    pub(crate) fn table(&self) -> Option<&Table<F, Listed>> {
        self.shared.get()
    }

    #[inline(always)]
    fn interner<'s, I: Interned<'a>>(handles: &'s Handles<'a>) -> &'s Interner<I::Handle> {
        // SAFETY: it is filed under `I`'s id.
        unsafe { &*std::ptr::from_ref(&*handles.interner).cast() }
    }

    #[inline(always)]
    fn handles<I: Interned<'a>>(&self) -> Option<&Handles<'a>> {
        Some(&self.interners.find(|| spread(I::id()), |handles| handles.0 == I::id())?.0.1)
    }

    #[inline(always)]
    pub(super) fn number<I: Interned<'a>>(&self, handle: &I::Handle) -> Option<usize> {
        Self::interner::<I>(self.handles::<I>()?).find(handle)
    }

    /// The handle suits the scope's threading.
    #[inline]
    pub(super) unsafe fn intern<I: Interned<'a>>(&self, handle: &I::Handle, is_static: bool) -> usize {
        let new = || {
            // SAFETY: a local scope stays on its thread.
            let interner = Box::new(unsafe { Interner::<I::Handle>::new(!F::ATOMIC) });
            (I::id(), Handles { interner, has_lifetimes: AtomicBool::new(false) })
        };
        let handles =
            &self.interners.get_or_insert(|| spread(I::id()), |handles| handles.0 == I::id(), new).1;
        if !is_static {
            handles.has_lifetimes.store(true, Relaxed);
        }
        Self::interner::<I>(handles).intern(handle)
    }

    #[inline(always)]
    pub(super) fn find_numbered(
        &self,
        number: usize,
        hosts: TypeId,
        key: &RawKey,
        row_size: usize,
    ) -> Option<Row> {
        self.by_number.rows(key, hosts)?.find(number, row_size)
    }

    #[inline]
    pub(super) unsafe fn attach_numbered(
        &self,
        number: usize,
        hosts: TypeId,
        key: &'static RawKey,
        schema: &'static Schema,
    ) -> Row {
        let rows = self.by_number.provide(key, schema, hosts, || NumberedRows::new(key, schema));
        rows.find(number, schema.row_size).unwrap_or_else(|| rows.insert(number))
    }

    /// The rows of a host, which is borrowed for as long as they are.
    pub(super) unsafe fn rows_at(&self, address: usize, hosts: Addressed) -> Vec<AnyRow<'_>> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.by_address
                .every_row(hosts.id, F::ATOMIC, |rows, size| rows.find(address, size, hosts.plan, |_| None))
        }
    }

    pub(super) fn rows_numbered(&self, number: Option<usize>, hosts: TypeId) -> Vec<AnyRow<'_>> {
        // SAFETY: such rows last as long as the scope.
        unsafe { self.by_number.every_row(hosts, F::ATOMIC, |rows, size| rows.find(number?, size)) }
    }

    pub(crate) fn len(&self) -> usize {
        let mut len = self.table().map_or(0, Table::len);
        self.interners.for_each(|((_, handles), _)| len += handles.interner.len());
        self.rosters.for_each(|((_, roster), _)| roster.for_each(|hosts| len += hosts.len()));
        len.saturating_sub(self.empties.load(Relaxed))
    }

    pub(crate) fn list_borrowed<T: ?Sized + Shareable<F> + 'static>(
        &self,
    ) -> Result<Vec<&'a T>, HasLifetimes> {
        let (hosts, mut found) = (typeid::of::<&T>(), Vec::<NonNull<T>>::new());
        let mut has_lifetimes = false;
        if let Some(((_, roster), _)) = self.rosters.find(|| spread(hosts), |roster| roster.0 == hosts) {
            // SAFETY: only a type whose pointers are thin has a roster.
            let typed = |host: &_| unsafe { std::mem::transmute_copy::<NonNull<()>, NonNull<T>>(host) };
            roster.for_each(|hosts| found.extend(hosts.iter().map(typed)));
            has_lifetimes = roster.has_lifetimes.load(Relaxed);
        } else if let Some(handles) = self.handles::<Extent<T>>() {
            found.extend(
                Self::interner::<Extent<T>>(handles)
                    .iter()
                    .filter(|extent| extent.size != 0)
                    .map(|extent| extent.host),
            );
            has_lifetimes = handles.has_lifetimes.load(Relaxed);
        }
        // SAFETY: each was borrowed for `'a`, as a `T` with no lifetimes, and this thread may share it.
        (!has_lifetimes)
            .then(|| found.into_iter().map(|host| unsafe { host.as_ref() }).collect())
            .ok_or(HasLifetimes)
    }

    pub(crate) fn list_shared<P: SharedPointer + Sendable<F> + 'static>(
        &self,
    ) -> Result<Vec<P>, HasLifetimes> {
        let (mut found, mut has_lifetimes) = (Vec::new(), false);
        self.table().into_iter().for_each(|table| {
            table.for_each_kept(|kept| match (kept.weak.is::<P>(), kept.is_static) {
                // SAFETY: the types are equal but for lifetimes, and both are `'static`.
                (true, true) => found.extend(unsafe { kept.weak.upgrade::<P>() }),
                (is_ours, _) => has_lifetimes |= is_ours,
            });
        });
        if has_lifetimes { Err(HasLifetimes) } else { Ok(found) }
    }

    pub(crate) fn list_handles<H: Eq + Hash + Clone + 'static>(&self) -> Vec<H> {
        let interner = self.handles::<Unchanging<H>>().map(Self::interner::<Unchanging<H>>);
        interner.into_iter().flat_map(Interner::iter).cloned().collect()
    }
}
