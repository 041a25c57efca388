//! Memory for things that are all freed together.
//!
//! Chunks grow by an eighth of the total, not by doubling, so little of the memory is ever unused.

use std::alloc::Layout;
use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};

use crate::associations::{Allocator, Heap};

const MIN_CHUNK: usize = 512;
const MAX_CHUNK: usize = 64 << 10;

pub(super) struct Arena {
    next: Cell<*mut u8>,
    left: Cell<usize>,
    total: Cell<usize>,
    chunks: RefCell<Vec<(NonNull<u8>, Layout)>>,
}

// SAFETY: it owns its chunks.
unsafe impl Send for Arena {}

impl Arena {
    pub(super) const fn new() -> Self {
        Self {
            next: Cell::new(ptr::null_mut()),
            left: Cell::new(0),
            total: Cell::new(0),
            chunks: RefCell::new(Vec::new()),
        }
    }

    /// A chunk of exactly this layout, which wastes nothing of the current one. The size is not zero.
    pub(super) fn allocate_apart(&self, layout: Layout) -> NonNull<u8> {
        let chunk = Heap.allocate(layout);
        self.chunks.borrow_mut().push((chunk, layout));
        chunk
    }

    /// Has room for a whole number of `first`, since what follows is usually alike.
    #[cold]
    fn add_chunk(&self, first: Layout) {
        let count = (self.total.get() / 8).clamp(MIN_CHUNK, MAX_CHUNK) / first.size();
        let size = count.max(1) * first.size();
        let layout = Layout::from_size_align(size, first.align()).expect("as large as `first`, or small");
        let chunk = self.allocate_apart(layout);
        self.next.set(chunk.as_ptr());
        self.left.set(size);
        self.total.set(self.total.get() + size);
    }
}

// SAFETY: each allocation is a fresh, aligned range of a chunk, and chunks last until the drop.
unsafe impl Allocator for Arena {
    #[inline]
    fn allocate(&self, layout: Layout) -> NonNull<u8> {
        let mut padding = self.next.get().addr().wrapping_neg() & (layout.align() - 1);
        if padding + layout.size() > self.left.get() {
            self.add_chunk(layout);
            padding = 0;
        }
        self.left.set(self.left.get() - padding - layout.size());
        // SAFETY: the chunk has this much left. A block is never empty, so there is a chunk.
        unsafe {
            let memory = self.next.get().add(padding);
            self.next.set(memory.add(layout.size()));
            NonNull::new_unchecked(memory)
        }
    }

    #[inline]
    unsafe fn free(&self, _: NonNull<u8>, _: Layout) {}
}

impl Drop for Arena {
    fn drop(&mut self) {
        for &(chunk, layout) in self.chunks.get_mut().iter() {
            // SAFETY: allocated in `allocate_apart`.
            unsafe { Heap.free(chunk, layout) };
        }
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use super::*;

    #[test]
    fn allocations_are_aligned_disjoint_and_within_few_chunks() {
        let (arena, mut rng) = (Arena::new(), fastrand::Rng::with_seed(1));
        let mut ranges = Vec::new();
        for _ in 0..5000 {
            let align = 8 << rng.usize(..4);
            let size = 8 * rng.usize(1..20);
            let start = arena.allocate(Layout::from_size_align(size, align).unwrap()).addr().get();
            let (chunk, layout) = *arena.chunks.borrow().last().unwrap();
            assert!(start % align == 0 && start >= chunk.addr().get());
            assert!(start + size <= chunk.addr().get() + layout.size());
            ranges.push(start..start + size);
        }
        ranges.sort_by_key(|range| range.start);
        assert!(ranges.windows(2).all(|pair| pair[0].end <= pair[1].start));
        assert!(arena.chunks.borrow().len() < 100);
    }
}
