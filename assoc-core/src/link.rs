//! Values that own another host, so that a sweep can follow a chain without searching for it.

use std::any::type_name;
use std::mem::needs_drop;
use std::rc::Rc;
use std::sync::Arc;

use crate::absence::Probe;
use crate::plain::is_plain;
use crate::raw::AnyWeak;

/// What is known of a `V` that is an `Arc`, an `Rc` or an `Option` of one.
pub struct Link<V> {
    /// Its target, if that looks like a host that would die with the value.
    pub(crate) owned_host: fn(&V) -> Option<AnyWeak>,
    /// Whether dropping its target can run no user code.
    pub(crate) is_plain: fn() -> bool,
}

pub(crate) trait OwnsHost: Sized {
    const LINK: Link<Self>;
}

macro_rules! links {
    ($($pointer:ident)*) => {$(
        impl<T: ?Sized> OwnsHost for $pointer<T> {
            const LINK: Link<Self> = Link {
                owned_host: |link| (Self::strong_count(link) == 1 && Self::weak_count(link) > 0).then(|| AnyWeak::new(link)),
                is_plain: || !needs_drop::<T>() || is_plain(type_name::<T>()),
            };
        }

        impl<T: ?Sized> OwnsHost for Option<$pointer<T>> {
            const LINK: Link<Self> = Link {
                owned_host: |link| (<$pointer<T>>::LINK.owned_host)(link.as_ref()?),
                is_plain: <$pointer<T>>::LINK.is_plain,
            };
        }

        links!(@probe $pointer<T>, Option<$pointer<T>>);
    )*};
    (@probe $($ty:ty),*) => {$(
        impl<T: ?Sized> Probe<$ty> {
            pub fn link() -> Option<Link<$ty>> {
                Some(OwnsHost::LINK)
            }
        }
    )*};
}

links!(Arc Rc);
