//! Everything that a table keeps for one host, in the allocation of that host's first block.
//!
//! ```text
//! [ tether ][ Header ][ &'static Kind ][ cells ]
//!                     ^ Record
//! ```

use std::any::TypeId;
use std::ptr::{self, NonNull};

use super::Tether;
use crate::associations::{Allocator, Associations, Block, Kind};
use crate::hint::rarely;
use crate::release::Fault;

/// A type, less its lifetimes.
#[derive(Clone, Copy)]
pub(super) struct ErasedType(fn() -> TypeId);

impl ErasedType {
    #[inline(always)]
    pub(super) const fn of<T>() -> Self {
        /// Not inlined, so that it usually has one address for each type and need not be called.
        #[inline(never)]
        fn id<T>() -> TypeId {
            typeid::of::<T>()
        }
        Self(id::<T>)
    }

    #[cold]
    fn has_id_of(self, other: Self) -> bool {
        self.0() == other.0()
    }
}

impl PartialEq for ErasedType {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        ptr::fn_addr_eq(self.0, other.0) || self.has_id_of(*other)
    }
}

struct VTable {
    tether_size: usize,
    tether_type: ErasedType,
    /// Whether the host's type was `'static`, in which case `tether_type` leaves nothing out.
    is_static: bool,
    is_dead: unsafe fn(Record) -> bool,
    drop_tether: unsafe fn(Record),
}

impl VTable {
    const fn new<T: Tether>(is_static: bool) -> Self {
        assert!(align_of::<T>() == align_of::<Header>());
        Self {
            tether_size: size_of::<T>(),
            tether_type: ErasedType::of::<T>(),
            is_static,
            // SAFETY: this vtable is only given to records whose tether is a `T`.
            is_dead: |record| unsafe { record.tether::<T>().as_ref() }.is_dead(),
            // SAFETY: likewise, and `destroy` calls it once.
            drop_tether: |record| unsafe { record.tether::<T>().drop_in_place() },
        }
    }
}

#[repr(C)]
struct Header {
    vtable: &'static VTable,
    /// The host's, in its map.
    number: usize,
    /// Every block but the first.
    rest: Associations,
}

/// A pointer to a record. As with a [`Block`], whoever holds one must know that it is live.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Record(Block);

// SAFETY: the pointer alone gives other threads only the number and the kinds.
// Values and counts are touched by those who borrow the host, or who sweep a queue that may hold it.
unsafe impl Send for Record {}
// SAFETY: likewise.
unsafe impl Sync for Record {}

impl Record {
    /// `STATIC` must be true only if the host's type is `'static`.
    #[inline]
    pub(crate) fn new<T: Tether, const STATIC: bool>(
        tether: T,
        number: usize,
        kind: &'static Kind,
        allocator: &impl Allocator,
    ) -> Self {
        let record = Self(Block::new(kind, size_of::<T>() + size_of::<Header>(), allocator));
        let vtable = const { &VTable::new::<T>(STATIC) };
        // SAFETY: the prefix has room for both, and both are aligned like the block.
        unsafe {
            record.header().write(Header { vtable, number, rest: Associations::new() });
            record.tether::<T>().write(tether);
        }
        record
    }

    #[inline(always)]
    pub(crate) fn as_ptr(self) -> *mut *const Kind {
        self.0.0.as_ptr()
    }

    /// Reverses `as_ptr`.
    #[inline(always)]
    pub(crate) fn from_ptr(pointer: *mut *const Kind) -> Option<Self> {
        NonNull::new(pointer).map(|pointer| Self(Block(pointer)))
    }

    #[inline(always)]
    fn header(self) -> *mut Header {
        self.0.0.as_ptr().cast::<Header>().wrapping_sub(1)
    }

    /// # Safety
    ///
    /// The record's tether is a `T`.
    #[inline(always)]
    unsafe fn tether<T>(self) -> NonNull<T> {
        // SAFETY: the tether is just before the header, in the same allocation.
        unsafe { NonNull::new_unchecked(self.header().cast::<T>().sub(1)) }
    }

    #[inline(always)]
    fn vtable(self) -> &'static VTable {
        // SAFETY: the record is live, and this field never changes.
        unsafe { (*self.header()).vtable }
    }

    #[inline(always)]
    fn rest(&self) -> &Associations {
        // SAFETY: the record is live, and this field changes only through its own atomics.
        unsafe { &(*self.header()).rest }
    }

    #[inline]
    pub(super) fn number(self) -> usize {
        // SAFETY: the record is live, and this field never changes.
        unsafe { (*self.header()).number }
    }

    /// For an `Rc` host, only its own thread may ask.
    #[inline]
    pub(super) fn is_dead(self) -> bool {
        // SAFETY: the vtable is this record's own.
        unsafe { (self.vtable().is_dead)(self) }
    }

    /// The tether, if it is a `T`; or `Err` if it may be a `T` but with other lifetimes.
    pub(crate) fn downcast<T: Tether + 'static>(&self) -> Option<Result<&T, ()>> {
        let vtable = self.vtable();
        (vtable.tether_type == ErasedType::of::<T>()).then(|| {
            // SAFETY: the types are equal but for lifetimes, and both are `'static`.
            vtable.is_static.then(|| unsafe { self.tether::<T>().as_ref() }).ok_or(())
        })
    }

    #[inline(always)]
    pub(crate) fn find(self, kind: &Kind) -> Option<Block> {
        if self.0.is(kind) {
            return Some(self.0);
        }
        rarely();
        self.rest().find(kind)
    }

    #[inline]
    pub(crate) fn find_or_insert(self, kind: &'static Kind) -> Block {
        if self.0.is(kind) { self.0 } else { self.rest().find_or_insert(kind) }
    }

    pub(crate) fn list(self, blocks: &mut Vec<Block>) {
        blocks.push(self.0);
        self.rest().list(blocks);
    }

    /// # Safety
    ///
    /// The allocator is that of `new`. Nobody can reach the record any more, and its tether and
    /// values may be dropped on this thread.
    #[inline]
    pub(crate) unsafe fn destroy(self, allocator: &impl Allocator, fault: &mut Fault) {
        let vtable = self.vtable();
        // SAFETY: passed on to the caller.
        unsafe {
            (vtable.drop_tether)(self);
            let rest = (&raw const (*self.header()).rest).read();
            self.0.destroy(vtable.tether_size + size_of::<Header>(), allocator, fault);
            fault.catch(|| drop(rest));
        }
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use super::*;

    /// Each crate may get its own copy of a generic function.
    #[test]
    fn a_type_equals_itself_through_another_function() {
        let copy = ErasedType(|| std::hint::black_box(TypeId::of::<u8>()));
        assert!(copy == ErasedType::of::<u8>() && copy != ErasedType::of::<i8>());
    }
}
