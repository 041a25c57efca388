//! One property, declared without the macro.

use std::convert::{Infallible, identity};
use std::fmt;
use std::panic::Location;

use super::Access;
use super::single::{ByValue, Single, Writable};
use crate::associations::{CategoryKey, Fields, Label};
use crate::cells::{Contents, Suits, policy};
use crate::hosts::{AnyHost, NotAPointerToAnObject};
use crate::threading::{Atomic, Sendable, Shareable, Threading};

/// A property whose identity is the address of a `static`: Objective-C's associated object.
///
/// It has the accessors of a property declared as `Option<V>`, under any [`policy`], on any host or
/// view. Each key is stored apart, so a [`category`](crate::category) is faster and smaller for
/// several properties that are used together.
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
pub struct Key<V, P = policy::Copy, T = Atomic>(CategoryKey<Single<V, P, T>>);

impl<V, P, T> Key<V, P, T>
where
    Single<V, P, T>: Fields,
{
    /// Makes a key, which [`describe`](crate::describe) and [`stats`](crate::stats) call by its
    /// place in the source.
    ///
    /// ```
    /// static COLOR: assoc_core::Key<String> = assoc_core::Key::new();
    /// ```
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

    #[cfg(test)]
    pub(crate) fn kind(&self) -> &crate::associations::Kind {
        self.0.kind()
    }

    #[inline(always)]
    fn on<'h, H: AnyHost<T>>(&'static self, host: &'h H) -> Access<'h, 'h, 'static, H, Single<V, P, T>> {
        // SAFETY: the only cell has the threading `T`, and its value is `'static`.
        unsafe { Access::any_host::<T>(host, &self.0) }
    }
}

impl<V: 'static, P: ByValue, T: Threading> Key<V, P, T>
where
    Option<V>: Suits<P::Storage> + Sendable<T>,
{
    /// Reads the value: `objc_getAssociatedObject`.
    ///
    /// ```
    /// # use assoc_core::{Key, Object};
    /// static NOTE: Key<u8> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// assert_eq!(NOTE.get(&host), None);
    /// ```
    #[must_use]
    #[inline(always)]
    pub fn get<H, W>(&'static self, host: &H) -> Option<V>
    where
        H: AnyHost<T> + NotAPointerToAnObject<W>,
    {
        self.on(host).stored_or::<Single<V, P, T>>(|| None)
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
        H: AnyHost<T> + NotAPointerToAnObject<W>,
    {
        self.on(host).reset::<Single<V, P, T>>();
    }
}

impl<V: 'static, P: Writable, T: Threading> Key<V, P, T>
where
    Option<V>: Suits<P::Storage> + Sendable<T>,
{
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
    #[inline(always)]
    pub fn set<H, W>(&'static self, host: &H, value: Option<V>)
    where
        H: AnyHost<T> + NotAPointerToAnObject<W>,
    {
        self.on(host).set::<Single<V, P, T>>(value);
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
        H: AnyHost<T> + NotAPointerToAnObject<W>,
    {
        self.on(host).replace::<Single<V, P, T>, _>(value, || None, identity)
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
        H: AnyHost<T> + NotAPointerToAnObject<W>,
    {
        self.on(host).update::<Single<V, P, T>>(|| None, change)
    }
}

impl<V: 'static, T: Threading> Key<V, policy::Cached, T>
where
    Option<V>: Suits<Contents<policy::Cached>> + Sendable<T>,
{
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
        H: AnyHost<T> + NotAPointerToAnObject<W>,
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
        H: AnyHost<T> + NotAPointerToAnObject<W>,
    {
        let value = self.on(host).try_get::<Single<V, policy::Cached, T>, E>(|| init().map(Some))?;
        Ok(value.unwrap_or_else(|| unreachable!("a cached key stores only `Some`")))
    }
}

impl<V: Shareable<T> + 'static, T: Threading> Key<V, policy::Lazy, T> {
    /// Lends the value, if it has been computed.
    ///
    /// ```
    /// # use assoc_core::{Key, Object, policy};
    /// static SHOUT: Key<String, policy::Lazy> = Key::new();
    ///
    /// let host = Object::new("quack");
    /// assert_eq!(SHOUT.get(&host), None);
    /// ```
    #[must_use]
    #[inline(always)]
    pub fn get<'h, H, W>(&'static self, host: &'h H) -> Option<&'h V>
    where
        H: AnyHost<T> + NotAPointerToAnObject<W>,
    {
        self.on(host).peek_lent::<Single<V, policy::Lazy, T>>()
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
    #[inline(always)]
    pub fn get_or_init<'h, H, W>(&'static self, host: &'h H, init: impl FnOnce() -> V) -> &'h V
    where
        H: AnyHost<T> + NotAPointerToAnObject<W>,
    {
        self.on(host).lend::<Single<V, policy::Lazy, T>, V>(init)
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
    #[inline(always)]
    pub fn get_or_try_init<'h, H, W, E>(
        &'static self,
        host: &'h H,
        init: impl FnOnce() -> Result<V, E>,
    ) -> Result<&'h V, E>
    where
        H: AnyHost<T> + NotAPointerToAnObject<W>,
    {
        self.on(host).try_lend::<Single<V, policy::Lazy, T>, V, E>(init)
    }
}

impl<V, P, T> fmt::Debug for Key<V, P, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.kind().label)
    }
}
