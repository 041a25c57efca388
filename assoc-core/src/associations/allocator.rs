//! Where blocks get their memory.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// The heap, or an arena.
///
/// # Safety
///
/// `allocate` returns unused memory of the layout, valid until `free` or the allocator's own end.
pub(crate) unsafe trait Allocator {
    fn allocate(&self, layout: Layout) -> NonNull<u8>;

    /// # Safety
    ///
    /// The memory came from `allocate` with this layout, and is not used again.
    unsafe fn free(&self, memory: NonNull<u8>, layout: Layout);
}

/// The global allocator.
pub(crate) struct Heap;

// SAFETY: forwards to the global allocator.
unsafe impl Allocator for Heap {
    #[inline]
    fn allocate(&self, layout: Layout) -> NonNull<u8> {
        // SAFETY: a block has at least its header, so the size is not zero.
        NonNull::new(unsafe { alloc::alloc(layout) }).unwrap_or_else(|| alloc::handle_alloc_error(layout))
    }

    #[inline]
    unsafe fn free(&self, memory: NonNull<u8>, layout: Layout) {
        // SAFETY: passed on to the caller.
        unsafe { alloc::dealloc(memory.as_ptr(), layout) }
    }
}
