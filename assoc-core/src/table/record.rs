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
use crate::release::Fault;

/// Names a type, less its lifetimes.
type TypeFn = fn() -> TypeId;

/// Not inlined, so that it usually has one address for each type and need not even be called.
#[inline(never)]
fn erased_type<T>() -> TypeId {
    typeid::of::<T>()
}

#[inline(always)]
fn same_type(a: TypeFn, b: TypeFn) -> bool {
    ptr::fn_addr_eq(a, b) || a() == b()
}

/// What makes two hosts the same.
#[derive(Clone, Copy)]
pub struct Identity {
    pub(crate) address: usize,
    tether_type: Option<TypeFn>,
}

impl Identity {
    #[inline(always)]
    pub(crate) fn new<T: Tether>(address: usize) -> Self {
        Self { address, tether_type: if T::TYPED { Some(erased_type::<T>) } else { None } }
    }

    /// Whether a record that is known to have this address is this host's.
    #[inline(always)]
    pub(super) fn has_type_of(self, record: Record) -> bool {
        self.tether_type.is_none_or(|ours| same_type(ours, record.vtable().tether_type))
    }
}

impl PartialEq for Identity {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
            && self.tether_type.zip(other.tether_type).is_none_or(|(a, b)| same_type(a, b))
    }
}

struct VTable {
    tether_size: usize,
    tether_type: TypeFn,
    is_typed: bool,
    /// Whether the host's type was `'static`, in which case `tether_type` leaves nothing out.
    is_static: bool,
    address: unsafe fn(Record) -> usize,
    is_dead: unsafe fn(Record) -> bool,
    drop_tether: unsafe fn(Record),
}

impl VTable {
    const fn new<T: Tether>(is_static: bool) -> Self {
        assert!(align_of::<T>() == align_of::<Header>());
        Self {
            tether_size: size_of::<T>(),
            tether_type: erased_type::<T>,
            is_typed: T::TYPED,
            is_static,
            // SAFETY: this vtable is only given to records whose tether is a `T`.
            address: |record| unsafe { record.tether::<T>().as_ref() }.address(),
            // SAFETY: likewise.
            is_dead: |record| unsafe { record.tether::<T>().as_ref() }.is_dead(),
            // SAFETY: likewise, and `destroy` calls it once.
            drop_tether: |record| unsafe { record.tether::<T>().drop_in_place() },
        }
    }
}

struct Header {
    vtable: &'static VTable,
    /// Belongs to whichever list the record is in.
    next: Option<Record>,
    /// Every block but the first.
    rest: Associations,
}

/// A pointer to a record. As with a [`Block`], whoever holds one must know that it is live.
#[derive(Clone, Copy, PartialEq)]
pub struct Record(Block);

// SAFETY: the pointer alone gives other threads only the address, the kinds and the list link.
// Values and counts are touched by those who borrow the host, or who sweep a queue that may hold it.
unsafe impl Send for Record {}
// SAFETY: likewise.
unsafe impl Sync for Record {}

impl Record {
    /// `STATIC` must be true only if the host's type is `'static`.
    #[inline]
    pub(crate) fn new<T: Tether, const STATIC: bool>(
        tether: T,
        kind: &'static Kind,
        allocator: &impl Allocator,
    ) -> Self {
        let record = Self(Block::new(kind, size_of::<T>() + size_of::<Header>(), allocator));
        let vtable = const { &VTable::new::<T>(STATIC) };
        // SAFETY: the prefix has room for both, and both are aligned like the block.
        unsafe {
            record.header().write(Header { vtable, next: None, rest: Associations::new() });
            record.tether::<T>().write(tether);
        }
        record
    }

    #[inline(always)]
    pub(crate) fn as_ptr(record: Option<Self>) -> *mut *const Kind {
        record.map_or(ptr::null_mut(), |record| record.0.0.as_ptr())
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
    pub(super) fn next(self) -> Option<Self> {
        // SAFETY: the record is live, and only the owner of its list writes this field.
        unsafe { (*self.header()).next }
    }

    #[inline]
    pub(super) fn set_next(self, next: Option<Self>) {
        // SAFETY: as in `next`.
        unsafe { (*self.header()).next = next }
    }

    #[inline]
    pub(super) fn address(self) -> usize {
        // SAFETY: the vtable is this record's own.
        unsafe { (self.vtable().address)(self) }
    }

    #[inline]
    pub(super) fn identity(self) -> Identity {
        let vtable = self.vtable();
        Identity { address: self.address(), tether_type: vtable.is_typed.then_some(vtable.tether_type) }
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
        same_type(erased_type::<T>, vtable.tether_type).then(|| {
            // SAFETY: the types are equal but for lifetimes, and both are `'static`.
            vtable.is_static.then(|| unsafe { self.tether::<T>().as_ref() }).ok_or(())
        })
    }

    #[inline(always)]
    pub(crate) fn find(self, kind: &Kind) -> Option<Block> {
        if self.0.is(kind) { Some(self.0) } else { self.rest().find(kind) }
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
