//! Starts a host's cache misses early. Its first write is usually followed by a look at it.

#[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
#[inline(always)]
pub(super) fn prefetch<T: ?Sized>(host: &T) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    const LINE: usize = 64;
    /// Of a larger host, only the start is fetched.
    const MOST: usize = 4 * LINE;

    let (start, size) = (std::ptr::from_ref(host).cast::<i8>(), size_of_val(host).min(MOST));
    for offset in (0..size).step_by(LINE).chain(size.checked_sub(1)) {
        // SAFETY: the processor has the instruction, which takes any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset)) };
    }
}

/// Stable Rust has no such instruction elsewhere.
#[cfg(not(all(target_arch = "x86_64", target_feature = "sse")))]
pub(super) fn prefetch<T: ?Sized>(_: &T) {}
