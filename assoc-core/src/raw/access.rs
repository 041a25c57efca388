//! From a host and a key to typed cells. The constructors check that the host may keep such cells.

use std::marker::PhantomData;
use std::mem::needs_drop;

use super::drops::release;
use super::family::HandleFamily;
use super::host::{AnyHost, HasProperties, Identity, Request};
use super::key::{KeyOf, Name, RawKey};
use super::schema::{Category, LentProperty, Placed, Property, Row, Scoped, Static, Tag};
use super::slot::{Lockable, Once, Slot, Stored};
use super::threading::{Admits, Shareable, Threading};
use super::views::{InFamily, ViewKind};
use crate::panics::FirstPanic;
use crate::{ByHandle, View};

/// One category's cells on one host. They stay for `'c`, and their values may borrow for `'a`.
pub struct Access<'h, 'c, 'a, H, C> {
    host: &'h H,
    key: &'static RawKey,
    is_static: bool,
    cells: PhantomData<(&'c (), *mut (&'a (), C))>,
}

impl<H, C> Clone for Access<'_, '_, '_, H, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H, C> Copy for Access<'_, '_, '_, H, C> {}

impl<'h, H: AnyHost<C::Threading>, C: Category<Values = Static>> Access<'h, 'h, 'static, H, C> {
    #[inline(always)]
    pub fn host(host: &'h H, key: KeyOf<C>) -> Self {
        Self { host, key: key.0, is_static: true, cells: PhantomData }
    }
}

/// The cells outlast the view itself: they stay while the borrows that it holds do.
impl<'h, 'c, 's: 'c, 'a: 'c, K, F, C> Access<'h, 'c, 'a, View<'s, 'a, K, F>, C>
where
    K: ViewKind<'a> + 'c,
    F: Threading + Admits<C::Threading>,
    C: Category<Values = Scoped>,
{
    #[inline(always)]
    pub fn view(host: &'h View<'s, 'a, K, F>, key: KeyOf<C>) -> Self
    where
        K::Target: 'static,
    {
        Self { is_static: true, ..Self::borrowing_view(host, key) }
    }

    /// For a target that has lifetimes.
    #[inline(always)]
    pub fn borrowing_view(host: &'h View<'s, 'a, K, F>, key: KeyOf<C>) -> Self {
        Self { host, key: key.0, is_static: false, cells: PhantomData }
    }
}

impl<'h, 'c, 's: 'c, 'a: 'c, F, C> Access<'h, 'c, 'a, InFamily<'s, 'a, C, F>, C>
where
    F: Threading + Admits<C::Threading>,
    C: Category<Values = Scoped> + HandleFamily<Handle<'a>: Shareable<F>>,
{
    #[inline(always)]
    pub fn handle(view: &'h View<'s, 'a, ByHandle<C::Handle<'a>>, F>, key: KeyOf<C>) -> Self {
        Self { host: InFamily::of(view), key: key.0, is_static: false, cells: PhantomData }
    }
}

impl<'c, 'a: 'c, H: HasProperties, C: Category> Access<'_, 'c, 'a, H, C> {
    #[inline(always)]
    fn key<P: Placed>(self) -> &'static RawKey {
        self.key.nth::<C>(P::PLACE.key)
    }

    /// `row` is this host's under `P`'s key, and `P` stores an `S` with the threading `T`.
    #[inline(always)]
    unsafe fn cell<P: Placed, S, T: Threading>(self, row: Row) -> Lockable<'c, S> {
        let place = P::place();
        // SAFETY: the place has been checked. The constructors ensure that the row stays for `'c`, that
        // this thread may use it, and that this host's cells are always seen with the same `'a`.
        // The category's threading admits `T`, so if that is not atomic the host stays on its thread.
        unsafe {
            Lockable::new(
                row.cell_at::<S>(place),
                T::ATOMIC && H::__assoc_is_atomic(),
                Name(self.key, &place.column.name),
            )
        }
    }

    #[inline(always)]
    fn find_cell<P: Placed<Category = C>, S, T: Threading>(self) -> Option<Lockable<'c, S>> {
        // SAFETY: the schema is the key's, and the callers below pass `P`'s own types.
        unsafe {
            Some(self.cell::<P, S, T>(H::__assoc_find(self.host, self.key::<P>(), P::SCHEMA.row_size)?))
        }
    }

    #[inline(always)]
    fn attach_cell<P: Placed<Category = C>, S, T: Threading>(
        self,
        panic: &mut FirstPanic,
    ) -> Lockable<'c, S> {
        let request = Request { key: self.key::<P>(), schema: P::SCHEMA, is_static: self.is_static };
        // SAFETY: as above, and the constructors checked the threading and the lifetimes.
        unsafe { self.cell::<P, S, T>(H::__assoc_attach(self.host, request, panic)) }
    }

    #[inline(always)]
    pub(crate) fn find<P: Property<Category = C>>(self) -> Option<Slot<'c, 'a, P>> {
        self.find_cell::<Tag<P, false>, Stored<'a, P>, P::Threading>().map(Slot)
    }

    #[inline(always)]
    pub(crate) fn find_lent<P: LentProperty<Category = C>>(self) -> Option<Once<'c, 'a, P>> {
        self.find_cell::<Tag<P, true>, P::Value<'a>, P::Threading>().map(Once)
    }

    /// Finds the cell or adds it. A sweep may run, and leave a panic in `panic`.
    #[inline(always)]
    pub(crate) fn attach<P: Property<Category = C>>(self, panic: &mut FirstPanic) -> Slot<'c, 'a, P> {
        Slot(self.attach_cell::<Tag<P, false>, Stored<'a, P>, P::Threading>(panic))
    }

    #[inline(always)]
    pub(crate) fn attach_lent<P: LentProperty<Category = C>>(
        self,
        panic: &mut FirstPanic,
    ) -> Once<'c, 'a, P> {
        Once(self.attach_cell::<Tag<P, true>, P::Value<'a>, P::Threading>(panic))
    }

    #[inline(always)]
    pub(crate) fn identity(self) -> Identity {
        H::__assoc_identity(self.host)
    }

    #[inline(always)]
    pub(crate) fn is_atomic(self) -> bool {
        H::__assoc_is_atomic()
    }

    /// Drops what a write has displaced, in such a way that a chain of them cannot overflow the stack.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn discard<T: 'a>(self, displaced: &mut Option<T>) {
        if needs_drop::<T>() {
            match displaced.take() {
                // SAFETY: `T` outlives `'a`, which is `'static` for a host that does not borrow.
                Some(value) if !H::__assoc_borrows() => unsafe { release(value) },
                value => drop(value),
            }
        }
    }
}
