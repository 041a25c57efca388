//! A property with its type erased, for the code that acts on all of a row's cells.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ptr::NonNull;

use super::cell::{Cell, Head};
use super::drops::Garbage;
use super::key::{Name, RawKey};
use super::schema::{Category, ColumnOf, LentProperty, Property, Row, Schema, Tag};
use super::slot::{Lockable, Once, Slot, Stored};
use super::storable::Storable;
use super::tether::AnyWeak;
use super::threading::Admits;
use crate::link::Link;
use crate::panics::FirstPanic;
use crate::plain::is_plain;

/// Writes a copied value into another cell of its column, and returns what it displaced.
pub(super) type Paste = Box<dyn FnOnce(AnyCell<'_>) -> Box<dyn Garbage>>;

/// What the functions return may borrow for as long as the cell does, although its type says `'static`.
pub(super) struct Column {
    pub(super) name: &'static str,
    pub(super) tag: fn() -> TypeId,
    pub(super) size: usize,
    pub(super) align: usize,
    pub(super) is_lent: bool,
    /// Whether a value has a destructor or a box.
    pub(super) needs_release: bool,
    /// Whether dropping a value can run no user code.
    pub(super) is_plain: fn() -> bool,
    pub(super) has_value: fn(AnyCell<'_>) -> bool,
    pub(super) reset: fn(AnyCell<'_>) -> Option<Box<dyn Garbage>>,
    pub(super) copy: fn(AnyCell<'_>) -> Option<Paste>,
    /// A host that would die with the value, where that can be seen.
    pub(super) owned_host: fn(AnyCell<'_>) -> Option<AnyWeak>,
    /// Drops the value. Unless the cell is atomic, nobody may use it again; nor at all, if it lends.
    pub(super) release: unsafe fn(AnyCell<'_>),
    /// The same, but it hands the value over.
    pub(super) take: unsafe fn(AnyCell<'_>) -> Option<Box<dyn Garbage>>,
}

/// A live cell of `column`, which this thread may use. It is passed only to that column's functions.
#[derive(Clone, Copy)]
pub(super) struct AnyCell<'c> {
    pub(super) column: &'static Column,
    head: NonNull<Head>,
    key: &'static RawKey,
    is_atomic: bool,
    life: PhantomData<&'c ()>,
}

/// The same for a whole row.
#[derive(Clone, Copy)]
pub struct AnyRow<'c> {
    pub(super) key: &'static RawKey,
    pub(super) schema: &'static Schema,
    row: Row,
    is_atomic: bool,
    life: PhantomData<&'c ()>,
}

impl<'c> AnyRow<'c> {
    /// # Safety
    ///
    /// The row is this key's and has this schema, lives for `'c`, and may be used by this thread.
    /// No other thread uses it, unless `is_atomic`.
    #[inline]
    pub(super) unsafe fn new(
        key: &'static RawKey,
        schema: &'static Schema,
        row: Row,
        is_atomic: bool,
    ) -> Self {
        Self { key, schema, row, is_atomic, life: PhantomData }
    }

    #[inline]
    pub(super) fn cells(self) -> impl Iterator<Item = AnyCell<'c>> {
        let Self { key, is_atomic, life, .. } = self;
        self.schema.cells(self.row).map(move |(column, head)| AnyCell { column, head, key, is_atomic, life })
    }

    /// Drops every value, even if some panic.
    ///
    /// # Safety
    ///
    /// The row is not atomic, and nobody uses it again.
    #[inline]
    pub(super) unsafe fn release(self, panic: &mut FirstPanic) {
        for cell in self.cells().filter(|cell| cell.needs_release()) {
            // SAFETY: passed on to the caller.
            panic.catch(|| unsafe { (cell.column.release)(cell) });
        }
    }
}

impl<'c> AnyCell<'c> {
    #[inline]
    pub(super) fn name(self) -> Name {
        Name(self.key, &self.column.name)
    }

    /// Whether it has, or may have, a value that needs releasing.
    #[inline(always)]
    pub(super) fn needs_release(self) -> bool {
        // SAFETY: every cell begins with a latch, whatever it stores.
        self.column.needs_release && !unsafe { Cell::<()>::new(self.head) }.latch().peek().is_vacant()
    }

    #[inline]
    fn typed<S>(self) -> Lockable<'c, S> {
        // SAFETY: only the column's own functions call this, with the type that it stores.
        unsafe { Lockable::new(self.head, self.is_atomic, self.name()) }
    }

    #[inline]
    fn slot<P: Property>(self) -> Slot<'c, 'static, P> {
        Slot(self.typed())
    }

    #[inline]
    fn once<P: LentProperty>(self) -> Once<'c, 'static, P> {
        Once(self.typed())
    }
}

#[inline(always)]
fn type_id<T: 'static>() -> TypeId {
    TypeId::of::<T>()
}

impl Column {
    const ABSENT: Self = Self {
        name: "",
        tag: type_id::<()>,
        size: Cell::<()>::SIZE,
        align: Cell::<()>::ALIGN,
        is_lent: false,
        needs_release: false,
        is_plain: || true,
        has_value: |_| false,
        reset: |_| None,
        copy: |_| None,
        owned_host: |_| None,
        release: |_| {},
        take: |_| None,
    };

    const fn storing<S>(name: &'static str, tag: fn() -> TypeId) -> Self {
        let needs_release = needs_drop::<S>() || Cell::<S>::IS_BOXED;
        Self { name, tag, size: Cell::<S>::SIZE, align: Cell::<S>::ALIGN, needs_release, ..Self::ABSENT }
    }
}

fn stores_plain<S, V>(link: Option<Link<V>>) -> bool {
    !needs_drop::<S>() || link.map_or_else(|| is_plain(type_name::<S>()), |link| (link.is_plain)())
}

impl<C: Category> ColumnOf<C> {
    /// Keeps the place of a property that a `cfg` has removed.
    pub const ABSENT: Self = Self(Column::ABSENT, PhantomData);

    pub const fn by_value<P: Property<Category = C>>(name: &'static str) -> Self
    where
        C::Threading: Admits<P::Threading>,
    {
        let column = Column {
            is_plain: || stores_plain::<Stored<'static, P>, _>(P::link()),
            has_value: has_value::<P>,
            reset: reset::<P>,
            take: reset::<P>,
            copy: copy::<P>,
            owned_host: |cell| {
                let link = P::link()?;
                cell.slot::<P>().glance(|value| (link.owned_host)(value?))?
            },
            release: |cell| match cell.slot::<P>() {
                slot if cell.is_atomic => slot.swap(&mut None),
                // SAFETY: a value that needs releasing is not a word; the rest is passed on to the caller.
                slot => drop(unsafe { slot.0.take_unlocked() }),
            },
            ..Column::storing::<Stored<'static, P>>(name, type_id::<Tag<P, false>>)
        };
        Self(column, PhantomData)
    }

    /// A lent value is neither reset nor copied.
    pub const fn lent<P: LentProperty<Category = C>>(name: &'static str) -> Self
    where
        C::Threading: Admits<P::Threading>,
    {
        let column = Column {
            is_lent: true,
            is_plain: || stores_plain::<P::Value<'static>, _>(P::link()),
            has_value: |cell| cell.once::<P>().get().is_some(),
            owned_host: |cell| (P::link()?.owned_host)(cell.once::<P>().get()?),
            // SAFETY: passed on to the caller.
            release: |cell| drop(unsafe { cell.once::<P>().0.take_unlocked() }),
            // SAFETY: likewise.
            take: |cell| unsafe { cell.once::<P>().0.take_unlocked() }.map(|value| Box::new(value) as _),
            ..Column::storing::<P::Value<'static>>(name, type_id::<Tag<P, true>>)
        };
        Self(column, PhantomData)
    }
}

/// Runs no user code.
fn has_value<P: Property>(cell: AnyCell<'_>) -> bool {
    let slot = cell.slot::<P>();
    if Slot::<P>::is_word() {
        slot.read().is_some_and(|value| !P::absence().is_blank(&value))
    } else {
        slot.is_set()
    }
}

fn reset<P: Property>(cell: AnyCell<'_>) -> Option<Box<dyn Garbage>> {
    let mut old = None;
    cell.slot::<P>().swap(&mut old);
    old.map(|old| Box::new(old) as _)
}

fn copy<P: Property>(cell: AnyCell<'_>) -> Option<Paste> {
    if <P::Value<'static>>::IS_DERIVED || !has_value::<P>(cell) {
        return None;
    }
    let value = cell.slot::<P>().read()?;
    Some(Box::new(move |to| {
        let mut spare = None;
        let mut stored = Some(value.store(&mut spare));
        to.slot::<P>().swap(&mut stored);
        Box::new((stored, spare))
    }))
}
