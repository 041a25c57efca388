//! One host, as one scope sees it.

use std::fmt;
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Release};

use super::{AnyHost, BasicScope, Flavor, Site};
use crate::associations::{Block, Heap, Kind};
use crate::pointer::Pointer;
use crate::release::Fault;
use crate::sync::AtomicPtr;
use crate::table::{BorrowedHosts, Pin, Record, Table};
use crate::threading::Admits;

/// Marks a [`View`] made by [`of`](BasicScope::of).
///
/// ```
/// use assoc_core::{Borrowed, Scope, View};
///
/// let scope = Scope::new();
/// let view: View<'_, '_, Borrowed<'_, i32>, _> = scope.of(&7);
/// assert_eq!(*view, 7);
/// ```
#[derive(Debug)]
pub struct Borrowed<'a, T>(pub(super) &'a T);

/// Marks a [`View`] made by [`of_shared`](BasicScope::of_shared).
///
/// ```
/// use assoc_core::{Scope, Shared, View};
/// use std::sync::Arc;
///
/// let (scope, number) = (Scope::new(), Arc::new(7));
/// let view: View<'_, '_, Shared<'_, Arc<i32>>, _> = scope.of_shared(&number);
/// assert_eq!(*view, 7);
/// ```
#[derive(Debug)]
pub struct Shared<'s, P>(pub(super) &'s P);

/// How a view reaches its host and that host's record.
///
/// # Safety
///
/// A record belongs to this host alone, and stays live while both the handle's lifetime and the
/// borrow of the scope last.
#[doc(hidden)]
pub unsafe trait Handle<'a>: Copy {
    type Target: ?Sized;

    fn target(&self) -> &Self::Target;
    fn find<F: Flavor>(self, scope: &BasicScope<'a, F>) -> Option<Record>;

    /// # Safety
    ///
    /// The scope is the one that made this handle. The kind's cells suit
    /// the scope. `STATIC` is true only if `Target` is `'static`.
    unsafe fn find_or_insert<F: Flavor, const STATIC: bool>(
        self,
        scope: &BasicScope<'a, F>,
        kind: &'static Kind,
        fault: &mut Fault,
    ) -> Record;
}

// SAFETY: the value is borrowed for as long as the scope lasts, and records go only with the scope.
unsafe impl<'a, T> Handle<'a> for Borrowed<'a, T> {
    type Target = T;

    #[inline(always)]
    fn target(&self) -> &T {
        self.0
    }

    #[inline(always)]
    fn find<F: Flavor>(self, scope: &BasicScope<'a, F>) -> Option<Record> {
        scope.borrowed.find(NonNull::from(self.0))
    }

    #[inline]
    unsafe fn find_or_insert<F: Flavor, const STATIC: bool>(
        self,
        scope: &BasicScope<'a, F>,
        kind: &'static Kind,
        _: &mut Fault,
    ) -> Record {
        scope.borrowed.find_or_insert::<T, STATIC>(NonNull::from(self.0), kind)
    }
}

// SAFETY: the record pins the allocation, and is swept only after the last handle has gone.
unsafe impl<'a, P: Pointer> Handle<'a> for Shared<'_, P> {
    type Target = P::Target;

    #[inline(always)]
    fn target(&self) -> &P::Target {
        self.0
    }

    #[inline(always)]
    fn find<F: Flavor>(self, scope: &BasicScope<'a, F>) -> Option<Record> {
        scope.shared.get()?.map.find(P::number(self.0))
    }

    unsafe fn find_or_insert<F: Flavor, const STATIC: bool>(
        self,
        scope: &BasicScope<'a, F>,
        kind: &'static Kind,
        fault: &mut Fault,
    ) -> Record {
        self.find(scope).unwrap_or_else(|| {
            let record = Record::new::<_, STATIC>(Pin(P::downgrade(self.0)), P::number(self.0), kind, &Heap);
            scope.shared.get_or_init(|| Box::new(Table::new())).adopt(record, fault)
        })
    }
}

macro_rules! copy_handles {
    ($($handle:ident)*) => {$(
        impl<T> Clone for $handle<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $handle<'_, T> {}
    )*};
}

copy_handles!(Borrowed Shared);

/// A host in a scope: what `scoped` categories are implemented for. It dereferences to the host's value.
///
/// A view looks its host up once, so keep it to use several properties. To take one as an
/// argument, name the category rather than this type: `&impl Tree<'a>`.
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
pub struct View<'s, 'a, H, F: Flavor> {
    scope: &'s BasicScope<'a, F>,
    handle: H,
    /// Null until the host is known to have a record. Stored with release and loaded with acquire.
    record: AtomicPtr<*const Kind>,
}

