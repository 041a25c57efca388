//! One property, declared without the macro.

use std::convert::Infallible;
use std::fmt;
use std::panic::Location;

use crate::absence::Absence;
use crate::policy::{self, Atomic, ByValue, Sendable, Shareable, Storable, Threading, Writable};
use crate::raw::{Access, Category, CategoryKey, ColumnOf, Label, LentProperty, Property, Static};
use crate::{AnyHost, NotAPointerToAnObject};

/// A property whose identity is the address of a `static`: Objective-C's associated object.
///
/// It has the accessors of a property declared as `Option<V>`, under any [`policy`], on any host or
/// view. It is as fast as one of a [`category`](crate::category)'s; but a category is smaller, and
/// quicker to fill, for several properties that are used together.
///
/// ```
/// use assoc_core::Key;
/// use std::sync::Arc;
///
/// static COLOR: Key<String> = Key::new();
///
/// let duck = Arc::new("duck");
/// COLOR.set(&duck, Some("red color".into()));
/// assert_eq!(COLOR.get(&duck).as_deref(), Some("red color"));
/// ```
///
/// A `const` has no single address, so it cannot be used:
///
/// ```compile_fail,E0716
/// use assoc_core::Key;
/// use std::sync::Arc;
///
/// const COLOR: Key<String> = Key::new();
///
/// COLOR.set(&Arc::new("duck"), Some("red color".into()));
/// ```
///
/// For an `Arc<Object<T>>`, pass the object (`&*pointer`); the pointer itself does not compile.
/// On a scope's view, the host's type must be `'static`.
pub struct Key<V, P = policy::Copy, T = Atomic>(CategoryKey<Self>);

impl<V, P, T> Key<V, P, T> {
    /// Makes a key, which [`describe`](crate::describe) and [`stats`](crate::stats) call by its
    /// place in the source.
    #[must_use]
    #[track_caller]
    #[expect(clippy::new_without_default, reason = "a key is a static, and `Default` is not `const`")]
    pub const fn new() -> Self {
        Self(CategoryKey::labelled(Label::DeclaredAt(Location::caller())))
    }

    /// Makes a key with a name for diagnostics. Two keys of one name are still different.
    ///
    /// ```
    /// # use assoc_core::{Key, Object};
    /// static COLOR: Key<&str> = Key::named("COLOR");
    ///
    /// let duck = Object::new("duck");
    /// COLOR.set(&duck, Some("red"));
    /// assert_eq!(assoc_core::describe(&duck), ["COLOR"]);
    /// ```
    #[must_use]
    pub const fn named(name: &'static str) -> Self {
        Self(CategoryKey::new(name))
    }
}

// A key is a category of one property, and that property.

#[doc(hidden)]
impl<V: Storable<P> + Sendable<T> + 'static, P: ByValue, T: Threading> Category for Key<V, P, T> {
    type Threading = T;
    type Values = Static;
    const COLUMNS: &'static [ColumnOf<Self>] = &[ColumnOf::by_value::<Self>("")];
}

#[doc(hidden)]
impl<V: Storable<P> + Sendable<T> + 'static, P: ByValue, T: Threading> Property for Key<V, P, T> {
    type Category = Self;
    type Policy = P;
    type Threading = T;
    type Value<'a> = V;
    const INDEX: usize = 0;

    #[inline(always)]
    fn absence<'a>() -> Absence<Self::Value<'a>> {
        if V::IS_DERIVED { Absence::Stored } else { Absence::Constant }
    }
}

#[doc(hidden)]
impl<V: Shareable<T> + 'static, T: Threading> Category for Key<V, policy::Lazy, T> {
    type Threading = T;
    type Values = Static;
    const COLUMNS: &'static [ColumnOf<Self>] = &[ColumnOf::lent::<Self>("")];
}

#[doc(hidden)]
impl<V: Shareable<T> + 'static, T: Threading> LentProperty for Key<V, policy::Lazy, T> {
    type Category = Self;
    type Threading = T;
    type Value<'a> = V;
    const INDEX: usize = 0;
}

impl<V: Storable<P> + Sendable<T> + 'static, P: ByValue, T: Threading> Key<V, P, T> {
    /// Reads the value: `objc_getAssociatedObject`.
    #[must_use]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get<H, W>(&'static self, host: &H) -> Option<V>
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).peek::<Self>()
    }

    /// Lends the value to `look`, with no clone. Writers wait meanwhile; other readers do not.
    ///
    /// ```
    /// # use assoc_core::{Key, Object};
    /// static NOTE: Key<String> = Key::new();
    ///
    /// let host = Object::new("duck");
    /// NOTE.set(&host, Some("quack".into()));
    /// assert_eq!(NOTE.inspect(&host, |note| note.map_or(0, String::len)), 5);
    /// ```
    ///
    /// # Panics
    ///
    /// If `look` writes this same value, on this thread or through others.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn inspect<H, W, R>(&'static self, host: &H, look: impl FnOnce(Option<&V>) -> R) -> R
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
        V: Storable<P, Stored = V> + Shareable<T>,
    {
        Access::host(host, self.0.key()).inspect_option::<Self, R>(look)
    }

    /// Releases the value.
    ///
    /// ```
    /// # use assoc_core::{Key, Object};
    /// static NOTE: Key<u8> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// NOTE.set(&host, Some(1));
    /// NOTE.reset(&host);
    /// assert_eq!(NOTE.get(&host), None);
    /// ```
    #[inline]
    pub fn reset<H, W>(&'static self, host: &H)
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).reset::<Self>();
    }
}

