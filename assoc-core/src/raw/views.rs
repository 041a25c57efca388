//! Where each kind of view keeps its rows.

use std::hash::Hash;
use std::sync::atomic::Ordering::Relaxed;

use super::column::AnyRow;
use super::host::{AnyHost, HasProperties, Identity, Request};
use super::key::RawKey;
use super::schema::Row;
use super::scope::{Extent, HandleFamily, Interned, Number, ScopeRows, Unchanging};
use super::sites::identity_of;
use super::tether::{SharedPointer, address_of};
use super::threading::{Admits, Shareable, Threading};
use crate::panics::FirstPanic;
use crate::{BasicScope, Borrowed, ByHandle, Shared, View};

/// A kind of [`View`] whose host has an address: [`Borrowed`] or [`Shared`].
///
/// # Safety
///
/// The library has the only two implementations. A row belongs to one host, and stays while both
/// this kind's lifetimes and the borrow of the scope last.
pub unsafe trait ViewKind<'a>: Copy {
    /// What the view dereferences to.
    type Target: ?Sized;

    #[doc(hidden)]
    fn target(&self) -> &Self::Target;
    #[doc(hidden)]
    unsafe fn find<F: Threading>(
        &self,
        scope: &BasicScope<'a, F>,
        key: &RawKey,
        row_size: usize,
    ) -> Option<Row>;
    #[doc(hidden)]
    unsafe fn attach<F: Threading>(
        &self,
        scope: &BasicScope<'a, F>,
        request: Request,
        panic: &mut FirstPanic,
    ) -> Row;
    #[doc(hidden)]
    fn rows<'s, F: Threading>(&'s self, scope: &'s BasicScope<'a, F>) -> Vec<AnyRow<'s>>;
    #[doc(hidden)]
    fn identity(&self) -> Identity;
}

const UNKNOWN: Number = (0, 0);

#[inline(always)]
const fn is_sized<T: ?Sized>() -> bool {
    size_of::<&T>() == size_of::<usize>()
}

/// Whether `T` is sized, and its size is zero. It is only for the compiler to evaluate.
pub(crate) const fn is_zero_sized<T: ?Sized>() -> bool {
    // SAFETY: the pointer is thin. Nothing is read through it, and the compiler takes the size from
    // the type. Miri would object to the dangling reference, so there an empty host is refused later.
    !cfg!(miri)
        && is_sized::<T>()
        && size_of_val::<T>(unsafe { std::mem::transmute_copy::<_, &T>(&[1_usize << 29; 2]) }) == 0
}

// SAFETY: the value is borrowed for as long as the scope lasts, and such rows go only with the scope.
unsafe impl<'a, T: ?Sized> ViewKind<'a> for Borrowed<'a, T> {
    type Target = T;

    #[inline(always)]
    fn target(&self) -> &T {
        self.0
    }

    #[inline(always)]
    unsafe fn find<F: Threading>(
        &self,
        scope: &BasicScope<'a, F>,
        key: &RawKey,
        row_size: usize,
    ) -> Option<Row> {
        if is_sized::<T>() {
            let address = std::ptr::from_ref(self.0).addr();
            return scope.rows.find_at(address, ScopeRows::<F>::sized_hosts::<T>(), key, row_size);
        }
        let (_, number) = scope.rows.number::<Extent<T>>(&Extent::of(self.0), UNKNOWN)?;
        scope.rows.find_numbered(number, Extent::<T>::id(), key, row_size)
    }

    #[inline]
    unsafe fn attach<F: Threading>(
        &self,
        scope: &BasicScope<'a, F>,
        request: Request,
        _: &mut FirstPanic,
    ) -> Row {
        let Request { key, schema, is_static } = request;
        // SAFETY: passed on to the caller. An extent is only an address.
        unsafe {
            if is_sized::<T>() {
                return scope.rows.attach_sized(self.0, key, schema, is_static);
            }
            let (_, number) = scope.rows.intern::<Extent<T>>(&Extent::of(self.0), is_static);
            scope.rows.attach_numbered(number, Extent::<T>::id(), key, schema)
        }
    }

    fn rows<'s, F: Threading>(&'s self, scope: &'s BasicScope<'a, F>) -> Vec<AnyRow<'s>> {
        if is_sized::<T>() {
            // SAFETY: the host is borrowed.
            return unsafe {
                scope.rows.rows_at(std::ptr::from_ref(self.0).addr(), ScopeRows::<F>::sized_hosts::<T>())
            };
        }
        scope
            .rows
            .rows_numbered(scope.rows.number::<Extent<T>>(&Extent::of(self.0), UNKNOWN), Extent::<T>::id())
    }

    #[inline(always)]
    fn identity(&self) -> Identity {
        if size_of_val(self.0) == 0 { Identity::None } else { Identity::Own }
    }
}

// SAFETY: the scope's table keeps the address, and releases the rows only after the last handle.
unsafe impl<'a, P: SharedPointer> ViewKind<'a> for Shared<'_, P> {
    type Target = P::Target;

    #[inline(always)]
    fn target(&self) -> &P::Target {
        self.0
    }

    #[inline(always)]
    unsafe fn find<F: Threading>(
        &self,
        scope: &BasicScope<'a, F>,
        key: &RawKey,
        row_size: usize,
    ) -> Option<Row> {
        scope.rows.find_at(address_of(self.0), ScopeRows::<F>::shared_hosts(), key, row_size)
    }

    unsafe fn attach<F: Threading>(
        &self,
        scope: &BasicScope<'a, F>,
        request: Request,
        panic: &mut FirstPanic,
    ) -> Row {
        // SAFETY: passed on to the caller.
        let (row, newcomer) =
            unsafe { scope.rows.attach_shared(self.0, request.key, request.schema, request.is_static) };
        if let Some(newcomer) = newcomer {
            scope.watch(newcomer, panic);
        }
        row
    }

    fn rows<'s, F: Threading>(&'s self, scope: &'s BasicScope<'a, F>) -> Vec<AnyRow<'s>> {
        // SAFETY: the host is borrowed.
        unsafe { scope.rows.rows_at(address_of(self.0), ScopeRows::<F>::shared_hosts()) }
    }

    #[inline(always)]
    fn identity(&self) -> Identity {
        identity_of(self.0)
    }
}