impl<'s, 'a, H: Handle<'a>, F: Flavor> View<'s, 'a, H, F> {
    #[inline(always)]
    pub(super) fn new(scope: &'s BasicScope<'a, F>, handle: H) -> Self {
        Self { scope, handle, record: AtomicPtr::new(ptr::null_mut()) }
    }

    /// The scope that made this view, through which a body reaches other hosts.
    ///
    /// ```
    /// let pass = assoc_core::Scope::new();
    /// assert_eq!(*pass.of(&1).scope().of(&2), 2);
    /// ```
    #[inline(always)]
    pub fn scope(&self) -> &'s BasicScope<'a, F> {
        self.scope
    }

    #[inline(always)]
    fn remembered(&self) -> Option<Record> {
        Record::from_ptr(self.record.load(Acquire))
    }

    #[inline(always)]
    fn record(&self) -> Option<Record> {
        if let Some(record) = self.remembered() {
            return Some(record);
        }
        Some(self.remember(self.handle.find(self.scope)?))
    }

    #[inline(always)]
    fn remember(&self, record: Record) -> Record {
        self.record.store(record.as_ptr(), Release);
        record
    }

    /// # Safety
    ///
    /// The kind's cells suit the scope, and `STATIC` is true only if the target is `'static`.
    #[inline]
    pub(crate) unsafe fn attach<const STATIC: bool>(&self, kind: &'static Kind, fault: &mut Fault) -> Block {
        // SAFETY: passed on to the caller.
        let insert =
            || self.remember(unsafe { self.handle.find_or_insert::<F, STATIC>(self.scope, kind, fault) });
        self.remembered().unwrap_or_else(insert).find_or_insert(kind)
    }
}

impl<'a, T, F: Flavor> View<'_, 'a, Borrowed<'a, T>, F> {
    /// The host, borrowed for as long as the scope lasts.
    ///
    /// ```
    /// let number = 7;
    /// let host: &i32 = assoc_core::Scope::new().of(&number).get();
    /// assert!(std::ptr::eq(host, &number));
    /// ```
    #[inline(always)]
    pub fn get(&self) -> &'a T {
        self.handle.0
    }
}

impl<'s, P: Deref, F: Flavor> View<'s, '_, Shared<'s, P>, F> {
    /// The host's value, borrowed for as long as the pointer is.
    ///
    /// ```
    /// let text: std::sync::Arc<str> = "hello".into();
    /// assert_eq!(assoc_core::Scope::new().of_shared(&text).get(), "hello");
    /// ```
    #[inline(always)]
    pub fn get(&self) -> &'s P::Target {
        self.handle.0
    }
}

/// `get`, for the bodies of a category that applies to both kinds of view.
#[doc(hidden)]
pub trait Get<'a> {
    type Host: ?Sized;

    fn get(&self) -> &Self::Host;
}

impl<'a, H: Handle<'a>, F: Flavor> Get<'a> for View<'_, 'a, H, F> {
    type Host = H::Target;

    #[inline(always)]
    fn get(&self) -> &H::Target {
        self.handle.target()
    }
}

// SAFETY: by the contract of `Handle`; a view holds both borrows.
unsafe impl<'a, H: Handle<'a>, F: Flavor> Site for View<'_, 'a, H, F> {
    #[inline(always)]
    fn __assoc_find(this: &Self, kind: &Kind) -> Option<Block> {
        this.record()?.find(kind)
    }

    fn __assoc_list(this: &Self, blocks: &mut Vec<Block>) {
        if let Some(record) = this.record() {
            record.list(blocks);
        }
    }

    #[inline(always)]
    fn __assoc_borrows() -> bool {
        true
    }
}

// SAFETY: only a `LocalScope` admits `Nonatomic`, and it is neither `Send` nor `Sync`.
unsafe impl<'a, H: Handle<'a, Target: 'static>, F: Flavor + Admits<T>, T> AnyHost<T> for View<'_, 'a, H, F> {
    #[inline]
    unsafe fn __assoc_attach(this: &Self, kind: &'static Kind, fault: &mut Fault) -> Block {
        // SAFETY: the caller vouches for the kind, and the bound for the target.
        unsafe { this.attach::<true>(kind, fault) }
    }
}

impl<'a, H: Handle<'a>, F: Flavor> Deref for View<'_, 'a, H, F> {
    type Target = H::Target;

    #[inline(always)]
    fn deref(&self) -> &H::Target {
        self.handle.target()
    }
}

impl<'a, H: Handle<'a>, F: Flavor> Clone for View<'_, 'a, H, F> {
    fn clone(&self) -> Self {
        Self::new(self.scope, self.handle)
    }
}

impl<'a, H: Handle<'a, Target: fmt::Debug>, F: Flavor> fmt::Debug for View<'_, 'a, H, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.handle.target().fmt(f)
    }
}
