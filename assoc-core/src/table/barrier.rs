//! Orders a dead host's last uses before its release. `docs/internals.md` has the whole argument.
//!
//! Dropping the last `Arc` zeroes the count with release ordering, so an acquire fence would do.
//! But `Arc::try_unwrap` and `Arc::make_mut` zero it without, and `make_mut` revives the allocation
//! if it then sees the pin gone. Where the processor may reorder those accesses, a process-wide
//! barrier supplies the fence that the other thread left out.

use std::sync::atomic::Ordering::Acquire;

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
