//! What ties a record to its host, and stops another host from taking the same address.

use std::ptr::NonNull;

use crate::pointer::WeakPointer;

/// A record's hold on its host.
///
/// # Safety
///
/// - `address` never changes, any thread may call it, and while the tether exists no other host has
///   that address (and, if `TYPED`, that type).
/// - `is_dead` is true only if nothing can borrow the host again.
pub unsafe trait Tether: Sized {
    /// Whether two hosts of different types may share an address.
    const TYPED: bool;

    fn address(&self) -> usize;
    fn is_dead(&self) -> bool;
}

/// Keeps the allocation of an `Arc` or `Rc` from being reused.
pub struct Pin<W>(pub(crate) W);

// SAFETY: a `Weak` keeps its allocation, and a strong count of zero is final while one exists.
unsafe impl<W: WeakPointer> Tether for Pin<W> {
    const TYPED: bool = false;

    #[inline]
    fn address(&self) -> usize {
        self.0.address()
    }

    #[inline]
    fn is_dead(&self) -> bool {
        self.0.is_dead()
    }
}

/// A value that is borrowed for longer than its record lasts.
pub struct Lent<T>(pub(crate) NonNull<T>);

// SAFETY: a borrowed value cannot move, and two values of one type and some size do not overlap.
unsafe impl<T> Tether for Lent<T> {
    const TYPED: bool = true;

    #[inline]
    fn address(&self) -> usize {
        self.0.as_ptr().addr()
    }

    fn is_dead(&self) -> bool {
        false
    }
}