impl<V: Storable<P> + Sendable<T> + 'static, P: Writable, T: Threading> Key<V, P, T> {
    /// Writes the value, or releases it for `None`: `objc_setAssociatedObject`.
    ///
    /// ```
    /// # use assoc_core::{Key, Object};
    /// static NOTE: Key<u8> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// NOTE.set(&host, Some(1));
    /// assert_eq!(NOTE.get(&host), Some(1));
    /// ```
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set<H, W>(&'static self, host: &H, value: Option<V>)
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).write::<Self>(value);
    }

    /// Writes the value and returns the old one, in one atomic step.
    ///
    /// ```
    /// # use assoc_core::{Key, Object};
    /// static NOTE: Key<u8> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// assert_eq!(NOTE.replace(&host, Some(1)), None);
    /// assert_eq!(NOTE.replace(&host, None), Some(1));
    /// ```
    #[inline]
    pub fn replace<H, W>(&'static self, host: &H, value: Option<V>) -> Option<V>
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).exchange::<Self>(value)
    }

    /// Changes the value in one atomic step, and returns the new one. `change` runs under no lock,
    /// and runs again if another write came first.
    ///
    /// ```
    /// # use assoc_core::{Key, Object, policy};
    /// static HITS: Key<u32, policy::Assign> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// assert_eq!(HITS.update(&host, |hits| Some(hits.unwrap_or(0) + 1)), Some(1));
    /// ```
    #[inline]
    pub fn update<H, W>(&'static self, host: &H, change: impl FnMut(Option<V>) -> Option<V>) -> Option<V>
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).update_option::<Self>(change)
    }
}

impl<V: Clone + Sendable<T> + 'static, T: Threading> Key<V, policy::Copy, T> {
    /// Changes the value in place, in one atomic step. `change` runs once, while every other access
    /// to the value waits. It may set the value or unset it, so this is also get-or-insert and try-add.
    ///
    /// ```
    /// # use assoc_core::{Key, Object};
    /// static TAGS: Key<Vec<&str>> = Key::new();
    ///
    /// let host = Object::new("duck");
    /// TAGS.modify(&host, |tags| tags.get_or_insert_default().push("loud"));
    /// assert_eq!(TAGS.get(&host), Some(vec!["loud"]));
    /// ```
    ///
    /// # Panics
    ///
    /// If `change` uses this same value, on this thread or through others.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn modify<H, W, R>(&'static self, host: &H, change: impl FnOnce(&mut Option<V>) -> R) -> R
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).modify_option::<Self, R>(change)
    }
}

impl<V: Clone + Sendable<T> + 'static, T: Threading> Key<V, policy::Cached, T> {
    /// Reads the value, computing it if it is unset. Threads that race may each run `init`, and all
    /// get the first value stored.
    ///
    /// ```
    /// # use assoc_core::{Key, Object, policy};
    /// static LEN: Key<usize, policy::Cached> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// assert_eq!(LEN.get_or_init(&host, || host.len()), 5);
    /// assert_eq!(LEN.get_or_init(&host, || 0), 5);
    /// ```
    #[inline]
    pub fn get_or_init<H, W>(&'static self, host: &H, init: impl FnOnce() -> V) -> V
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        let Ok(value) = self.get_or_try_init::<H, W, Infallible>(host, || Ok(init()));
        value
    }

    /// The same, with an `init` that may fail.
    ///
    /// ```
    /// # use assoc_core::{Key, Object, policy};
    /// static NUMBER: Key<u8, policy::Cached> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// assert!(NUMBER.get_or_try_init(&host, || host.parse()).is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// That of `init`, in which case nothing is stored.
    #[inline]
    pub fn get_or_try_init<H, W, E>(
        &'static self,
        host: &H,
        init: impl FnOnce() -> Result<V, E>,
    ) -> Result<V, E>
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).try_get::<Self, E>(init)
    }
}

impl<V: Shareable<T> + 'static, T: Threading> Key<V, policy::Lazy, T> {
    /// Lends the value, if it has been computed.
    #[must_use]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get<'h, H, W>(&'static self, host: &'h H) -> Option<&'h V>
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).peek_lent::<Self, V>()
    }

    /// Lends the value. The first call computes it, while any other thread waits.
    ///
    /// ```
    /// # use assoc_core::{Key, Object, policy};
    /// static SHOUT: Key<String, policy::Lazy> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// assert_eq!(SHOUT.get_or_init(&host, || host.to_uppercase()), "QUACK");
    /// ```
    ///
    /// # Panics
    ///
    /// If `init` needs this same value, on this thread or through others. A panic stores nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_or_init<'h, H, W>(&'static self, host: &'h H, init: impl FnOnce() -> V) -> &'h V
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).lend::<Self, V>(init)
    }

    /// The same, with an `init` that may fail.
    ///
    /// ```
    /// # use assoc_core::{Key, Object, policy};
    /// static NUMBER: Key<u8, policy::Lazy> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// assert!(NUMBER.get_or_try_init(&host, || host.parse()).is_err());
    /// assert_eq!(NUMBER.get_or_try_init(&host, || "7".parse()), Ok(&7));
    /// ```
    ///
    /// # Errors
    ///
    /// That of `init`, in which case nothing is stored.
    ///
    /// # Panics
    ///
    /// If `init` needs this same value, on this thread or through others. A panic stores nothing.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_or_try_init<'h, H, W, E>(
        &'static self,
        host: &'h H,
        init: impl FnOnce() -> Result<V, E>,
    ) -> Result<&'h V, E>
    where
        H: AnyHost<T>,
        H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
    {
        Access::host(host, self.0.key()).try_lend::<Self, V, E>(init)
    }
}

impl<V, P, T> fmt::Debug for Key<V, P, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.label())
    }
}