macro_rules! in_a_scope {
    () => {
        #[inline(always)]
        fn __assoc_is_atomic() -> bool {
            F::ATOMIC
        }

        #[inline(always)]
        fn __assoc_borrows() -> bool {
            true
        }
    };
}

// SAFETY: by the contract of `ViewKind`; a view holds both borrows.
unsafe impl<'a, K: ViewKind<'a>, F: Threading> HasProperties for View<'_, 'a, K, F> {
    in_a_scope!();

    #[inline(always)]
    unsafe fn __assoc_find(this: &Self, key: &RawKey, row_size: usize) -> Option<Row> {
        // SAFETY: passed on to the caller.
        unsafe { this.kind.find(this.scope, key, row_size) }
    }

    #[inline]
    unsafe fn __assoc_attach(this: &Self, request: Request, panic: &mut FirstPanic) -> Row {
        // SAFETY: passed on to the caller.
        unsafe { this.kind.attach(this.scope, request, panic) }
    }

    fn __assoc_rows(this: &Self) -> Vec<AnyRow<'_>> {
        this.kind.rows(this.scope)
    }

    #[inline(always)]
    fn __assoc_identity(this: &Self) -> Identity {
        this.kind.identity()
    }
}

/// A handle's view, with the family by which the handle's type is known.
#[repr(transparent)]
pub struct InFamily<'s, 'a, Family: HandleFamily, F: Threading>(
    View<'s, 'a, ByHandle<Family::Handle<'a>>, F>,
);

impl<'s, 'a, Family: HandleFamily, F: Threading> InFamily<'s, 'a, Family, F> {
    #[inline(always)]
    pub(super) fn of<'v>(view: &'v View<'s, 'a, ByHandle<Family::Handle<'a>>, F>) -> &'v Self {
        // SAFETY: it is transparent.
        unsafe { &*std::ptr::from_ref(view).cast() }
    }

    /// Any number is a valid row, so nothing unsafe depends on the one that the view remembers.
    #[inline(always)]
    fn number(&self) -> Option<Number> {
        let known = self.0.kind.number.load(Relaxed);
        let known = ((known >> 32) as u32, known as u32 as usize);
        Some(self.remember(self.0.scope.rows.number::<Family>(&self.0.kind.handle, known)?))
    }

    #[inline(always)]
    fn remember(&self, number: Number) -> Number {
        self.0.kind.number.store(u64::from(number.0) << 32 | number.1 as u64, Relaxed);
        number
    }
}

// SAFETY: such rows go only with the scope, which keeps a handle only if it suits its threads.
unsafe impl<'a, Family: HandleFamily<Handle<'a>: Shareable<F>>, F: Threading> HasProperties
    for InFamily<'_, 'a, Family, F>
{
    in_a_scope!();

    #[inline(always)]
    unsafe fn __assoc_find(this: &Self, key: &RawKey, row_size: usize) -> Option<Row> {
        this.0.scope.rows.find_numbered(this.number()?.1, Family::id(), key, row_size)
    }

    #[inline]
    unsafe fn __assoc_attach(this: &Self, Request { key, schema, .. }: Request, _: &mut FirstPanic) -> Row {
        let rows = &this.0.scope.rows;
        // SAFETY: passed on to the caller.
        unsafe {
            let (_, number) = this.remember(rows.intern::<Family>(&this.0.kind.handle, true));
            rows.attach_numbered(number, Family::id(), key, schema)
        }
    }

    fn __assoc_rows(this: &Self) -> Vec<AnyRow<'_>> {
        this.0.scope.rows.rows_numbered(this.number(), Family::id())
    }
}

// SAFETY: as its family's.
unsafe impl<H: Eq + Hash + Clone + Shareable<F> + 'static, F: Threading> HasProperties
    for View<'_, '_, ByHandle<H>, F>
{
    in_a_scope!();

    #[inline(always)]
    unsafe fn __assoc_find(this: &Self, key: &RawKey, row_size: usize) -> Option<Row> {
        // SAFETY: passed on to the caller.
        unsafe { HasProperties::__assoc_find(InFamily::<Unchanging<H>, F>::of(this), key, row_size) }
    }

    #[inline]
    unsafe fn __assoc_attach(this: &Self, request: Request, panic: &mut FirstPanic) -> Row {
        // SAFETY: passed on to the caller.
        unsafe { HasProperties::__assoc_attach(InFamily::<Unchanging<H>, F>::of(this), request, panic) }
    }

    fn __assoc_rows(this: &Self) -> Vec<AnyRow<'_>> {
        HasProperties::__assoc_rows(InFamily::<Unchanging<H>, F>::of(this))
    }
}

// SAFETY: only a `LocalScope` admits `Nonatomic`, and it is neither `Send` nor `Sync`.
unsafe impl<'a, K: ViewKind<'a, Target: 'static>, F: Threading + Admits<T>, T> AnyHost<T>
    for View<'_, 'a, K, F>
{
}
// SAFETY: likewise.
unsafe impl<H, F: Threading + Admits<T>, T> AnyHost<T> for View<'_, '_, ByHandle<H>, F> where
    Self: HasProperties
{
}
