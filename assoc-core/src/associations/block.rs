//! One category's cells on one host, in an allocation that never moves.
//!
//! ```text
//! [ padding ][ prefix ][ &'static Kind ][ cells ]
//!                      ^ Block
//! ```
//!
//! The padding comes first, so the cells are one word past the block whatever their alignment.
//! A host's first block keeps the table's record of that host in its prefix.

use std::alloc::Layout;
use std::ptr::{self, NonNull};

use super::{Allocator, Kind};
use crate::release::Fault;

const WORD: usize = size_of::<usize>();

/// A pointer to a block. Whoever holds one must know that it has not been destroyed: for a host's
/// blocks, borrowing the host is enough.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(crate) NonNull<*const Kind>);

impl Block {
    /// The whole allocation, and the offset of the header in it.
    #[inline]
    fn layout(kind: &Kind, prefix: usize) -> (Layout, usize) {
        let own = (kind.layout)();
        let align = own.align().max(WORD);
        let cells = (prefix + WORD + align - 1) & !(align - 1);
        let layout = Layout::from_size_align(cells + own.size(), align);
        (layout.expect("a category's cells fit in memory"), cells - WORD)
    }

    /// A block of unset cells, after `prefix` uninitialised bytes: a whole number of words.
    #[inline]
    pub(crate) fn new(kind: &'static Kind, prefix: usize, allocator: &impl Allocator) -> Self {
        let (layout, header) = Self::layout(kind, prefix);
        // SAFETY: the layout has room for an aligned header here, and for the cells after it.
        unsafe {
            let block = Self(allocator.allocate(layout).add(header).cast());
            block.0.write(kind);
            (kind.init)(block.cells());
            block
        }
    }

    #[inline(always)]
    pub(crate) fn is(self, kind: &Kind) -> bool {
        ptr::eq(self.kind(), kind)
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> &'static Kind {
        // SAFETY: the block is live, and its header never changes.
        unsafe { &*self.0.read() }
    }

    #[inline(always)]
    pub(crate) fn cells(self) -> NonNull<u8> {
        // SAFETY: the cells follow the header in one allocation.
        unsafe { self.0.add(1).cast() }
    }

    /// Drops the values and frees the block, even if a destructor panics.
    ///
    /// # Safety
    ///
    /// The arguments are those of `new`. Nobody uses the block again, and its values may be dropped here.
    #[inline]
    pub(crate) unsafe fn destroy(self, prefix: usize, allocator: &impl Allocator, fault: &mut Fault) {
        let kind = self.kind();
        let (layout, header) = Self::layout(kind, prefix);
        // SAFETY: passed on to the caller.
        unsafe {
            fault.catch(|| (kind.drop)(self.cells()));
            allocator.free(self.0.cast().sub(header), layout);
        }
    }
}
