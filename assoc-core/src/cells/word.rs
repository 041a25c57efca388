//! Atomic access to a value of at most eight bytes, which may have padding.
//!
//! Orderings: stores release and loads acquire, so a property can publish other data.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::storage::{Bits, Storage};

/// The word of a storage that is never accessed in any other way.
pub(super) struct Word<'s, T>(&'s Storage<T>);

/// Evaluates `$body` with `$atomic` bound to the storage's word, at whichever width it has.
#[cfg(all(not(assoc_loom), any(target_arch = "x86_64", target_arch = "aarch64")))]
macro_rules! with_atomic {
    ($word:expr, |$atomic:ident| $body:expr) => {{
        use atomic_maybe_uninit::AtomicMaybeUninit;
        let room = $word.0.room();
        if size_of::<T>() <= size_of::<u32>() {
            // SAFETY: the room is aligned to eight, has four bytes, and sees only atomic accesses.
            let $atomic = unsafe { &*room.cast::<AtomicMaybeUninit<u32>>() };
            $body
        } else {
            // SAFETY: likewise; the room of a value of five to eight bytes has eight.
            let $atomic = unsafe { &*room.cast::<AtomicMaybeUninit<u64>>() };
            $body
        }
    }};
}

/// loom's models use values that have no padding.
#[cfg(assoc_loom)]
macro_rules! with_atomic {
    ($word:expr, |$atomic:ident| $body:expr) => {{
        let $atomic = &$word.0.word;
        $body
    }};
}

/// No value fits a word on other targets, so this only has to compile.
#[cfg(not(any(assoc_loom, target_arch = "x86_64", target_arch = "aarch64")))]
macro_rules! with_atomic {
    ($word:expr, |$atomic:ident| $body:expr) => {{
        let $atomic = $word.0.no_word();
        $body
    }};
}

/// Copies the leading bytes of `from`, and zeroes any that are left.
///
/// # Safety
///
/// The result is a valid `To`.
#[inline(always)]
unsafe fn resize<From, To>(from: From) -> To {
    let mut to = std::mem::MaybeUninit::<To>::zeroed();
    let len = size_of::<From>().min(size_of::<To>());
    // SAFETY: both have `len` bytes; validity is passed on to the caller.
    unsafe {
        to.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping((&raw const from).cast(), len);
        to.assume_init()
    }
}

// In every method, `resize` converts between `MaybeUninit` integers, for which any bytes are valid.
impl<'s, T> Word<'s, T> {
    /// # Safety
    ///
    /// `T` is `Copy` and fits a word, and the storage's value is only ever accessed through a `Word`.
    #[inline(always)]
    pub(super) unsafe fn new(storage: &'s Storage<T>) -> Self {
        Self(storage)
    }

    #[inline(always)]
    pub(super) fn load(&self) -> Bits {
        // SAFETY: see above.
        with_atomic!(self, |atomic| unsafe { resize(atomic.load(Acquire)) })
    }

    #[inline(always)]
    pub(super) fn store(&self, value: T) {
        // SAFETY: see above.
        with_atomic!(self, |atomic| atomic.store(unsafe { resize(Self::bits(value)) }, Release));
    }

    #[inline(always)]
    pub(super) fn swap(&self, value: T) -> Bits {
        // SAFETY: see above.
        with_atomic!(self, |atomic| unsafe { resize(atomic.swap(resize(Self::bits(value)), AcqRel)) })
    }

    /// `expected` must be as `load` gave it: rebuilt from a value, its padding might never match.
    #[inline(always)]
    pub(super) fn swap_if(&self, expected: Bits, value: T) -> bool {
        // SAFETY: see above.
        with_atomic!(self, |atomic| unsafe {
            atomic.compare_exchange(resize(expected), resize(Self::bits(value)), AcqRel, Relaxed).is_ok()
        })
    }

    #[inline(always)]
    fn bits(value: T) -> Bits {
        // SAFETY: see above.
        unsafe { resize(value) }
    }

    /// # Safety
    ///
    /// The bits were read from this word after a value had been stored in it.
    #[inline(always)]
    pub(super) unsafe fn value(&self, bits: Bits) -> T {
        // SAFETY: they are then the bytes of a `T`, which is `Copy`.
        unsafe { resize(bits) }
    }
}
