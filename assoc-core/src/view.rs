//! One host, as one scope sees it.

use std::fmt;
use std::ops::Deref;

use crate::policy::Threading;
use crate::{View, ViewKind};

/// Marks a [`View`] made by [`of`](crate::BasicScope::of).
#[derive(Debug)]
pub struct Borrowed<'a, T: ?Sized>(pub(crate) &'a T);

/// Marks a [`View`] made by [`of_shared`](crate::BasicScope::of_shared).
#[derive(Debug)]
pub struct Shared<'s, P>(pub(crate) &'s P);

/// Marks a [`View`] made by [`of_handle`](crate::BasicScope::of_handle).
#[derive(Clone, Debug)]
pub struct ByHandle<H>(pub(crate) H);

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

impl<H, F: Threading> View<'_, '_, ByHandle<H>, F> {
    /// The handle.
    #[inline(always)]
    pub fn get(&self) -> &H {
        &self.kind().0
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
        self.kind().0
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
        self.kind().0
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
        self.kind().target()
    }
}

impl<'a, K: ViewKind<'a>, F: Threading> Deref for View<'_, 'a, K, F> {
    type Target = K::Target;

    #[inline(always)]
    fn deref(&self) -> &K::Target {
        self.kind().target()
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
        Self::new(self.scope(), self.kind().clone())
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
