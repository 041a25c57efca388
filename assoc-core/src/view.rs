//! One host, as one scope sees it.

use std::fmt;
use std::ops::Deref;

use crate::policy::Threading;
use crate::sync::AtomicU64;
use crate::{BasicScope, ViewKind};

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
pub struct Borrowed<'a, T: ?Sized>(pub(crate) &'a T);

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
pub struct Shared<'s, P>(pub(crate) &'s P);

/// Marks a [`View`] made by [`of_handle`](BasicScope::of_handle).
///
/// ```
/// use assoc_core::{ByHandle, Scope, View};
///
/// let scope = Scope::new();
/// let view: View<'_, '_, ByHandle<u32>, _> = scope.of_handle(7);
/// assert_eq!(*view, 7);
/// ```
#[derive(Debug)]
pub struct ByHandle<H> {
    pub(crate) handle: H,
    /// What the scope numbered it, once that is known, so that a view hashes its handle once.
    pub(crate) number: AtomicU64,
}

impl<H> ByHandle<H> {
    #[inline(always)]
    pub(crate) fn new(handle: H) -> Self {
        Self { handle, number: AtomicU64::new(0) }
    }
}

impl<H: Clone> Clone for ByHandle<H> {
    fn clone(&self) -> Self {
        Self::new(self.handle.clone())
    }
}

macro_rules! copy_kinds {
    ($($kind:ident<T $(: ?$sized:ident)?>),*) => {$(
        impl<T $(: ?$sized)?> Clone for $kind<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T $(: ?$sized)?> Copy for $kind<'_, T> {}
    )*};
}

copy_kinds!(Borrowed<T: ?Sized>, Shared<T>);

/// A host in a scope: what `scoped` categories are implemented for. It dereferences to the host's value.
///
/// To take one as an argument, name the category rather than this type: `&impl Tree<'a>`.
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
    pub(crate) scope: &'s BasicScope<'a, F>,
    pub(crate) kind: K,
}

impl<'s, 'a, K, F: Threading> View<'s, 'a, K, F> {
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
}

impl<H, F: Threading> View<'_, '_, ByHandle<H>, F> {
    /// The handle.
    ///
    /// ```
    /// assert_eq!(*assoc_core::Scope::new().of_handle(7).get(), 7);
    /// ```
    #[inline(always)]
    pub fn get(&self) -> &H {
        &self.kind.handle
    }
}

impl<'a, T: ?Sized, F: Threading> View<'_, 'a, Borrowed<'a, T>, F> {
    /// The host, borrowed for as long as the scope lasts.
    ///
    /// ```
    /// let number = 7;
    /// let host: &i32 = assoc_core::Scope::new().of(&number).get();
    /// assert!(std::ptr::eq(host, &number));
    /// ```
    #[inline(always)]
    pub fn get(&self) -> &'a T {
        self.kind.0
    }
}

impl<'s, P: Deref, F: Threading> View<'s, '_, Shared<'s, P>, F> {
    /// The host's value, borrowed for as long as the pointer is.
    ///
    /// ```
    /// let text: std::sync::Arc<str> = "hello".into();
    /// assert_eq!(assoc_core::Scope::new().of_shared(&text).get(), "hello");
    /// ```
    #[inline(always)]
    pub fn get(&self) -> &'s P::Target {
        self.kind.0
    }
}

/// `get`, for the bodies of a category that applies to both kinds of view.
#[doc(hidden)]
pub trait Get<'a> {
    type Host: ?Sized;

    fn get(&self) -> &Self::Host;
}

impl<'a, K: ViewKind<'a>, F: Threading> Get<'a> for View<'_, 'a, K, F> {
    type Host = K::Target;

    #[inline(always)]
    fn get(&self) -> &K::Target {
        self.kind.target()
    }
}

impl<'a, K: ViewKind<'a>, F: Threading> Deref for View<'_, 'a, K, F> {
    type Target = K::Target;

    #[inline(always)]
    fn deref(&self) -> &K::Target {
        self.kind.target()
    }
}

impl<H, F: Threading> Deref for View<'_, '_, ByHandle<H>, F> {
    type Target = H;

    #[inline(always)]
    fn deref(&self) -> &H {
        self.get()
    }
}

impl<K: Clone, F: Threading> Clone for View<'_, '_, K, F> {
    fn clone(&self) -> Self {
        Self { scope: self.scope, kind: self.kind.clone() }
    }
}

impl<K, F: Threading> fmt::Debug for View<'_, '_, K, F>
where
    Self: Deref<Target: fmt::Debug>,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
