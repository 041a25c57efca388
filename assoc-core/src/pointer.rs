//! `Arc` and `Rc` behind one interface.

use std::ops::Deref;
use std::rc::{self, Rc};
use std::sync::{self, Arc};

use crate::threading::{Atomic, Nonatomic, Threading};

/// `Arc<T>` or `Rc<T>`. It cannot be named outside this crate, so nothing else implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `Arc` or an `Rc`",
    label = "expected `Arc<_>` or `Rc<_>`"
)]
pub trait Pointer: Deref + Clone {
    type Weak: WeakPointer<Strong = Self>;
    /// [`Atomic`] if the counts may be used from any thread.
    type Threading: Threading;

    /// The allocation's identity, without any vtable or length.
    fn address(this: &Self) -> usize;
    fn downgrade(this: &Self) -> Self::Weak;
    /// A guess at whether dropping this handle would kill a pinned host.
    fn is_last_of_pinned(this: &Self) -> bool;
    fn make_mut(this: &mut Self) -> &mut Self::Target
    where
        Self::Target: Clone;
}

/// The weak form of a [`Pointer`].
pub trait WeakPointer: Sized {
    type Strong;

    /// Reads no count, so any thread may ask.
    fn address(&self) -> usize;
    /// A relaxed load. Unlike `upgrade`, it cannot end in the host's destructor.
    fn is_dead(&self) -> bool;
    fn upgrade(&self) -> Option<Self::Strong>;
}

macro_rules! pointer {
    ($strong:ident, $module:ident, $threading:ident) => {
        impl<T: ?Sized> Pointer for $strong<T> {
            type Weak = $module::Weak<T>;
            type Threading = $threading;

            #[inline]
            fn address(this: &Self) -> usize {
                Self::as_ptr(this).addr()
            }

            #[inline]
            fn downgrade(this: &Self) -> Self::Weak {
                Self::downgrade(this)
            }

            fn is_last_of_pinned(this: &Self) -> bool {
                Self::strong_count(this) == 1 && Self::weak_count(this) > 0
            }

            fn make_mut(this: &mut Self) -> &mut T
            where
                T: Clone,
            {
                Self::make_mut(this)
            }
        }

        impl<T: ?Sized> WeakPointer for $module::Weak<T> {
            type Strong = $strong<T>;

            #[inline]
            fn address(&self) -> usize {
                self.as_ptr().addr()
            }

            #[inline]
            fn is_dead(&self) -> bool {
                self.strong_count() == 0
            }

            #[inline]
            fn upgrade(&self) -> Option<$strong<T>> {
                self.upgrade()
            }
        }
    };
}

pointer!(Arc, sync, Atomic);
pointer!(Rc, rc, Nonatomic);
