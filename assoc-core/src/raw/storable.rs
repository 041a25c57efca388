//! Which types each policy accepts, and how it stores them.

use std::rc::{self, Rc};
use std::sync::{self, Arc};

use super::cell::fits_word;
use crate::link::{Link, OwnsHost};
use crate::policy;

/// What may be done to a stored value without its cell's latch.
#[derive(Clone, Copy, PartialEq)]
pub enum Unlatched {
    Nothing,
    ReadsAndWrites,
    /// Those too. Such a value cannot also be changed in place.
    Updates,
}

/// A type that `Policy` can store, and read by value. The library has every implementation.
///
/// | policy | accepts |
/// |---|---|
/// | [`Assign`](policy::Assign) | any `Copy` type |
/// | [`Copy`](policy::Copy), [`Cached`](policy::Cached) | any `Clone` type |
/// | [`Retain`](policy::Retain) | an `Arc`, an `Rc`, or an `Option` of one |
/// | [`Weak`](policy::Weak) | an `Arc` or an `Rc` |
///
/// ```
/// use assoc_core::policy::{self, Storable, Writable};
/// use assoc_core::{AnyHost, Key, Object};
///
/// fn take<V: Storable<P> + Send, P: Writable>(key: &'static Key<V, P>, host: &impl AnyHost) -> Option<V> {
///     key.replace(host, None)
/// }
///
/// static HITS: Key<u32, policy::Assign> = Key::new();
///
/// let page = Object::new("index.html");
/// HITS.set(&page, Some(1));
/// assert_eq!((take(&HITS, &page), HITS.get(&page)), (Some(1), None));
/// ```
///
/// # Safety
///
/// `Stored` is `Send` if `Self` is, and borrows nothing that `Self` does not. `unlatched` always
/// gives one answer, which is `Nothing` unless `Stored` is `Copy` and fits a word.
#[diagnostic::on_unimplemented(
    message = "this property's policy cannot store a `{Self}`",
    label = "does not suit `{Policy}`",
    note = "`copy` (the default) and a by-value `lazy` need `Clone`, and `assign` needs `Copy`; a type parameter needs that bound",
    note = "`retain` needs an `Arc`, an `Rc` or an `Option` of one; `weak` needs such an `Option`, and a `Weak` key the pointer itself",
    note = "to keep any other type, lend it, in a `Mutex` if it must change: `#[property(lazy)] fn name(&self) -> &{Self};`"
)]
pub unsafe trait Storable<Policy>: Sized {
    /// What a cell holds: the type itself, under every policy but `Weak`.
    type Stored;
    #[doc(hidden)]
    const LOAD_RUNS_USER_CODE: bool = false;
    /// Whether the value is computed from its host, and so must not be copied to another.
    #[doc(hidden)]
    const IS_DERIVED: bool = false;
    #[doc(hidden)]
    const IS_EDITABLE: bool = false;
    #[doc(hidden)]
    const LINK: Option<Link<Self>> = None;

    /// The stored form. Whatever is left of `self` goes in `spare`, to drop once the write is done.
    #[doc(hidden)]
    fn store(self, spare: &mut Option<Self>) -> Self::Stored;
    #[doc(hidden)]
    fn load(stored: &Self::Stored) -> Option<Self>;
    #[doc(hidden)]
    fn unstore(stored: Self::Stored) -> Option<Self>;
    /// The value, if it is stored as it is.
    #[doc(hidden)]
    fn peek(stored: &Self::Stored) -> Option<&Self>;
    #[doc(hidden)]
    #[inline]
    fn peek_mut(_: &mut Self::Stored) -> Option<&mut Self> {
        None
    }
    #[doc(hidden)]
    fn duplicate(&self) -> Self;

    #[doc(hidden)]
    #[inline(always)]
    fn unlatched() -> Unlatched {
        Unlatched::Nothing
    }
}

