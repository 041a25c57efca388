//! The bounds that say which hosts a category or a function takes.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use crate::policy::Nonatomic;
use crate::{AnyHost, LocalObject, Object};

/// Gives a `T` an identity, so that a category on `T` applies: `Arc<T>`, `Rc<T>`,
/// [`Object<T>`](crate::Object) or [`LocalObject<T>`](crate::LocalObject).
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
    note = "for values that you only borrow, declare the category `scoped` and use `scope.of(&value)`; for an id or another handle, `handle` and `scope.of_handle(value)`"
)]
pub trait Host<T: ?Sized>: Deref<Target = T> + AnyHost {}

/// A [`Host`] that cannot leave its thread, and so may have `nonatomic` properties: `Rc<T>` or
/// [`LocalObject<T>`](crate::LocalObject).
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
pub trait SharedHost: AnyHost {}

macro_rules! hosts {
    ($($trait:ident: $($host:ident<T $(: ?$sized:ident)?>),*;)*) => {$($(
        impl<T $(: ?$sized)?> $trait<T> for $host<T> {}
    )*)*};
}

hosts! {
    Host: Arc<T: ?Sized>, Rc<T: ?Sized>, Object<T>, LocalObject<T>;
    LocalHost: Rc<T: ?Sized>, LocalObject<T>;
}

impl<T: ?Sized> SharedHost for Arc<T> {}
impl<T: ?Sized> SharedHost for Rc<T> {}

/// Refuses an `Arc<Object<T>>` or the like, whose own properties are not those of the object inside:
/// write `&*pointer` instead.
///
/// Such a type has two implementations, so `Which` cannot be inferred. Every other type has one, and
/// generic code needs no bound for it.
// That error takes no message of ours, but quotes the bound's line. So a comment there names the fix.
pub trait NotAPointerToAnObject<Which> {}

/// Spells out the fix in the compiler's list of the implementations of [`NotAPointerToAnObject`].
#[derive(Debug)]
pub enum WriteBeforeThePointer<const FIRST: char, const SECOND: char> {}

impl<H> NotAPointerToAnObject<()> for H {}

macro_rules! pointers_to_objects {
    ($($pointer:ty),*) => {$(
        impl<T> NotAPointerToAnObject<WriteBeforeThePointer<'&', '*'>> for $pointer {}
    )*};
}

pointers_to_objects!(Arc<Object<T>>, Rc<Object<T>>, Arc<LocalObject<T>>, Rc<LocalObject<T>>);
