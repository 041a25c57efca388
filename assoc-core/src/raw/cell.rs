//! A cell's memory: a latch, and then either a value or one atomic word.
//!
//! A value is touched only under the latch, and is there exactly when the latch says "set".
//!
//! A small `Copy` value lives in the word instead, scrambled so that null means unset, and is read
//! and overwritten with no latch. The one value that scrambles to null is told apart by "set".
//! Null is written only under the latch. Stores release and loads acquire.

use std::alloc::Layout;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::latch::{Held, Latch};
use crate::sync::AtomicPtr;

/// Larger values are boxed, so that an unset cell stays small.
const LARGEST_INLINE: usize = 64;
pub(super) const MAX_ALIGN: usize = 16;

/// How every cell begins. A value overlays the word, but for loom, which must see it apart.
#[repr(C)]
pub(super) struct Head {
    latch: Latch,
    word: AtomicPtr<()>,
    #[cfg(assoc_loom)]
    value: loom::cell::UnsafeCell<()>,
}

impl Head {
    #[inline]
    pub(super) fn unset() -> Self {
        Self {
            latch: Latch::new(),
            word: AtomicPtr::new(ptr::null_mut()),
            #[cfg(assoc_loom)]
            value: loom::cell::UnsafeCell::new(()),
        }
    }
}

/// A cell for an `S`, which lives for `'c`.
pub(super) struct Cell<'c, S>(NonNull<Head>, PhantomData<&'c std::cell::Cell<S>>);

impl<S> Clone for Cell<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Cell<'_, S> {}

impl<'c, S> Cell<'c, S> {
    pub(super) const IS_BOXED: bool = size_of::<S>() > LARGEST_INLINE || align_of::<S>() > MAX_ALIGN;
    const ROOM: Layout = if Self::IS_BOXED { Layout::new::<Box<S>>() } else { Layout::new::<S>() };
    const OFFSET: usize = if cfg!(assoc_loom) { size_of::<Head>() } else { size_of::<Latch>() }
        .next_multiple_of(Self::ROOM.align());
    pub(super) const ALIGN: usize = max(Self::ROOM.align(), align_of::<Head>());
    pub(super) const SIZE: usize =
        max(Self::OFFSET + Self::ROOM.size(), size_of::<Head>()).next_multiple_of(Self::ALIGN);

    /// # Safety
    ///
    /// `head` begins a cell of this layout, which lives for `'c` and is only ever seen with this `S`.
    #[inline(always)]
    pub(super) unsafe fn new(head: NonNull<Head>) -> Self {
        Self(head, PhantomData)
    }

    #[inline(always)]
    pub(super) fn latch(self) -> &'c Latch {
        // SAFETY: by the contract of `new`.
        unsafe { &(*self.0.as_ptr()).latch }
    }

    /// # Safety
    ///
    /// `S` is `Copy` and [fits a word](fits_word), and the cell is only ever used as a word.
    /// No other thread uses it, unless `is_atomic`.
    #[inline(always)]
    pub(super) unsafe fn word(self, is_atomic: bool) -> Word<'c, S> {
        // SAFETY: no value overlays the word.
        Word(unsafe { &(*self.0.as_ptr()).word }, is_atomic, PhantomData)
    }

    #[inline(always)]
    fn room(self, _is_write: bool) -> *mut u8 {
        #[cfg(assoc_loom)]
        {
            // SAFETY: by the contract of `new`.
            let value = unsafe { &(*self.0.as_ptr()).value };
            if _is_write { value.with_mut(|_| ()) } else { value.with(|_| ()) }
        }
        self.0.as_ptr().cast::<u8>().wrapping_add(Self::OFFSET)
    }

    /// # Safety
    ///
    /// The cell is set and is not a word. The pointer may be used for as long as that is held fixed.
    #[inline(always)]
    pub(super) unsafe fn value(self, is_write: bool) -> NonNull<S> {
        let room = self.room(is_write);
        // SAFETY: the room holds the value, or a pointer to it.
        unsafe { NonNull::new_unchecked(if Self::IS_BOXED { *room.cast() } else { room.cast() }) }
    }

    /// Swaps `value` with the cell's.
    ///
    /// # Safety
    ///
    /// The cell is not a word, `is_set` is true to it, and nothing else accesses its value meanwhile.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) unsafe fn exchange(self, is_set: bool, value: &mut Option<S>) {
        let room = self.room(true);
        // SAFETY: passed on to the caller. A pointer in the room came from `Box::into_raw`, and a value
        // that is copied is forgotten where it was.
        unsafe {
            match (is_set, &mut *value) {
                (true, Some(new)) => std::mem::swap(self.value(true).as_mut(), new),
                (true, None) if Self::IS_BOXED => ptr::write(value, Some(*Box::from_raw(*room.cast()))),
                (true, None) => ptr::write(value, Some(room.cast::<S>().read())),
                (false, Some(new)) => {
                    if Self::IS_BOXED {
                        room.cast::<*mut MaybeUninit<S>>().write(Box::into_raw(Box::new_uninit()));
                    }
                    self.value(true).copy_from_nonoverlapping(new.into(), 1);
                    ptr::write(value, None);
                }
                (false, None) => {}
            }
        }
    }
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

