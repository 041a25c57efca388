//! Hosts that keep their properties with them, in no table.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::{fmt, mem};

use crate::raw::{Blocks, Copies};
use crate::sync::const_fn;

macro_rules! object {
    ($(#[$doc:meta])* $name:ident<$marker:ty>) => {
        $(#[$doc])*
        pub struct $name<T> {
            pub(crate) properties: Blocks<$marker>,
            value: T,
        }

        impl<T> $name<T> {
            const_fn! {
                /// Wraps `value`. Nothing is allocated until a property is stored.
                #[must_use]
                pub fn new(value: T) -> Self {
                    Self { properties: Blocks::new(), value }
                }
            }

            /// Releases the properties, and returns the value.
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
                drop(mem::replace(&mut this.properties, Blocks::new()));
            }
        }

        impl<T: Clone> Clone for $name<T> {
            fn clone(&self) -> Self {
                let clone = Self::new(T::clone(self));
                Copies::of(self).paste(&clone);
                clone
            }
        }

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
    Object<()>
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
    LocalObject<std::rc::Rc<()>>
}