macro_rules! stored_as_is {
    ($([$($generics:tt)*] $policy:ident for $ty:ty, |$value:ident| $duplicate:expr, { $($items:item)* })*) => {$(
        // SAFETY: the value is stored as it is. Only `Copy` types and primitives are unlatched.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> Storable<policy::$policy> for $ty {
            type Stored = Self;

            #[inline]
            fn store(self, _: &mut Option<Self>) -> Self {
                self
            }

            #[inline]
            fn load($value: &Self) -> Option<Self> {
                Some($duplicate)
            }

            #[inline]
            fn unstore(stored: Self) -> Option<Self> {
                Some(stored)
            }

            #[inline]
            fn peek(stored: &Self) -> Option<&Self> {
                Some(stored)
            }

            #[inline]
            fn duplicate(&self) -> Self {
                let $value = self;
                $duplicate
            }

            $($items)*
        }
    )*};
}

stored_as_is! {
    [T: Copy] Assign for T, |value| *value, {
        #[inline(always)]
        fn unlatched() -> Unlatched {
            if fits_word::<T>(is_primitive::<T>()) { Unlatched::Updates } else { Unlatched::Nothing }
        }
    }
    [T: Clone] Copy for T, |value| value.clone(), {
        const LOAD_RUNS_USER_CODE: bool = true;
        const IS_EDITABLE: bool = true;

        #[inline]
        fn peek_mut(stored: &mut Self) -> Option<&mut Self> {
            Some(stored)
        }

        #[inline(always)]
        fn unlatched() -> Unlatched {
            if is_primitive::<T>() && fits_word::<T>(true) { Unlatched::ReadsAndWrites } else { Unlatched::Nothing }
        }
    }
    [T: Clone] Cached for T, |value| value.clone(), {
        const LOAD_RUNS_USER_CODE: bool = true;
        const IS_DERIVED: bool = true;

        #[inline(always)]
        fn unlatched() -> Unlatched {
            <T as Storable<policy::Copy>>::unlatched()
        }
    }
}

macro_rules! stored_weakly {
    ($($policy:ident for $ty:ty as $stored:ty, $downgrade:expr, $upgrade:expr;)*) => {$(
        // SAFETY: a `Weak` is `Send` whenever its `Arc` is.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: ?Sized> Storable<policy::$policy> for $ty {
            type Stored = $stored;

            #[inline]
            fn store(self, spare: &mut Option<Self>) -> $stored {
                $downgrade(&*spare.insert(self))
            }

            #[inline]
            fn load(stored: &$stored) -> Option<Self> {
                $upgrade(stored)
            }

            #[inline]
            fn unstore(stored: $stored) -> Option<Self> {
                $upgrade(&stored)
            }

            #[inline]
            fn peek(_: &$stored) -> Option<&Self> {
                None
            }

            #[inline]
            fn duplicate(&self) -> Self {
                self.clone()
            }
        }
    )*};
}

macro_rules! pointers {
    ($($pointer:ident $module:ident),*) => {$(
        stored_as_is! {
            [T: ?Sized] Retain for $pointer<T>, |value| value.clone(), {
                const LINK: Option<Link<Self>> = Some(OwnsHost::LINK);
            }
            [T: ?Sized] Retain for Option<$pointer<T>>, |value| value.clone(), {
                const LINK: Option<Link<Self>> = Some(OwnsHost::LINK);
            }
        }
        stored_weakly! {
            Weak for $pointer<T> as $module::Weak<T>, $pointer::downgrade, $module::Weak::upgrade;
            WeakOption for Option<$pointer<T>> as Option<$module::Weak<T>>,
                |value: &Self| value.as_ref().map($pointer::downgrade),
                |weak: &Self::Stored| Some(weak.as_ref().and_then($module::Weak::upgrade));
        }
    )*};
}

pointers!(Arc sync, Rc rc);

/// Folds to a constant once optimised.
#[inline(always)]
pub(crate) fn is_primitive<T>() -> bool {
    macro_rules! is_any_of {
        ($($primitive:ty),*) => { $(typeid::of::<T>() == typeid::of::<$primitive>())||* };
    }
    (const { !std::mem::needs_drop::<T>() && size_of::<T>() <= 16 })
        && is_any_of!(
            usize,
            u32,
            u64,
            bool,
            i32,
            i64,
            f64,
            f32,
            u8,
            u16,
            u128,
            i8,
            i16,
            i128,
            isize,
            char,
            ()
        )
}
