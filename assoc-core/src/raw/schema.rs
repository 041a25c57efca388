//! What a category tells the library about itself, and the layout of its cells that follows.
//! The macro implements these traits, in safe code.
//!
//! `'a` is the lifetime of a scope, or `'static`. It is a parameter of the associated types rather
//! than of the traits, so one implementation covers every lifetime and the layouts cannot differ.
//! A bound on an associated type is checked once, at the user's own type.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::cell::{Cell, Head};
use super::column::Column;
use super::storable::Storable;
use super::threading::{Sendable, Shareable, Threading};
use crate::absence::Absence;
use crate::link::Link;

/// A category of up to this many properties has one key.
pub(super) const MAX_COLUMNS: usize = 8;
/// A wider one has a key for each few, so that a host pays only for those near the ones that it uses.
const WIDE_COLUMNS: usize = 4;

const fn columns_per_key(columns: usize) -> usize {
    if columns <= MAX_COLUMNS { MAX_COLUMNS } else { WIDE_COLUMNS }
}

pub(super) const fn keys_for(columns: usize) -> usize {
    columns.div_ceil(columns_per_key(columns))
}

/// The [`Category::Values`] of one whose values are `'static`, on any host.
pub enum Static {}
/// The [`Category::Values`] of one whose values may borrow for their scope's lifetime.
pub enum Scoped {}

pub trait Category: Sized + 'static {
    /// `Nonatomic` if any property is.
    type Threading: Threading;
    type Values;
    const COLUMNS: &'static [ColumnOf<Self>];
}

/// A property that is read by value.
pub trait Property: Sized + 'static {
    type Category: Category;
    type Policy: 'static;
    type Threading: Threading;
    type Value<'a>: Storable<Self::Policy> + Sendable<Self::Threading> + 'a;
    /// Its place in [`Category::COLUMNS`].
    const INDEX: usize;

    fn absence<'a>() -> Absence<Self::Value<'a>>;

    fn link<'a>() -> Option<Link<Self::Value<'a>>> {
        <Self::Value<'a>>::LINK
    }
}

/// A `lazy` property that is read by reference.
pub trait LentProperty: Sized + 'static {
    type Category: Category;
    type Threading: Threading;
    type Value<'a>: Shareable<Self::Threading> + 'a;
    const INDEX: usize;

    fn link<'a>() -> Option<Link<Self::Value<'a>>> {
        None
    }
}

/// A column that suits the threading of `C`.
pub struct ColumnOf<C>(pub(super) Column, pub(super) PhantomData<fn(C) -> C>);

/// The columns of one key.
pub struct Schema {
    /// Each with its offset in a row.
    columns: [Option<(&'static Column, usize)>; MAX_COLUMNS],
    pub(super) row_size: usize,
}

impl Schema {
    /// That of the key which has the column at `index`.
    const fn new<C: Category>(index: usize) -> Self {
        let width = columns_per_key(C::COLUMNS.len());
        let (first, mut schema) = (index / width * width, Self { columns: [None; MAX_COLUMNS], row_size: 0 });
        let (mut at, mut align) = (0, 1);
        while at < width && first + at < C::COLUMNS.len() {
            let column = &C::COLUMNS[first + at].0;
            let offset = schema.row_size.next_multiple_of(column.align);
            schema.columns[at] = Some((column, offset));
            schema.row_size = offset + column.size;
            align = if column.align > align { column.align } else { align };
            at += 1;
        }
        schema.row_size = schema.row_size.next_multiple_of(align);
        schema
    }

    #[inline]
    pub(super) fn columns(&self) -> impl Iterator<Item = (&'static Column, usize)> {
        self.columns.iter().map_while(|column| *column)
    }

    /// Each column's cell in `row`.
    #[inline]
    pub(super) fn cells(&self, row: Row) -> impl Iterator<Item = (&'static Column, NonNull<Head>)> {
        self.columns().map(move |(column, offset)| (column, row.cell(offset, column.size)))
    }

    /// # Safety
    ///
    /// The row has this schema, holds no values, and is not in use.
    #[inline]
    pub(super) unsafe fn init(&self, row: Row) {
        // SAFETY: passed on to the caller.
        self.cells(row).for_each(|(_, cell)| unsafe { cell.write(Head::unset()) });
    }
}

/// Where a property is, as constants.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Which of its category's keys it has.
    pub(super) key: usize,
    pub(super) column: &'static Column,
    offset: usize,
}

/// Stands for the property `P`, when that is read by value or when it is lent.
pub(super) struct Tag<P, const IS_LENT: bool>(PhantomData<P>);

pub(super) trait Placed: 'static {
    type Category: Category;
    const INDEX: usize;
    const SCHEMA: &'static Schema = &Schema::new::<Self::Category>(Self::INDEX);
    const PLACE: Place = {
        let width = columns_per_key(<Self::Category>::COLUMNS.len());
        let (column, offset) = Self::SCHEMA.columns[Self::INDEX % width].unwrap();
        Place { key: Self::INDEX / width, column, offset }
    };

    /// Checks what a safe trait cannot promise. An optimised build folds it away.
    #[inline(always)]
    fn place() -> Place {
        assert!(
            (const { Self::PLACE.column.tag })() == TypeId::of::<Self>(),
            "a property has the wrong index"
        );
        Self::PLACE
    }
}

impl<P: Property> Placed for Tag<P, false> {
    type Category = P::Category;
    const INDEX: usize = P::INDEX;
}

impl<P: LentProperty> Placed for Tag<P, true> {
    type Category = P::Category;
    const INDEX: usize = P::INDEX;
}

/// One host's cells under one key. A block has `width` rows, laid out one column after another.
#[derive(Clone, Copy)]
pub struct Row {
    pub(super) block: NonNull<u8>,
    pub(super) slot: usize,
    pub(super) width: usize,
}

impl Row {
    /// A block of one row.
    #[inline(always)]
    pub(super) fn alone(block: NonNull<u8>) -> Self {
        Self { block, slot: 0, width: 1 }
    }

    /// The row at `slot` in an array of blocks, whose `width` is a power of two.
    #[inline(always)]
    pub(super) fn in_blocks(blocks: NonNull<u8>, slot: usize, row_size: usize, width: usize) -> Self {
        let within = slot & (width - 1);
        Self { block: advance(blocks, (slot - within) * row_size), slot: within, width }
    }

    #[inline(always)]
    fn cell(self, offset: usize, size: usize) -> NonNull<Head> {
        advance(self.block, offset * self.width + self.slot * size).cast()
    }

    #[inline(always)]
    pub(super) fn cell_at<S>(self, place: Place) -> NonNull<Head> {
        self.cell(place.offset, Cell::<S>::SIZE)
    }
}

#[inline(always)]
fn advance(start: NonNull<u8>, bytes: usize) -> NonNull<u8> {
    // SAFETY: within `raw`, a row is made only from cells that are allocated and have room for it.
    unsafe { start.add(bytes) }
}
