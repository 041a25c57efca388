//! Side tables that belong to one pass, and may borrow their hosts.

use std::marker::PhantomData;
use std::sync::OnceLock;
use std::{fmt, mem};

use super::{Borrowed, Shared, View};
use crate::pointer::{Pointer, WeakPointer};
use crate::release::Fault;
use crate::table::{BorrowedHosts, Lent, LocalMap, Pin, Record, SCOPE_SHARDS, SharedMap, Table, Tether};
use crate::threading::{Admits, Atomic, Nonatomic, Sendable, Shareable, Threading};

/// What tells a [`Scope`] from a [`LocalScope`]. It is sealed.
pub trait Flavor: Threading {
    /// Also decides whether the scope is `Send` and `Sync`.
    #[doc(hidden)]
    type Borrowed: BorrowedHosts;
}

impl Flavor for Atomic {
    type Borrowed = SharedMap;
}

impl Flavor for Nonatomic {
    type Borrowed = LocalMap;
}

/// A scope that is `Send` and `Sync`. Its methods are those of [`BasicScope`].
///
/// ```
/// use assoc_core::{Scope, category};
///
/// #[category(String, scoped)]
/// trait Counted {
///     #[property(assign)]
///     fn uses(&self) -> u32;
/// }
///
/// let word = "quack".to_owned();
/// let pass = Scope::new();
/// std::thread::scope(|threads| {
///     for _ in 0..4 {
///         threads.spawn(|| pass.of(&word).update_uses(|n| n + 1));
///     }
/// });
/// assert_eq!(pass.of(&word).uses(), 4);
/// ```
pub type Scope<'a> = BasicScope<'a, Atomic>;

/// A scope for one thread. It is faster than a [`Scope`], and alone admits `Rc` hosts and
/// `nonatomic` properties. Its methods are those of [`BasicScope`].
///
/// ```
/// use assoc_core::{LocalScope, category};
///
/// struct Node(Vec<Node>);
///
/// #[category(Node, scoped)]
/// trait Tree<'a> {
///     #[property(lazy)]
///     fn size(&self) -> usize {
///         1 + self.get().0.iter().map(|child| self.scope().of(child).size()).sum::<usize>()
///     }
/// }
///
/// let root = Node(vec![Node(vec![]), Node(vec![])]);
/// assert_eq!(LocalScope::new().of(&root).size(), 3);
/// ```
pub type LocalScope<'a> = BasicScope<'a, Nonatomic>;

/// The home of `scoped` categories, named as [`Scope`] or [`LocalScope`].
///
/// Two scopes never share values, and dropping one releases all of its own at once. Hosts and
/// values may borrow for `'a`, so declare what they borrow before the scope.
///
/// ```
/// use assoc_core::{Key, LocalScope};
///
/// static NOTE: Key<&str> = Key::new();
///
/// let number = 7;
/// let (first, second) = (LocalScope::new(), LocalScope::new());
/// NOTE.set(&first.of(&number), Some("odd"));
/// assert_eq!(NOTE.get(&second.of(&number)), None);
/// ```
pub struct BasicScope<'a, F: Flavor> {
    pub(super) borrowed: F::Borrowed,
    pub(super) shared: OnceLock<Box<Table<SCOPE_SHARDS, SCOPE_SHARDS>>>,
    invariant: PhantomData<fn(&'a ()) -> &'a ()>,
}

/// The records hide `'a` from the compiler. This makes it check that `'a` lasts until they are dropped.
impl<F: Flavor> Drop for BasicScope<'_, F> {
    fn drop(&mut self) {
        let mut fault = Fault::default();
        fault.catch(|| drop(mem::take(&mut self.borrowed)));
        fault.catch(|| drop(self.shared.take()));
    }
}

impl<'a, F: Flavor> BasicScope<'a, F> {
    /// Makes an empty scope, without allocating.
    ///
    /// ```
    /// assert!(assoc_core::Scope::new().is_empty());
    /// ```
    #[must_use]
    pub fn new() -> Self {
        Self { borrowed: F::Borrowed::default(), shared: OnceLock::new(), invariant: PhantomData }
    }

