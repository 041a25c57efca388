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

    /// See [`number`].
    fn number(this: &Self) -> usize;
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

    /// A relaxed load. Unlike `upgrade`, it cannot end in the host's destructor.
    fn is_dead(&self) -> bool;
    fn upgrade(&self) -> Option<Self::Strong>;
}

/// The size of the two counts that come before the value in an allocation.
const COUNTS: usize = 2 * size_of::<usize>();

/// An allocation's identity, for as long as it is allocated.
///
/// It is the address divided by the largest power of two that the allocation covers, with that
/// exponent in the bits that this frees. Two allocations of one exponent are at least that far
/// apart, so their numbers differ; and neighbours have nearby numbers, whatever their size. Every
/// handle to an allocation sees the same address and size, through any coercion.
#[inline(always)]
fn number(address: usize, size: usize) -> usize {
    const SMALLEST: u32 = COUNTS.ilog2();
    let excess = ((size + COUNTS).ilog2() - SMALLEST).min((1 << SMALLEST) - 1);
    address >> (SMALLEST + excess) | (excess as usize) << (usize::BITS - SMALLEST)
}

/// ThreadSanitizer ignores fences, so it is told of the one that follows a look at a strong count.
#[cfg(assoc_tsan)]
fn acquire_for_sanitizer(address: usize) {
    unsafe extern "C" {
        safe fn __tsan_acquire(address: usize);
    }
    __tsan_acquire(address);
}

macro_rules! pointer {
    ($strong:ident, $module:ident, $threading:ident) => {
        impl<T: ?Sized> Pointer for $strong<T> {
            type Weak = $module::Weak<T>;
            type Threading = $threading;

            #[inline]
            fn number(this: &Self) -> usize {
                number(Self::as_ptr(this).addr(), size_of_val::<T>(this))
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
            fn is_dead(&self) -> bool {
                let is_dead = self.strong_count() == 0;
                #[cfg(assoc_tsan)]
                acquire_for_sanitizer(self.as_ptr().addr() - COUNTS);
                is_dead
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
