//! The category of one property that stands behind each `Key`.

use std::marker::PhantomData;

use crate::associations::{Field, Fields};
use crate::cells::{Absence, Category, Contents, LentProperty, Once, Property, Slot, Suits, policy};
use crate::threading::{Nonatomic, Sendable, Shareable, Threading};

/// Both the category and its property.
///
/// As a category it claims the weakest threading, which needs no proof; `Key` then checks each host
/// against the property's own.
#[derive(Debug)]
pub struct Single<V, P, T>(PhantomData<(V, P, T)>);

/// A policy under which a key is read by value.
pub trait ByValue: 'static {
    /// The policy of the `Option<V>` that the key holds.
    type Storage: 'static;
}

/// A policy under which a key can be written.
#[diagnostic::on_unimplemented(
    message = "a key with the policy `{Self}` cannot be written",
    note = "its value is computed: call `get_or_init`"
)]
pub trait Writable: ByValue {}

impl ByValue for policy::Cached {
    type Storage = Contents<Self>;
}

macro_rules! writable {
    ($($policy:ident: $storage:ty),*) => {$(
        impl ByValue for policy::$policy {
            type Storage = $storage;
        }

        impl Writable for policy::$policy {}
    )*};
}

writable!(Assign: Contents<Self>, Weak: Self, Retain: Self, Copy: Contents<Self>);

impl<V: 'static, P: ByValue, T: Threading> Category for Single<V, P, T>
where
    Option<V>: Suits<P::Storage> + Sendable<T>,
{
    type Threading = Nonatomic;
    type Cells<'a> = Slot<'a, Self>;

    fn cells<'a>() -> Self::Cells<'a> {
        Slot::default()
    }
}

impl<V: 'static, P: ByValue, T: Threading> Fields for Single<V, P, T>
where
    Option<V>: Suits<P::Storage> + Sendable<T>,
{
    const FIELDS: &'static [Field<Self>] = &[Field::of::<Self>()];
}

impl<V: 'static, P: ByValue, T: Threading> Property for Single<V, P, T>
where
    Option<V>: Suits<P::Storage> + Sendable<T>,
{
    type Category = Self;
    type Policy = P::Storage;
    type Threading = T;
    type Value<'a> = Option<V>;
    const NAME: &'static str = "";

    #[inline(always)]
    fn cell<'c, 'a: 'c>(cells: &'c Slot<'a, Self>) -> &'c Slot<'a, Self> {
        cells
    }

    #[inline(always)]
    fn absence<'a>() -> Absence<Self::Value<'a>> {
        if <Option<V>>::DERIVED { Absence::Stored } else { Absence::None(Option::is_none) }
    }
}

impl<V: Shareable<T> + 'static, T: Threading> Category for Single<V, policy::Lazy, T> {
    type Threading = Nonatomic;
    type Cells<'a> = Once<'a, Self>;

    fn cells<'a>() -> Self::Cells<'a> {
        Once::default()
    }
}

impl<V: Shareable<T> + 'static, T: Threading> Fields for Single<V, policy::Lazy, T> {
    const FIELDS: &'static [Field<Self>] = &[Field::lent::<Self>()];
}

impl<V: Shareable<T> + 'static, T: Threading> LentProperty for Single<V, policy::Lazy, T> {
    type Category = Self;
    type Threading = T;
    type Value<'a> = V;
    const NAME: &'static str = "";

    #[inline(always)]
    fn cell<'c, 'a: 'c>(cells: &'c Once<'a, Self>) -> &'c Once<'a, Self> {
        cells
    }
}
