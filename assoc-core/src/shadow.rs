//! The check that a category's method does not hide one of the target's own.
//!
//! The macro calls each name on the target, and gives the last type in the target's chain of `Deref`s
//! a `&mut self` method of that name. Method lookup tries that one last, so finds it only if the name is free.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::receivers::Holds;

/// What those methods take and return.
#[derive(Clone, Copy, Debug)]
pub struct Unclaimed;

#[diagnostic::on_unimplemented(
    message = "the target already has a method of this name, and the category would take its calls over",
    label = "hides the target's own method",
    note = "rename it, or if that is what you want, list it: `#[category(Target, shadows(name))]`"
)]
pub trait IsUnclaimed {}

#[diagnostic::do_not_recommend]
impl IsUnclaimed for Unclaimed {}

/// Compiles only for the result of one of those methods.
pub fn assert_unclaimed(_: impl IsUnclaimed) {}

/// An argument that suits whichever method is found.
pub fn any_argument<T>() -> T {
    unreachable!("the check is compiled, but never called")
}

/// Says whether a type is a host, which steps of its chain of `Deref`s exist, and which start from a `&`.
/// Each constant is true where its bound holds, and is otherwise [`NoDeref`]'s.
#[derive(Debug)]
pub struct Derefs<T: ?Sized>(PhantomData<T>);

macro_rules! deref_facts {
    ($($fact:ident for [$($parameters:tt)*] $ty:ty;)*) => {
        /// The constants of [`Derefs`] whose bounds do not hold.
        pub trait NoDeref {
            $(const $fact: bool = false;)*
        }

        $(impl<$($parameters)*> Derefs<$ty> {
            pub const $fact: bool = true;
        })*
    };
}

deref_facts! {
    IS_HOST for [T: Holds] T;
    FIRST for [T: ?Sized + Deref] T;
    SECOND for [T: ?Sized + Deref<Target: Deref>] T;
    THIRD for [T: ?Sized + Deref<Target: Deref<Target: Deref>>] T;
    FIRST_MUT for [T: ?Sized + DerefMut] T;
    FIRST_REF for [U: ?Sized] &U;
    SECOND_REF for ['a, T: ?Sized + Deref<Target = &'a U>, U: ?Sized + 'a] T;
    THIRD_REF for ['a, T: ?Sized + Deref<Target: Deref<Target = &'a U>>, U: ?Sized + 'a] T;
}

impl<T: ?Sized> NoDeref for Derefs<T> {}

/// How many `steps` in a row the check can take.
pub const fn depth(steps: &[bool]) -> usize {
    match steps {
        [true, rest @ ..] => 1 + depth(rest),
        _ => 0,
    }
}

/// A type's first `N` `Deref`s.
pub trait DerefChain<const N: usize> {
    type Last: ?Sized;
    /// The types on the way, which the check assumes to be `DerefMut`. A `Box` fills the spare places.
    type First: ?Sized;
    type Second: ?Sized;
    type Third: ?Sized;
}

impl<T: ?Sized> DerefChain<0> for T {
    type Last = T;
    type First = Box<()>;
    type Second = Box<()>;
    type Third = Box<()>;
}

macro_rules! deref_chains {
    ($($length:literal after $rest:literal),*) => {$(
        impl<T: ?Sized + Deref<Target: DerefChain<$rest>>> DerefChain<$length> for T {
            type Last = <T::Target as DerefChain<$rest>>::Last;
            type First = T;
            type Second = <T::Target as DerefChain<$rest>>::First;
            type Third = <T::Target as DerefChain<$rest>>::Second;
        }
    )*};
}

deref_chains!(1 after 0, 2 after 1, 3 after 2);
