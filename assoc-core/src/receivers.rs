//! The bounds that a category puts on its receiver, each with the message that a wrong one gets.
//!
//! The compiler shows a message only if no other trait is unmet. So each of these stands for all that
//! its form of category needs, `Sized` included.

use std::rc::Rc;
use std::sync::Arc;

use crate::{AnyHost, Host, LocalHost, LocalObject, Object, SharedHost, ViewKind};

/// The bound of a category on `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have the properties of `{T}`",
    label = "not an `Arc`, `Rc`, `Object` or `LocalObject` of `{T}`",
    note = "a plain value moves, and its address is reused: keep it in `Arc::new(..)`, `Rc::new(..)` or `Object::new(..)`, and pass that; in the type's own methods, take `self: &Arc<Self>`",
    note = "for a value that you only borrow, or a scope's view, add `scoped` to the category and call it on `scope.of(&value)`; for an id or another handle, add `handle` and use `scope.of_handle(value)`",
    note = "the target must match what the pointer holds exactly: `dyn Trait + Send` is not `dyn Trait`, and an alias of the pointer goes after `host =`"
)]
pub trait ArcRcOrObjectOf<T: ?Sized>: Host<T> + Sized {}

#[diagnostic::do_not_recommend]
impl<H: Host<T>, T: ?Sized> ArcRcOrObjectOf<T> for H {}

/// The bound of a `nonatomic` category on `T`.
#[diagnostic::on_unimplemented(
    message = "this category is `nonatomic`, so it exists only on an `Rc` or a `LocalObject` of `{T}`, not on `{Self}`",
    label = "not a host that stays on its thread",
    note = "keep the value in `Rc::new(..)` or `LocalObject::new(..)`, and pass that; to use an `Arc` or an `Object`, remove `nonatomic`",
    note = "for a value that you only borrow, add `scoped` to the category and call it on a `LocalScope`'s `of(&value)`",
    note = "the target must match what the pointer holds exactly; the pointer itself goes after `host =`"
)]
pub trait RcOrLocalObjectOf<T: ?Sized>: LocalHost<T> + Sized {}

#[diagnostic::do_not_recommend]
impl<H: LocalHost<T>, T: ?Sized> RcOrLocalObjectOf<T> for H {}

/// The bound of a category with no target.
#[diagnostic::on_unimplemented(
    message = "a category with no target exists on every `Arc` and `Rc`, or with `nonatomic` on every `Rc`, but not on `{Self}`",
    label = "not such a pointer",
    note = "keep the value in `Arc::new(..)` or `Rc::new(..)`, or name a target: `#[category(Type)]`"
)]
pub trait ArcOrRc<Threading>: SharedHost + AnyHost<Threading> + Sized {}

#[diagnostic::do_not_recommend]
impl<H: SharedHost + AnyHost<Threading>, Threading> ArcOrRc<Threading> for H {}

/// The bound of a category whose target `P` is itself a pointer, to `T`. That is seldom meant.
#[diagnostic::on_unimplemented(
    message = "this category's target is `{P}`, so it needs a host that holds one, and `{Self}` does not",
    label = "not an `Arc`, `Rc`, `Object` or `LocalObject` of `{P}`",
    note = "name the type inside the pointer, `#[category({T})]`, or the host itself, `#[category(host = {P})]`"
)]
pub trait HostOfPointer<P, T: ?Sized>: Host<P> + Sized {}

#[diagnostic::do_not_recommend]
impl<H: Host<P>, P, T: ?Sized> HostOfPointer<P, T> for H {}

/// What may follow `host =`. Going through `Deref` would make a generic category's supertrait cyclic.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a host",
    label = "not an `Arc`, `Rc`, `Object` or `LocalObject`",
    note = "name one of those after `host =`, or remove `host =` to give the properties to every host of this type"
)]
pub trait Holds {
    /// The target.
    type Held: ?Sized;
}

macro_rules! holds {
    ($($host:ident<T $(: ?$sized:ident)?>),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T $(: ?$sized)?> Holds for $host<T> {
            type Held = T;
        }
    )*};
}

holds!(Arc<T: ?Sized>, Rc<T: ?Sized>, Object<T>, LocalObject<T>);

/// Has no implementation: it only explains a call on something other than the `host =` type.
#[diagnostic::on_unimplemented(
    message = "this category exists only on `{H}`, not on `{Self}`",
    label = "not the type after `host =`",
    note = "pass the host itself, as `&{H}`; a method of the type inside can take `self: &Arc<Self>` or `self: &Rc<Self>`"
)]
pub trait SameHost<H> {}

/// Stands for the target of a scoped category that has none.
#[derive(Debug)]
pub enum AnyType {}

/// Each is a [`ViewKind`] to a `T`, under a name that says which views a scoped category exists on.
macro_rules! view_bounds {
    ($($(#[$doc:meta])* $name:ident: $message:tt, $fix:tt;)*) => {$(
        $(#[$doc])*
        #[diagnostic::on_unimplemented(
            message = $message,
            label = "not such a view",
            note = $fix,
            note = "the viewed type must be `{T}` exactly: for a `Box` or a reference called `child`, pass `&*child`"
        )]
        pub trait $name<'a, T: ?Sized>: ViewKind<'a, Target = T> {}

        #[diagnostic::do_not_recommend]
        impl<'a, H: ViewKind<'a, Target = T>, T: ?Sized> $name<'a, T> for H {}
    )*};
}

view_bounds! {
    /// For any view.
    ViewOf: "this category is `scoped`, so it exists only on a scope's view of `{T}`",
        "call it on `scope.of(&value)`, or on `scope.of_shared(&pointer)` for an `Arc` or an `Rc`; if equal values are one host, such as ids, declare the category with `handle` and use `scope.of_handle(value)`";
    /// For any view from a `LocalScope`.
    LocalViewOf: "this category is `scoped` and `nonatomic`, so it exists only on a `LocalScope`'s view of `{T}`",
        "make the scope with `LocalScope::new()`, and call it on `scope.of(&value)` or `scope.of_shared(&pointer)`";
    /// For a view made by `of`.
    BorrowedViewOf: "this category is `scoped` and borrows, so it exists only on a view of `{T}` made by `of`",
        "call it on `scope.of(&value)`: the host of `of_shared` may die before the scope does";
    /// For a view made by a `LocalScope`'s `of`.
    LocalBorrowedViewOf: "this category is `scoped` and `nonatomic` and borrows, so it exists only on a view of `{T}` made by a `LocalScope`'s `of`",
        "make the scope with `LocalScope::new()`, and call it on `scope.of(&value)`";
}

/// Has no implementation: it only explains a call on something other than a handle's view.
#[diagnostic::on_unimplemented(
    message = "this category is for handles, so it exists only on a view of `{T}` made by `of_handle`",
    label = "not such a view",
    note = "call it on `scope.of_handle(handle)`, which takes the handle by value: `of(&handle)` would identify only the place where it lies",
    note = "a `nonatomic` category needs a `LocalScope`"
)]
pub trait HandleViewOf<'a, T> {}
