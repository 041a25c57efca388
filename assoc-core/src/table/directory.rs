//! How a host's number picks a shard of the read index, and a bucket in that shard.

use std::alloc::Layout;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use super::arena::Arena;
use crate::associations::SPREAD;
use crate::sync::AtomicPtr;

/// More would make a lone host costly, and fewer would make the directory miss the cache.
pub(super) const SLOTS: usize = if cfg!(assoc_loom) { 2 } else { 64 };

/// Leaves room below a directory's address for any shift of a word.
const ALIGN: usize = usize::BITS as usize;

/// A run of [`SLOTS`] numbers. The top bits of its hash pick one of `SHARDS`, and the next a bucket.
#[derive(Clone, Copy)]
pub(super) struct Page<const SHARDS: usize>(pub(super) usize);

impl<const SHARDS: usize> Page<SHARDS> {
    #[inline(always)]
    pub(super) fn of(number: usize) -> Self {
        Self(number / SLOTS)
    }

    #[inline(always)]
    fn hash(self) -> usize {
        self.0.wrapping_mul(SPREAD)
    }

    #[inline(always)]
    pub(super) fn shard(self) -> usize {
        self.hash().checked_shr(usize::BITS - SHARDS.ilog2()).unwrap_or(0)
    }
}

/// An array of links whose address and size fit one word, so that one load gives a matching pair.
pub(super) struct Directory<'d, T> {
    buckets: NonNull<AtomicPtr<T>>,
    /// Turns a hash into a bucket's position.
    shift: usize,
    memory: PhantomData<&'d AtomicPtr<T>>,
}

impl<T> Clone for Directory<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Directory<'_, T> {}

impl<'d, T> Directory<'d, T> {
    /// At least `len` empty buckets.
    ///
    /// # Safety
    ///
    /// The arena lasts for `'d`.
    pub(super) unsafe fn new(len: usize, arena: &Arena) -> Self {
        let len = len.next_power_of_two().max(2);
        let layout = Layout::array::<AtomicPtr<T>>(len).and_then(|layout| layout.align_to(ALIGN));
        let buckets = arena.allocate_apart(layout.expect("smaller than the leaves")).cast::<AtomicPtr<T>>();
        // SAFETY: the memory has room for this many.
        (0..len).for_each(|position| unsafe { buckets.add(position).write(AtomicPtr::new(ptr::null_mut())) });
        Self { buckets, shift: (usize::BITS - len.ilog2()) as usize, memory: PhantomData }
    }

    pub(super) fn to_word(self) -> *mut AtomicPtr<T> {
        self.buckets.as_ptr().map_addr(|address| address | self.shift)
    }

    /// # Safety
    ///
    /// The word is null, or came from a directory that lasts for `'d`.
    #[inline(always)]
    pub(super) unsafe fn from_word(word: *mut AtomicPtr<T>) -> Option<Self> {
        let buckets = NonNull::new(word.map_addr(|address| address & !(ALIGN - 1)))?;
        Some(Self { buckets, shift: word.addr() % ALIGN, memory: PhantomData })
    }

    pub(super) fn len(self) -> usize {
        (usize::MAX >> self.shift) + 1
    }

    #[inline(always)]
    pub(super) fn bucket<const SHARDS: usize>(self, page: Page<SHARDS>) -> &'d AtomicPtr<T> {
        // SAFETY: any word, shifted so, is below `len`.
        unsafe { self.buckets.add(page.hash() << SHARDS.ilog2() >> self.shift).as_ref() }
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn a_shards_part_of_a_run_of_pages_has_no_collisions() {
        let arena = Arena::new();
        let pages: Vec<_> = (5000..30_000).map(Page::<256>).filter(|page| page.shard() == 7).collect();
        // SAFETY: the arena outlives it.
        let directory =
            unsafe { Directory::<u8>::from_word(Directory::new(3 * pages.len(), &arena).to_word()) };
        let directory = directory.unwrap();
        let buckets: HashSet<_> = pages.iter().map(|&page| ptr::from_ref(directory.bucket(page))).collect();
        assert_eq!((buckets.len(), directory.len()), (pages.len(), 512));
    }
}
