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
/// It is the counts' address divided by the largest power of two that the allocation covers, with
/// that exponent in the bits that this frees. Two allocations of one exponent are at least that far
/// apart, so their numbers differ; and neighbours have nearby numbers, whatever their size. Every
/// handle to an allocation sees the same address and size, through any coercion.
#[inline(always)]
fn number(address: usize, size: usize) -> usize {
    const SMALLEST: u32 = COUNTS.ilog2();
    const LARGEST: u32 = SMALLEST + (1 << SMALLEST) - 1;
    // A float's exponent is the logarithm. `ilog2` is microcoded on some x86 processors, where it
    // also waits for the last use of its register, and so for the previous lookup's cache misses.
    let covered = (size + COUNTS).min(1 << LARGEST) as i32 as f32;
    let excess = (covered.to_bits() >> 23) - 127 - SMALLEST;
    address.wrapping_sub(COUNTS) >> (SMALLEST + excess) | (excess as usize) << (usize::BITS - SMALLEST)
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

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// Allocations that could be live together, laid end to end as tightly as any allocator might.
    #[test]
    fn packed_allocations_of_any_sizes_have_distinct_numbers() {
        let sizes =
            (0..26).flat_map(|bits| [0, 1, 2].map(|near| ((COUNTS << bits) + near).max(COUNTS + 1) - 1));
        let (mut next, mut numbers) = (COUNTS, HashSet::new());
        for whole in sizes.take_while(|&whole| whole < usize::MAX / 256) {
            for _ in 0..4 {
                assert!(numbers.insert(number(next + COUNTS, whole - COUNTS)), "{whole} bytes at {next}");
                next += whole;
            }
        }
    }

    #[test]
    fn packed_neighbours_have_neighbouring_numbers() {
        for whole in (0..8).map(|bits| COUNTS << bits) {
            let at = |position: usize| number(position * whole + COUNTS, whole - COUNTS);
            assert_eq!(at(8), at(7) + 1);
        }
    }

    #[test]
    fn size_classes_never_share_a_number_and_the_last_takes_every_larger_size() {
        let classes = (0..COUNTS).map(|bits| (COUNTS << bits) - COUNTS);
        let numbers: HashSet<usize> = classes.map(|size| number(COUNTS, size)).collect();
        assert_eq!(numbers.len(), COUNTS);
        assert_eq!(number(COUNTS, usize::MAX / 2), *numbers.iter().max().unwrap());
    }
}
