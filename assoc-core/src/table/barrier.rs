//! Orders a dead host's last uses before its release. `docs/internals.md` has the whole argument.
//!
//! Dropping the last `Arc` zeroes the count with release ordering, so an acquire fence would do.
//! But `Arc::try_unwrap` and `Arc::make_mut` zero it without, and `make_mut` revives the allocation
//! if it then sees the pin gone. Where the processor may reorder those accesses, a process-wide
//! barrier supplies the fence that the other thread left out.

use std::sync::atomic::Ordering::Acquire;

use super::Record;
use crate::sync::fence;

/// Call after unlinking dead records, and before dropping their pins or their values.
#[inline]
pub(super) fn before_release() {
    #[cfg(not(any(
        target_arch = "x86",
        target_arch = "x86_64",
        target_arch = "s390x",
        target_family = "wasm"
    )))]
    membarrier2::heavy();
    fence(Acquire);
}

/// ThreadSanitizer ignores fences, so tell it what this one acquires: the `Arc`'s strong count.
#[cfg(assoc_tsan)]
pub(super) fn annotate(dead: Record) {
    unsafe extern "C" {
        fn __tsan_acquire(address: usize);
    }
    // SAFETY: the address is only used as a name.
    unsafe { __tsan_acquire(dead.address() - 2 * size_of::<usize>()) };
}

#[cfg(not(assoc_tsan))]
#[inline]
pub(super) fn annotate(_dead: Record) {}
