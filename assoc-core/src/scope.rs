//! Side tables that belong to one pass, and may borrow their hosts.

use std::hash::Hash;
use std::sync::OnceLock;
use std::{fmt, mem};

use crate::panics::FirstPanic;
use crate::policy::{Admits, Atomic, Nonatomic, Sendable, Shareable, Threading};
use crate::raw::{HasLifetimes, Newcomer, ScopeRows, is_zero_sized};
use crate::sweep::{Kind, Sweep};
use crate::{Borrowed, ByHandle, Shared, SharedPointer, View};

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
pub struct BasicScope<'a, F: Threading> {
    pub(crate) rows: ScopeRows<'a, F>,
    sweep: OnceLock<Box<Sweep<F>>>,
}

impl<'a, F: Threading> BasicScope<'a, F> {
    /// Makes an empty scope, without allocating.
    #[must_use]
    pub fn new() -> Self {
        Self { rows: ScopeRows::new(), sweep: OnceLock::new() }
    }

    /// Views a value that stays borrowed for as long as the scope lasts.
    ///
    /// Its identity is its address and its type, so a struct differs from its first field. A
    /// zero-sized value has no address of its own, and is refused when the program is built.
    ///
    /// A `str`, a slice or a trait object is identified by its size too, and never by its vtable.
    /// One that is empty reads as unset, computes each `lazy` afresh, and panics if it is written.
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
    pub fn of<T: ?Sized>(&self, host: &'a T) -> View<'_, 'a, Borrowed<'a, T>, F> {
        const {
            assert!(
                !is_zero_sized::<T>(),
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
    pub fn of_shared<'s, P: SharedPointer>(&'s self, host: &'s P) -> View<'s, 'a, Shared<'s, P>, F>
    where
        F: Admits<P::Threading>,
    {
        View::new(self, Shared(host))
    }

    /// Views a handle, such as a node's id, which is identified by `Eq` and `Hash`. The scope keeps
    /// a clone of it once something is stored.
    ///
    /// A category for such views is declared with `handle`. A [`Key`](crate::Key) works on them if
    /// the handle's type is `'static`.
    ///
    /// ```
    /// use assoc_core::{LocalScope, category};
    ///
    /// #[category(u32, handle)]
    /// trait Visited {
    ///     #[property(assign)]
    ///     fn visits(&self) -> u32;
    /// }
    ///
    /// let pass = LocalScope::new();
    /// pass.of_handle(3 + 4).set_visits(1);
    /// assert_eq!(pass.of_handle(7).visits(), 1);
    /// ```
    #[inline(always)]
    pub fn of_handle<H: Eq + Hash + Clone + Shareable<F> + 'a>(
        &self,
        handle: H,
    ) -> View<'_, 'a, ByHandle<H>, F> {
        View::new(self, ByHandle(handle))
    }

    /// Takes on a new shared host, and lets it pay for some sweeping.
    pub(crate) fn watch(&self, host: Newcomer<F>, panic: &mut FirstPanic) {
        if let Some(table) = self.rows.table() {
            self.sweep.get_or_init(|| Box::new(Sweep::new(Kind::Scope))).watch_inline(table, host, panic);
        }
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
        self.rows.len()
    }

    /// Whether [`len`](Self::len) is zero.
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
        let shared = self.sweep.get().zip(self.rows.table());
        shared.map_or(0, |(sweep, table)| sweep.collect(table, None, &mut FirstPanic::default()))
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
    pub fn hosts<T: ?Sized + Shareable<F> + 'static>(
        &self,
    ) -> impl DoubleEndedIterator<Item = &'a T> + ExactSizeIterator + use<'a, T, F> {
        listed(self.rows.list_borrowed())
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
    pub fn shared_hosts<P: SharedPointer + Sendable<F> + 'static>(
        &self,
    ) -> impl ExactSizeIterator<Item = P> + use<P, F> {
        listed(self.rows.list_shared())
    }

    /// The handles of type `H` that have had something stored, in the order of their first write.
    ///
    /// ```
    /// # use assoc_core::{Key, LocalScope};
    /// # static NOTE: Key<&str> = Key::new();
    /// let pass = LocalScope::new();
    /// [3_u32, 1, 3].into_iter().for_each(|id| NOTE.set(&pass.of_handle(id), Some("seen")));
    /// assert_eq!(pass.handles::<u32>().collect::<Vec<_>>(), [3, 1]);
    /// ```
    pub fn handles<H: Eq + Hash + Clone + 'static>(
        &self,
    ) -> impl DoubleEndedIterator<Item = H> + ExactSizeIterator + use<H, F> {
        self.rows.list_handles().into_iter()
    }
}

#[track_caller]
fn listed<H>(hosts: Result<Vec<H>, HasLifetimes>) -> std::vec::IntoIter<H> {
    let Ok(hosts) = hosts else {
        panic!(
            "a scope cannot list hosts whose type has a lifetime parameter: keep them in a `Vec` as you visit them"
        );
    };
    hosts.into_iter()
}

impl<F: Threading> Default for BasicScope<'_, F> {
    fn default() -> Self {
        Self::new()
    }
}

impl<F: Threading> fmt::Debug for BasicScope<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(if F::ATOMIC { "Scope" } else { "LocalScope" }).field("len", &self.len()).finish()
    }
}
