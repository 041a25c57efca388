//! A category's properties with their types erased, for the functions that act on all of them.

use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::cells::{Category, LentProperty, Property, Slot, Suits};
use crate::release::Garbage;

/// A category that lists its properties.
pub trait Fields: Category + Sized {
    const FIELDS: &'static [Field<Self>];
}

/// Writes a copied value into other cells of its category, and returns what it displaced.
pub(crate) type Paste = Box<dyn FnOnce(NonNull<u8>) -> Box<dyn Garbage>>;

/// Each function takes a pointer to live cells of the property's category. What it returns may
/// borrow for as long as those cells do, although its type says `'static`.
pub(crate) struct ErasedField {
    pub(crate) name: &'static str,
    pub(crate) has_value: unsafe fn(NonNull<u8>) -> bool,
    pub(crate) reset: unsafe fn(NonNull<u8>) -> Option<Box<dyn Garbage>>,
    pub(crate) copy: unsafe fn(NonNull<u8>) -> Option<Paste>,
    pub(crate) owned_host: unsafe fn(NonNull<u8>) -> Option<usize>,
}

/// One property of the category `C`.
#[repr(transparent)]
pub struct Field<C>(ErasedField, PhantomData<fn(C) -> C>);

impl<C: Category> Field<C> {
    pub const fn of<P: Property<Category = C>>() -> Self {
        let field = ErasedField {
            name: P::NAME,
            has_value: has_value::<P>,
            reset: reset::<P>,
            copy: copy::<P>,
            owned_host: owned_host::<P>,
        };
        Self(field, PhantomData)
    }

    /// A lent value is neither reset nor copied.
    pub const fn lent<P: LentProperty<Category = C>>() -> Self {
        let field = ErasedField {
            name: P::NAME,
            // SAFETY: by the contract of `ErasedField`.
            has_value: |cells| P::cell(unsafe { cells.cast().as_ref() }).get().is_some(),
            reset: |_| None,
            copy: |_| None,
            owned_host: |_| None,
        };
        Self(field, PhantomData)
    }

    pub(super) const fn erase_all(fields: &'static [Self]) -> &'static [ErasedField] {
        // SAFETY: `Field` is transparent over `ErasedField`.
        unsafe { std::slice::from_raw_parts(fields.as_ptr().cast(), fields.len()) }
    }
}

/// # Safety
///
/// `cells` points to cells of `P`'s category that outlive `'c`.
unsafe fn slot<'c, P: Property>(cells: NonNull<u8>) -> &'c Slot<'static, P> {
    // SAFETY: passed on to the caller.
    P::cell(unsafe { cells.cast().as_ref() })
}

unsafe fn has_value<P: Property>(cells: NonNull<u8>) -> bool {
    // SAFETY: by the contract of `ErasedField`.
    unsafe { slot::<P>(cells) }.has_value()
}

unsafe fn reset<P: Property>(cells: NonNull<u8>) -> Option<Box<dyn Garbage>> {
    // SAFETY: by the contract of `ErasedField`.
    let displaced = unsafe { slot::<P>(cells) }.reset();
    (!displaced.is_empty()).then(|| Box::new(displaced) as _)
}

unsafe fn copy<P: Property>(cells: NonNull<u8>) -> Option<Paste> {
    // SAFETY: by the contract of `ErasedField`.
    let from = unsafe { slot::<P>(cells) };
    if <P::Value<'static>>::DERIVED || !from.has_value() {
        return None;
    }
    let value = from.get()?;
    // SAFETY: by the contract of `Paste`.
    Some(Box::new(move |to| Box::new(unsafe { slot::<P>(to) }.swap(value))))
}

unsafe fn owned_host<P: Property>(cells: NonNull<u8>) -> Option<usize> {
    // SAFETY: by the contract of `ErasedField`.
    unsafe { slot::<P>(cells) }.owned_host()
}
