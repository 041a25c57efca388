//! A cell's memory: a latch, and room for a value that can also be accessed as one atomic word.

use std::mem::{self, ManuallyDrop, MaybeUninit};

use super::latch::Latch;
use crate::release::drop_sibling;
use crate::sync::UnsafeCell;

/// A value's bytes. Padding stays uninitialised, which std's atomics do not allow.
pub(super) type Bits = MaybeUninit<u64>;

/// At least four bytes, and a multiple of four: so a small value fills a `u32` or a `u64`.
#[repr(C)]
union Room<T> {
    value: ManuallyDrop<T>,
    _word: MaybeUninit<u32>,
}

/// Holds a value exactly when its latch says that it is set.
#[repr(C, align(8))]
pub(super) struct Storage<T> {
    room: UnsafeCell<MaybeUninit<Room<T>>>,
    pub(super) latch: Latch,
    #[cfg(assoc_loom)]
    pub(super) word: crate::sync::ModelWord,
}

impl<T> Storage<T> {
    pub(super) const FITS_WORD: bool =
        size_of::<T>() <= size_of::<u64>() && cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

    #[inline]
    pub(super) fn new() -> Self {
        Self {
            room: UnsafeCell::new(MaybeUninit::uninit()),
            latch: Latch::new(),
            #[cfg(assoc_loom)]
            word: Default::default(),
        }
    }

    /// # Safety
    ///
    /// The value is set, and nothing writes it while the reference lives.
    #[inline]
    pub(super) unsafe fn get(&self) -> &T {
        // SAFETY: passed on to the caller.
        self.room.with(|room| unsafe { &*room.cast() })
    }

    /// Moves the value out if `is_set`, and moves `new` in.
    ///
    /// # Safety
    ///
    /// `is_set` is true to the contents, and nothing else accesses them meanwhile.
    #[inline]
    pub(super) unsafe fn exchange(&self, is_set: bool, new: Option<T>) -> Option<T> {
        // SAFETY: passed on to the caller.
        self.room.with_mut(|room| unsafe {
            let old = is_set.then(|| room.cast::<T>().read());
            if let Some(new) = new {
                room.cast::<T>().write(new);
            }
            old
        })
    }

    #[cfg(all(not(assoc_loom), any(target_arch = "x86_64", target_arch = "aarch64")))]
    #[inline(always)]
    pub(super) fn room(&self) -> *mut u8 {
        self.room.with_mut(<*mut _>::cast)
    }

    #[cfg(not(any(assoc_loom, target_arch = "x86_64", target_arch = "aarch64")))]
    pub(super) fn no_word(&self) -> &std::sync::atomic::AtomicU64 {
        unreachable!("`FITS_WORD` is false on this target")
    }
}

impl<T> Drop for Storage<T> {
    #[inline]
    fn drop(&mut self) {
        if mem::needs_drop::<T>() && self.latch.peek().is_set() {
            // SAFETY: the value is set, and `&mut self` excludes every other access.
            drop_sibling(|| self.room.with_mut(|room| unsafe { room.cast::<T>().drop_in_place() }));
        }
    }
}
