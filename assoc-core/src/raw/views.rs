//! Where each kind of view keeps its rows.

use std::hash::Hash;
use std::sync::atomic::Ordering::Relaxed;

use super::column::AnyRow;
use super::family::{Extent, HandleFamily, Interned, Unchanging};
use super::host::{AnyHost, HasProperties, Identity, Request};
use super::key::RawKey;
use super::memo::Memo;
use super::numbered;
use super::plan::SCOPED_WIDTH;
use super::schema::Row;
use super::scope::ScopeRows;
use super::sites::identity_of;
use super::tether::{SharedPointer, address_of};
use super::threading::{Admits, Shareable, Threading};
use crate::panics::FirstPanic;
use crate::{BasicScope, Borrowed, ByHandle, Shared};

/// A host in a scope: what `scoped` categories are implemented for. It dereferences to the host's value.
///
/// In a `LocalScope`, keep a view to use several properties: it looks its host up once. To take one as an argument, name the category rather than this type: `&impl Tree<'a>`.
///
/// ```
/// use assoc_core::{LocalScope, category};
///
/// #[category(String, scoped)]
/// trait Layout {
///     #[property(assign)]
///     fn x(&self) -> usize;
///     #[property(assign)]
///     fn width(&self) -> usize;
/// }
///
/// let label = "OK".to_owned();
/// let pass = LocalScope::new();
/// let view = pass.of(&label);
/// view.set_x(10);
/// view.set_width(8 * view.len());
/// assert_eq!(view.x() + view.width(), 26);
/// ```
pub struct View<'s, 'a, K, F: Threading> {
    scope: &'s BasicScope<'a, F>,
    kind: K,
    memo: F::Memo,
}

impl<'s, 'a, K, F: Threading> View<'s, 'a, K, F> {
    #[inline(always)]
    pub(crate) fn new(scope: &'s BasicScope<'a, F>, kind: K) -> Self {
        Self { scope, kind, memo: F::Memo::default() }
    }

    #[inline(always)]
    pub(crate) fn kind(&self) -> &K {
        &self.kind
    }

    #[inline(always)]
    fn remembering(&self, key: &RawKey, width: usize, find: impl FnOnce() -> Option<Row>) -> Option<Row> {
        let row = match self.memo.recall(key, width) {
            Some(row) => row,
            None => find()?,
        };
        self.memo.keep(key, row);
        Some(row)
    }

    /// The scope that made this view, through which a body reaches other hosts.
    #[inline(always)]
    pub fn scope(&self) -> &'s BasicScope<'a, F> {
        self.scope
    }
}

/// A kind of [`View`] whose host has an address: [`Borrowed`] or [`Shared`].
///
/// # Safety
///
/// The library has the only two implementations. A row belongs to one host, and stays while both
/// this kind's lifetimes and the borrow of the scope last.
pub unsafe trait ViewKind<'a>: Copy {
    /// What the view dereferences to.
    type Target: ?Sized;
    /// That of the blocks that its rows are in.
    #[doc(hidden)]
    const WIDTH: usize;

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
    const WIDTH: usize = if is_sized::<T>() { SCOPED_WIDTH } else { numbered::CHUNK };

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
            return scope.rows.find_at(address, ScopeRows::<F>::sized_hosts(self.0), key, row_size);
        }
        let number = scope.rows.number::<Extent<T>>(&Extent::of(self.0))?;
        scope.rows.find_numbered(number, Extent::<T>::id(), key, row_size)
    }

    #[inline(always)]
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
                let row = scope.rows.attach_sized(self.0, key, schema, is_static);
                return row.row_by(schema, ScopeRows::<F>::sized_hosts(self.0).plan);
            }
            if size_of_val(self.0) == 0 {
                scope.rows.empties.fetch_add(1, Relaxed);
            }
            let number = scope.rows.intern::<Extent<T>>(&Extent::of(self.0), is_static);
            scope.rows.attach_numbered(number, Extent::<T>::id(), key, schema)
        }
    }

    fn rows<'s, F: Threading>(&'s self, scope: &'s BasicScope<'a, F>) -> Vec<AnyRow<'s>> {
        if is_sized::<T>() {
            // SAFETY: the host is borrowed.
            return unsafe {
                scope.rows.rows_at(std::ptr::from_ref(self.0).addr(), ScopeRows::<F>::sized_hosts(self.0))
            };
        }
        scope.rows.rows_numbered(scope.rows.number::<Extent<T>>(&Extent::of(self.0)), Extent::<T>::id())
    }

    #[inline(always)]
    fn identity(&self) -> Identity {
        if size_of_val(self.0) == 0 { Identity::None } else { Identity::Own }
    }
}

// SAFETY: the scope's table keeps the address, and releases the rows only after the last handle.
unsafe impl<'a, P: SharedPointer> ViewKind<'a> for Shared<'_, P> {
    type Target = P::Target;
    const WIDTH: usize = SCOPED_WIDTH;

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
        this.remembering(
            key,
            K::WIDTH,
            #[inline(always)]
            || unsafe { this.kind.find(this.scope, key, row_size) },
        )
    }

    #[inline(always)]
    unsafe fn __assoc_attach(this: &Self, request: Request, panic: &mut FirstPanic) -> Row {
        // SAFETY: passed on to the caller.
        let row = unsafe { this.kind.attach(this.scope, request, panic) };
        this.memo.keep(request.key, row);
        row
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
}

// SAFETY: such rows go only with the scope, which keeps a handle only if it suits its threads.
unsafe impl<'a, Family: HandleFamily<Handle<'a>: Shareable<F>>, F: Threading> HasProperties
    for InFamily<'_, 'a, Family, F>
{
    in_a_scope!();

    #[inline(always)]
    unsafe fn __assoc_find(this: &Self, key: &RawKey, row_size: usize) -> Option<Row> {
        let rows = &this.0.scope.rows;
        this.0.remembering(
            key,
            numbered::CHUNK,
            #[inline(always)]
            || rows.find_numbered(rows.number::<Family>(&this.0.kind.0)?, Family::id(), key, row_size),
        )
    }

    #[inline]
    unsafe fn __assoc_attach(this: &Self, Request { key, schema, .. }: Request, _: &mut FirstPanic) -> Row {
        let rows = &this.0.scope.rows;
        // SAFETY: passed on to the caller.
        let row = unsafe {
            rows.attach_numbered(rows.intern::<Family>(&this.0.kind.0, true), Family::id(), key, schema)
        };
        this.0.memo.keep(key, row);
        row
    }

    fn __assoc_rows(this: &Self) -> Vec<AnyRow<'_>> {
        let rows = &this.0.scope.rows;
        rows.rows_numbered(rows.number::<Family>(&this.0.kind.0), Family::id())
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