const CAN_FREEZE: bool = cfg!(all(not(miri), any(target_arch = "x86_64", target_arch = "aarch64")));

/// Whether a `Copy` type can be kept in a word. A primitive is known to have no padding.
#[inline(always)]
pub(super) fn fits_word<S>(is_primitive: bool) -> bool {
    size_of::<S>() <= size_of::<usize>() && (CAN_FREEZE || is_primitive)
}

/// None of its bytes is zero, so only a value that fills the word can equal it.
const SCRAMBLE: usize = 0x9e37_79b9_7f4a_7c15_u64 as usize;

/// The contents of a word. It is a pointer, so that a value that is a reference stays usable.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bits(*mut ());

impl Bits {
    pub(super) const NULL: Self = Self(ptr::null_mut());

    #[inline(always)]
    fn scrambled(self) -> Self {
        Self(self.0.map_addr(|bits| bits ^ SCRAMBLE))
    }
}

/// With whether other threads can reach it.
pub(super) struct Word<'c, S>(&'c AtomicPtr<()>, bool, PhantomData<*mut S>);

impl<S> Word<'_, S> {
    #[inline(always)]
    fn encode(value: &S) -> Bits {
        let mut bits = MaybeUninit::<*mut ()>::zeroed();
        // SAFETY: the value fits, and is `Copy`. The empty assembly hands back its register, with
        // any padding fixed at what it happened to be. Elsewhere, the value has no padding.
        unsafe {
            bits.as_mut_ptr()
                .cast::<u8>()
                .copy_from_nonoverlapping(ptr::from_ref(value).cast(), size_of::<S>());
            #[cfg(all(not(miri), any(target_arch = "x86_64", target_arch = "aarch64")))]
            if !super::storable::is_primitive::<S>() {
                let frozen: *mut ();
                std::arch::asm!("/* {0} */", inlateout(reg) bits => frozen, options(nostack, preserves_flags));
                return Bits(frozen).scrambled();
            }
            Bits(bits.assume_init()).scrambled()
        }
    }

    /// `bits` were in this word. If they are null, `is_set` is what the latch said of them.
    #[inline(always)]
    fn decode(bits: Bits, is_set: bool) -> Option<S> {
        // SAFETY: such bits are what `encode` made of an `S`.
        (bits != Bits::NULL || is_set)
            .then(|| unsafe { ptr::from_ref(&bits.scrambled()).cast::<S>().read_unaligned() })
    }

    /// The value, unless the latch must be asked.
    #[inline(always)]
    pub(super) fn load(&self) -> (Option<S>, Bits) {
        let bits = Bits(self.0.load(Acquire));
        (Self::decode(bits, false), bits)
    }

    #[inline]
    pub(super) fn load_held(&self, held: &Held<'_>, value: &mut Option<S>) -> Bits {
        let bits = Bits(self.0.load(Acquire));
        *value = Self::decode(bits, held.state.is_set());
        bits
    }

    /// Fails for the one value that needs the latch.
    #[inline(always)]
    pub(super) fn try_store(&self, value: &S) -> bool {
        let bits = Self::encode(value);
        if bits == Bits::NULL {
            return false;
        }
        // loom lets a store slip between the halves of another thread's swap, which no processor does.
        if cfg!(assoc_loom) {
            self.0.swap(bits.0, Release);
        } else {
            self.0.store(bits.0, Release);
        }
        true
    }

    /// Swaps `value` with the word's, if that has `expected`. `None` if the latch is needed.
    #[inline(always)]
    pub(super) fn try_swap_if(&self, expected: Bits, value: &mut Option<S>) -> Option<bool> {
        let bits = Self::encode(value.as_ref()?);
        (expected != Bits::NULL && bits != Bits::NULL)
            .then(|| self.replace(Some(expected), bits, false, value))
    }

    /// Under an exclusive latch: swaps `value` with the word's, if that has any `expected` bits.
    #[inline]
    pub(super) fn swap_held(
        &self,
        held: &mut Held<'_>,
        expected: Option<Bits>,
        value: &mut Option<S>,
    ) -> bool {
        let bits = value.as_ref().map_or(Bits::NULL, Self::encode);
        let is_escaped = value.is_some() && bits == Bits::NULL;
        let has_swapped = self.replace(expected, bits, held.state.is_set(), value);
        if has_swapped {
            held.record_write(is_escaped);
        }
        has_swapped
    }

    #[inline(always)]
    fn replace(&self, expected: Option<Bits>, new: Bits, is_set: bool, old: &mut Option<S>) -> bool {
        let bits = match expected {
            _ if !self.1 => {
                let found =
                    Some(self.0.load(Relaxed)).filter(|&found| expected.is_none_or(|bits| bits.0 == found));
                found.inspect(|_| self.0.store(new.0, Relaxed))
            }
            Some(expected) => self.0.compare_exchange(expected.0, new.0, AcqRel, Relaxed).ok(),
            None => Some(self.0.swap(new.0, AcqRel)),
        };
        bits.map(|bits| *old = Self::decode(Bits(bits), is_set)).is_some()
    }
}
