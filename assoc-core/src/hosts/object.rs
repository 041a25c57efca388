//! Hosts that keep their properties with them, in no table.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::{fmt, mem};

use super::{AnyHost, Host, LocalHost, NotAPointerToAnObject, Site, Unscoped};
use crate::associations::{Associations, Block, Kind};
use crate::release::{Fault, release};
use crate::sync::const_fn;
use crate::threading::{Atomic, Nonatomic};

/// An object's blocks. Dropping a long chain of them does not recurse without bound.
struct Properties(Associations);

impl Drop for Properties {
    #[inline]
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: an object's values are `'static`.
            unsafe { release(mem::replace(&mut self.0, Associations::new())) };
        }
    }
}

/// Names the mistake in the compiler's list of implementations.
#[derive(Debug)]
pub enum DereferenceItFirst {}

macro_rules! object {
    ($(#[$doc:meta])* $name:ident<$marker:ty>: $($threading:ident),*) => {
        $(#[$doc])*
        pub struct $name<T> {
            properties: Properties,
            threads: PhantomData<$marker>,
            value: T,
        }

        impl<T> $name<T> {
            const_fn! {
                /// Wraps `value`. Nothing is allocated until a property is stored.
                ///
                /// ```
                #[doc = concat!("let word = assoc_core::", stringify!($name), "::new(\"quack\");")]
                /// assert_eq!(word.len(), 5);
                /// ```
                #[must_use]
                pub fn new(value: T) -> Self {
                    Self { properties: Properties(Associations::new()), threads: PhantomData, value }
                }
            }

            /// Releases the properties, and returns the value.
            ///
            /// ```
            #[doc = concat!("assert_eq!(assoc_core::", stringify!($name), "::new(7).into_inner(), 7);")]
            /// ```
            pub fn into_inner(self) -> T {
                self.value
            }

            /// Unsets every property, including lent `lazy` ones. Call it after changing the value
            /// that they were computed from.
            ///
            /// ```
            #[doc = concat!("use assoc_core::{Key, ", stringify!($name), ", policy};")]
            ///
            /// static SUM: Key<i32, policy::Lazy> = Key::new();
            ///
            #[doc = concat!("let mut list = ", stringify!($name), "::new(vec![1, 2]);")]
            /// assert_eq!(*SUM.get_or_init(&list, || list.iter().sum()), 3);
            /// list.push(4);
            #[doc = concat!(stringify!($name), "::reset_all(&mut list);")]
            /// assert_eq!(*SUM.get_or_init(&list, || list.iter().sum()), 7);
            /// ```
            pub fn reset_all(this: &mut Self) {
                drop(mem::replace(&mut this.properties, Properties(Associations::new())));
            }
        }

        // SAFETY: the object owns its blocks, and frees them only through `&mut`.
        unsafe impl<T> Site for $name<T> {
            #[inline(always)]
            fn __assoc_find(this: &Self, kind: &Kind) -> Option<Block> {
                this.properties.0.find(kind)
            }

            fn __assoc_list(this: &Self, blocks: &mut Vec<Block>) {
                this.properties.0.list(blocks);
            }
        }

        $(
            // SAFETY: only a `LocalObject` is given `Nonatomic`, and it is neither `Send` nor `Sync`.
            #[diagnostic::do_not_recommend]
            unsafe impl<T> AnyHost<$threading> for $name<T> {
                #[inline]
                unsafe fn __assoc_attach(this: &Self, kind: &'static Kind, _: &mut Fault) -> Block {
                    this.properties.0.find_or_insert(kind)
                }
            }
        )*

        // SAFETY: not a view.
        unsafe impl<T> Unscoped for $name<T> {}
        impl<T> Host<T> for $name<T> {}
        impl<T> NotAPointerToAnObject<DereferenceItFirst> for std::sync::Arc<$name<T>> {}
        impl<T> NotAPointerToAnObject<DereferenceItFirst> for std::rc::Rc<$name<T>> {}

        impl<T> Deref for $name<T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                &self.value
            }
        }

        impl<T> DerefMut for $name<T> {
            #[inline]
            fn deref_mut(&mut self) -> &mut T {
                &mut self.value
            }
        }

        impl<T> AsRef<T> for $name<T> {
            fn as_ref(&self) -> &T {
                self
            }
        }

        impl<T> AsMut<T> for $name<T> {
            fn as_mut(&mut self) -> &mut T {
                self
            }
        }

        impl<T> From<T> for $name<T> {
            fn from(value: T) -> Self {
                Self::new(value)
            }
        }

        impl<T: Default> Default for $name<T> {
            fn default() -> Self {
                Self::new(T::default())
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.value.fmt(f)
            }
        }

        impl<T: fmt::Display> fmt::Display for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.value.fmt(f)
            }
        }

        impl<T: PartialEq> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.value == other.value
            }
        }

        impl<T: Eq> Eq for $name<T> {}

        impl<T: PartialOrd> PartialOrd for $name<T> {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.value.partial_cmp(&other.value)
            }
        }

        impl<T: Ord> Ord for $name<T> {
            fn cmp(&self, other: &Self) -> Ordering {
                self.value.cmp(&other.value)
            }
        }

        impl<T: Hash> Hash for $name<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.value.hash(state);
            }
        }
    };
}

object! {
    /// Owns a `T` and keeps its properties with it, so it may move, and they are released with it.
    ///
    /// This is the fastest host: choose it when you make the values yourself. It costs one word.
    /// Comparing, hashing and formatting look at the `T` alone. A clone copies the properties too,
    /// as [`copy_all`](crate::copy_all) does.
    ///
    /// ```
    /// use assoc_core::{Object, category};
    ///
    /// #[category(Vec<u8>)]
    /// trait Upload {
    ///     #[property]
    ///     fn file_name(&self) -> String;
    /// }
    ///
    /// let mut bytes = Object::new(vec![1, 2]);
    /// bytes.set_file_name("a.bin".into());
    /// bytes.push(3);
    /// let moved = vec![bytes];
    /// assert_eq!(moved[0].file_name(), "a.bin");
    /// ```
    Object<()>: Atomic
}

object! {
    /// An [`Object`] that cannot leave its thread, and so may have `nonatomic` properties.
    ///
    /// ```
    /// use assoc_core::{LocalObject, category};
    /// use std::rc::Rc;
    ///
    /// #[category(u32)]
    /// trait Named {
    ///     #[property(nonatomic, retain)]
    ///     fn name(&self) -> Option<Rc<str>>;
    /// }
    ///
    /// let id = LocalObject::new(7);
    /// id.set_name(Some("seven".into()));
    /// assert_eq!(id.name().as_deref(), Some("seven"));
    /// ```
    LocalObject<std::rc::Rc<()>>: Atomic, Nonatomic
}

impl<T> LocalHost<T> for LocalObject<T> {}
