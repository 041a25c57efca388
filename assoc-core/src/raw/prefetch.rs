//! Starts a host's cache misses early. Its first write is usually followed by a look at it.

const LINE: usize = 64;
/// Of a larger host, only the start is fetched.
const MOST: usize = 4 * LINE;

#[inline(always)]
pub(super) fn prefetch<T: ?Sized>(host: &T) {
    let (start, size) = (std::ptr::from_ref(host).cast::<i8>(), size_of_val(host).min(MOST));
    for _offset in (0..size).step_by(LINE).chain(size.checked_sub(1)) {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
        // SAFETY: the processor has the instruction, which takes any address.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(_offset));
        }
    }
}
