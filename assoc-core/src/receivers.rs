//! The bounds that a category puts on its receiver, each with the message that a wrong one gets.
//!
//! The compiler shows a message only if no other trait is unmet. So each of these stands for all that
//! its form of category needs, `Sized` included. Where it shows none, it still prints the bound's name,
//! and for a local type its line, so those name the fix too.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use crate::{AnyHost, Host, LocalHost, LocalObject, Object, SharedHost};

/// The bound of a category on `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot have the properties of `{T}`",
    label = "not an `Arc`, `Rc`, `Object` or `LocalObject` of `{T}`",
    note = "a plain value moves, and its address is reused: keep it in `Arc::new(..)`, `Rc::new(..)` or `Object::new(..)`, and pass that; in the type's own methods, take `self: &Arc<Self>`",
    note = "for a value that you only borrow, or a scope's view, add `scoped` to the category and call it on `scope.of(&value)`; for an id or another handle, add `handle` and use `scope.of_handle(value)`",
    note = "the target must match what the pointer holds exactly: `dyn Trait + Send` is not `dyn Trait`, and an alias of the pointer goes after `host =`"
)]
pub trait MustBeInArcRcOrObject<T: ?Sized>: Host<T> + Sized {} // or make the category `scoped`

#[diagnostic::do_not_recommend]
impl<H: Host<T>, T: ?Sized> MustBeInArcRcOrObject<T> for H {}

/// The bound of a `nonatomic` category on `T`.
#[diagnostic::on_unimplemented(
    message = "this category is `nonatomic`, so it exists only on an `Rc` or a `LocalObject` of `{T}`, not on `{Self}`",
    label = "not a host that stays on its thread",
    note = "keep the value in `Rc::new(..)` or `LocalObject::new(..)`, and pass that; to use an `Arc` or an `Object`, remove `nonatomic`",
    note = "for a value that you only borrow, add `scoped` to the category and call it on a `LocalScope`'s `of(&value)`",
    note = "the target must match what the pointer holds exactly; the pointer itself goes after `host =`"
)]
pub trait MustBeInRcOrLocalObject<T: ?Sized>: LocalHost<T> + Sized {}

#[diagnostic::do_not_recommend]
impl<H: LocalHost<T>, T: ?Sized> MustBeInRcOrLocalObject<T> for H {}

/// The bound of a category with no target.
#[diagnostic::on_unimplemented(
    message = "a category with no target exists on every `Arc` and `Rc`, or with `nonatomic` on every `Rc`, but not on `{Self}`",
    label = "not such a pointer",
    note = "keep the value in `Arc::new(..)` or `Rc::new(..)`, or name a target: `#[category(Type)]`"
)]
pub trait MustBeInArcOrRc<Threading>: SharedHost + AnyHost<Threading> + Sized {}

#[diagnostic::do_not_recommend]
impl<H: SharedHost + AnyHost<Threading>, Threading> MustBeInArcOrRc<Threading> for H {}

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
///
/// Every type has `Holds<false>`, so that one which is no host fails [`assert_host`] and nothing else.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a host",
    label = "not an `Arc`, `Rc`, `Object` or `LocalObject`",
    note = "name one of those after `host =`, or remove `host =` to give the properties to every host of this type"
)]
pub trait Holds<const IS_HOST: bool = true> {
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

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Holds<false> for T {
    type Held = AnyType;
}

/// Compiles only for what may follow `host =`.
pub const fn assert_host<H: ?Sized + Holds>() {}

/// `H`, if it is `Sized`. Method lookup passes over a method with this receiver where it is not.
pub type IfSized<H> = <() as SizedOnly<H>>::Host;

/// Defines [`IfSized`].
pub trait SizedOnly<H> {
    /// `H` itself.
    type Host;
}

impl<H> SizedOnly<H> for () {
    type Host = H;
}

// The rest have no implementation. Their categories are implemented for one type, and these explain the others.

/// The bound of a category whose `host =` is `H`, which holds a `T`.
#[diagnostic::on_unimplemented(
    message = "this category exists only on `{H}`, not on `{Self}`",
    label = "not the type after `host =`",
    note = "pass the host itself, as `&{H}`; a method of the type inside can take `self: &Arc<Self>` or `self: &Rc<Self>`"
)]
pub trait MustBeTheHost<H, T: ?Sized>: Host<T> + Sized {}

/// Stands for a target that is missing.
#[derive(Debug)]
pub enum AnyType {}

/// The supertraits of a scoped category.
pub trait ViewOf<T: ?Sized>: Deref<Target = T> + AnyHost + Sized {}

/// The bound of a `scoped` category.
#[diagnostic::on_unimplemented(
    message = "this category is `scoped`, so it exists only on a scope's view of `{T}`",
    label = "not such a view",
    note = "call it on `scope.of(&value)`, or on `scope.of_shared(&pointer)` for an `Arc` or an `Rc`; if equal values are one host, such as ids, declare the category with `handle` and use `scope.of_handle(value)`",
    note = "the viewed type must be `{T}` exactly: for a `Box` or a reference called `child`, pass `&*child`"
)]
pub trait MustBeAViewFromScopeOf<T: ?Sized>: ViewOf<T> {}

/// The same, if it is `nonatomic`.
#[diagnostic::on_unimplemented(
    message = "this category is `scoped` and `nonatomic`, so it exists only on a `LocalScope`'s view of `{T}`",
    label = "not such a view",
    note = "make the scope with `LocalScope::new()`, and call it on `scope.of(&value)` or `scope.of_shared(&pointer)`",
    note = "the viewed type must be `{T}` exactly: for a `Box` or a reference called `child`, pass `&*child`"
)]
pub trait MustBeAViewFromLocalScopeOf<T: ?Sized>: ViewOf<T> {}

/// The bound of a `scoped` category that has a lifetime.
#[diagnostic::on_unimplemented(
    message = "this category is `scoped` and borrows, so it exists only on a view of `{T}` made by `of`",
    label = "not such a view",
    note = "call it on `scope.of(&value)`: the host of `of_shared` may die before the scope does",
    note = "the viewed type must be `{T}` exactly: for a `Box` or a reference called `child`, pass `&*child`"
)]
pub trait MustBeABorrowedViewFromScopeOf<T: ?Sized>: ViewOf<T> {}

/// The same, if it is `nonatomic`.
#[diagnostic::on_unimplemented(
    message = "this category is `scoped` and `nonatomic` and borrows, so it exists only on a view of `{T}` made by a `LocalScope`'s `of`",
    label = "not such a view",
    note = "make the scope with `LocalScope::new()`, and call it on `scope.of(&value)`",
    note = "the viewed type must be `{T}` exactly: for a `Box` or a reference called `child`, pass `&*child`"
)]
pub trait MustBeABorrowedViewFromLocalScopeOf<T: ?Sized>: ViewOf<T> {}

/// The bound of a `handle` category.
#[diagnostic::on_unimplemented(
    message = "this category is for handles, so it exists only on a view of `{T}` made by `of_handle`",
    label = "not such a view",
    note = "call it on `scope.of_handle(handle)`, which takes the handle by value: `of(&handle)` would identify only the place where it lies",
    note = "a `nonatomic` category needs a `LocalScope`"
)]
pub trait MustBeAViewFromScopeOfHandle<T: ?Sized>: ViewOf<T> {}
