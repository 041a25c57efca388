//! What every host can do. The internal functions take no `self`, and have reserved names, so that
//! they hide none of the target's methods and leave a category usable as `dyn`.

use std::ops::Deref;

use crate::associations::{Block, Kind};
use crate::release::Fault;
use crate::threading::{Atomic, Nonatomic};

/// Somewhere that blocks are kept. It cannot be named outside this crate, which seals the others.
///
/// # Safety
///
/// Blocks belong to this host alone, and stay live for as long as it is borrowed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have properties: a plain value moves, and its address is reused",
    label = "not a host",
    note = "pass a reference to an `Arc`, an `Rc`, an `Object`, a `LocalObject` or a scope's view"
)]
pub unsafe trait Site {
    #[doc(hidden)]
    fn __assoc_find(this: &Self, kind: &Kind) -> Option<Block>
    where
        Self: Sized;

    #[doc(hidden)]
    fn __assoc_list(this: &Self, blocks: &mut Vec<Block>)
    where
        Self: Sized;

    /// Whether this host's values may be other than `'static`.
    #[doc(hidden)]
    #[inline(always)]
    fn __assoc_borrows() -> bool
    where
        Self: Sized,
    {
        false
    }
}

/// Anything that a [`Key`](crate::Key) with this threading can be used on: a [`Host`], or a scope's
/// [`View`](crate::View).
///
/// ```
/// use assoc_core::{AnyHost, Key, Object, Scope};
///
/// static NOTE: Key<&str> = Key::new();
///
/// fn mark(host: &impl AnyHost) {
///     NOTE.set(host, Some("seen"));
/// }
///
/// let (object, number, scope) = (Object::new(1), 2, Scope::new());
/// mark(&object);
/// mark(&scope.of(&number));
/// assert_eq!(NOTE.get(&scope.of(&number)), NOTE.get(&object));
/// ```
///
/// # Safety
///
/// This trait is sealed. With `Nonatomic`, the host must be confined to one thread.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have this property",
    label = "not a suitable host",
    note = "a host is an `Arc`, an `Rc`, an `Object`, a `LocalObject` or a scope's view",
    note = "a `nonatomic` property needs one that cannot leave its thread: an `Rc`, a `LocalObject` or a `LocalScope`'s view"
)]
pub unsafe trait AnyHost<Threading = Atomic>: Site {
    /// Finds the block, or adds it. A sweep may run first, and leave a panic in `fault`.
    ///
    /// # Safety
    ///
    /// The kind's cells have this threading, and borrow only what the host allows.
    #[doc(hidden)]
    unsafe fn __assoc_attach(this: &Self, kind: &'static Kind, fault: &mut Fault) -> Block
    where
        Self: Sized;
}

/// A host whose values are all `'static`.
///
/// # Safety
///
/// Never a scope's view.
pub unsafe trait Unscoped: AnyHost {}

/// Gives a `T` an identity, so that a category on `T` applies: `Arc<T>`, `Rc<T>`,
/// [`Object<T>`](crate::Object) or [`LocalObject<T>`](crate::LocalObject). This trait is sealed.
///
/// ```
/// use assoc_core::{Host, Object, category};
/// use std::sync::Arc;
///
/// #[category(String)]
/// trait Visited {
///     #[property(assign)]
///     fn visits(&self) -> u32;
/// }
///
/// fn visit(page: &impl Host<String>) -> String {
///     format!("{}: {}", page.as_str(), page.update_visits(|n| n + 1))
/// }
///
/// assert_eq!(visit(&Arc::new("home".to_owned())), "home: 1");
/// assert_eq!(visit(&Object::new("help".to_owned())), "help: 1");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have the properties of `{T}`",
    label = "not an `Arc`, `Rc`, `Object` or `LocalObject` of `{T}`",
    note = "a plain value moves, and its address is reused: keep it in `Arc::new(..)`, `Rc::new(..)` or `Object::new(..)`, and pass that",
    note = "for values that you only borrow, declare the category `scoped` and use `scope.of(&value)`"
)]
pub trait Host<T: ?Sized>: Deref<Target = T> + Unscoped {}

/// A [`Host`] that cannot leave its thread, and so may have `nonatomic` properties: `Rc<T>` or
/// [`LocalObject<T>`](crate::LocalObject). This trait is sealed.
///
/// ```
/// use assoc_core::{LocalHost, category};
/// use std::rc::Rc;
///
/// #[category(str)]
/// trait Styled {
///     #[property(nonatomic, retain)]
///     fn font(&self) -> Option<Rc<str>>;
/// }
///
/// fn emphasise(text: &impl LocalHost<str>) {
///     text.set_font(Some("italic".into()));
/// }
///
/// let text: Rc<str> = "hello".into();
/// emphasise(&text);
/// assert_eq!(text.font().as_deref(), Some("italic"));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have the `nonatomic` properties of `{T}`",
    label = "not an `Rc` or `LocalObject` of `{T}`",
    note = "a category with a `nonatomic` property needs a host that cannot leave its thread: use `Rc::new(..)` or `LocalObject::new(..)`",
    note = "to use an `Arc` or an `Object`, remove `nonatomic`"
)]
pub trait LocalHost<T: ?Sized>: Host<T> + AnyHost<Nonatomic> {}

/// Any `Arc` or `Rc`: what a `#[category]` with no target applies to.
pub trait SharedHost: Unscoped {}

/// Refuses `Arc<Object<T>>` and the like, whose own properties are not those of the object inside:
/// pass `&*pointer` instead. Such a type has two implementations, so `Which` cannot be inferred.
pub trait NotAPointerToAnObject<Which> {}

impl<H> NotAPointerToAnObject<()> for H {}