    /// Views a value that stays borrowed for as long as the scope lasts.
    ///
    /// Its identity is its address and its type, so a struct differs from its first field. A
    /// zero-sized value has no address of its own, and is refused when the program is built.
    ///
    /// ```
    /// use assoc_core::{Key, LocalScope};
    ///
    /// static NOTE: Key<&str> = Key::new();
    ///
    /// let pair = (1, 2);
    /// let pass = LocalScope::new();
    /// NOTE.set(&pass.of(&pair), Some("pair"));
    /// assert_eq!(NOTE.get(&pass.of(&pair.0)), None);
    /// ```
    #[inline(always)]
    pub fn of<T>(&self, host: &'a T) -> View<'_, 'a, Borrowed<'a, T>, F> {
        const {
            assert!(
                size_of::<T>() != 0,
                "a zero-sized value has no address of its own: put it in an `Arc` or `Rc`, and use `of_shared`"
            );
        }
        View::new(self, Borrowed(host))
    }

    /// Views an `Arc` or, in a [`LocalScope`], an `Rc`. It may die before the scope does, and its
    /// values are then swept as they are in the global table.
    ///
    /// ```
    /// use assoc_core::{Key, Scope};
    /// use std::sync::Arc;
    ///
    /// static NOTE: Key<&str> = Key::new();
    ///
    /// let pass = Scope::new();
    /// let text: Arc<str> = "hello".into();
    /// NOTE.set(&pass.of_shared(&text), Some("greeting"));
    /// assert_eq!(NOTE.get(&pass.of_shared(&text.clone())), Some("greeting"));
    /// ```
    #[inline(always)]
    pub fn of_shared<'s, P: Pointer>(&'s self, host: &'s P) -> View<'s, 'a, Shared<'s, P>, F>
    where
        F: Admits<P::Threading>,
    {
        View::new(self, Shared(host))
    }

    /// How many hosts have had something stored, counting shared ones that are dead but not yet swept.
    ///
    /// ```
    /// # use assoc_core::{Key, Scope};
    /// # static NOTE: Key<&str> = Key::new();
    /// let pass = Scope::new();
    /// NOTE.set(&pass.of(&1), Some("one"));
    /// NOTE.get(&pass.of(&2));
    /// assert_eq!(pass.len(), 1);
    /// ```
    #[must_use]
    pub fn len(&self) -> usize {
        let mut len = self.shared.get().map_or(0, |table| table.map.len());
        self.borrowed.for_each_shard(|records| len += records.len());
        len
    }

    /// Whether [`len`](Self::len) is zero.
    ///
    /// ```
    /// assert!(assoc_core::LocalScope::new().is_empty());
    /// ```
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Releases every value, lent ones included.
    ///
    /// ```
    /// # use assoc_core::{Key, Scope};
    /// # static NOTE: Key<&str> = Key::new();
    /// let mut pass = Scope::new();
    /// NOTE.set(&pass.of(&1), Some("one"));
    /// pass.clear();
    /// assert!(pass.is_empty());
    /// ```
    pub fn clear(&mut self) {
        drop(mem::take(self));
    }

    /// Does for this scope's shared hosts what [`collect`](crate::collect) does for the global table.
    ///
    /// ```
    /// # use assoc_core::{Key, Scope};
    /// # static NOTE: Key<&str> = Key::new();
    /// let pass = Scope::new();
    /// NOTE.set(&pass.of_shared(&std::sync::Arc::new(1)), Some("gone"));
    /// assert_eq!(pass.collect(), 1);
    /// ```
    pub fn collect(&self) -> usize {
        self.shared.get().map_or(0, |table| table.collect(&mut Fault::default()))
    }

    /// The borrowed hosts of type `T` that have had something stored. A [`LocalScope`] lists them
    /// in the order of their first write.
    ///
    /// ```
    /// # use assoc_core::{Key, LocalScope};
    /// # static NOTE: Key<&str> = Key::new();
    /// let pass = LocalScope::new();
    /// NOTE.set(&pass.of(&1_u8), Some("byte"));
    /// NOTE.set(&pass.of(&'x'), Some("letter"));
    /// assert_eq!(pass.hosts::<char>().collect::<Vec<_>>(), [&'x']);
    /// ```
    ///
    /// # Panics
    ///
    /// If such a host was stored by a category whose target has a lifetime parameter. Lifetimes do
    /// not exist at run time, so the scope could not tell a `Node<'a>` from a `Node<'static>`.
    #[track_caller]
    pub fn hosts<T: Shareable<F> + 'static>(
        &self,
    ) -> impl DoubleEndedIterator<Item = &'a T> + ExactSizeIterator + use<'a, T, F> {
        let mut listing = Listing::default();
        self.borrowed.for_each_shard(|records| {
            for &record in records {
                // SAFETY: `of` was given this value for `'a`, and this thread may share it.
                listing.add(record, |lent: &Lent<T>| Some(unsafe { lent.0.as_ref() }));
            }
        });
        listing.finish()
    }

    /// The live shared hosts that were first stored through a `P`, such as `Arc<str>`, in no order.
    ///
    /// ```
    /// # use assoc_core::{Key, Scope};
    /// # use std::sync::Arc;
    /// # static NOTE: Key<&str> = Key::new();
    /// let (pass, number) = (Scope::new(), Arc::new(7_u8));
    /// NOTE.set(&pass.of_shared(&number), Some("odd"));
    /// assert_eq!(pass.shared_hosts::<Arc<u8>>().collect::<Vec<_>>(), [number]);
    /// ```
    ///
    /// # Panics
    ///
    /// As [`hosts`](Self::hosts) does.
    #[track_caller]
    pub fn shared_hosts<P: Pointer + Sendable<F> + 'static>(
        &self,
    ) -> impl ExactSizeIterator<Item = P> + use<P, F> {
        let mut listing = Listing::default();
        if let Some(table) = self.shared.get() {
            table.map.for_each(|record| listing.add(record, |pin: &Pin<P::Weak>| pin.0.upgrade()));
        }
        listing.finish()
    }
}

/// Gathers hosts under a lock, and complains only after it.
struct Listing<H> {
    hosts: Vec<H>,
    met_lifetimes: bool,
}

impl<H> Default for Listing<H> {
    fn default() -> Self {
        Self { hosts: Vec::new(), met_lifetimes: false }
    }
}

impl<H> Listing<H> {
    fn add<T: Tether + 'static>(&mut self, record: Record, host: impl FnOnce(&T) -> Option<H>) {
        match record.downcast() {
            Some(Ok(tether)) => self.hosts.extend(host(tether)),
            Some(Err(())) => self.met_lifetimes = true,
            None => {}
        }
    }

    #[track_caller]
    fn finish(self) -> std::vec::IntoIter<H> {
        assert!(
            !self.met_lifetimes,
            "a scope cannot list hosts whose type has a lifetime parameter: keep them in a `Vec` as you visit them"
        );
        self.hosts.into_iter()
    }
}

impl<F: Flavor> Default for BasicScope<'_, F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<F: Flavor> fmt::Debug for BasicScope<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(if F::ATOMIC { "Scope" } else { "LocalScope" }).field("len", &self.len()).finish()
    }
}
