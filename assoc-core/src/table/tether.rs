//! What ties a record to its host, and stops another host from taking the same number.

use std::ptr::NonNull;

use crate::pointer::WeakPointer;

/// A record's hold on its host.
///
/// # Safety
///
/// `is_dead` is true only if nothing can borrow the host again.
pub unsafe trait Tether: Sized {
    fn is_dead(&self) -> bool;
}

/// Keeps the allocation of an `Arc` or `Rc` from being reused.
pub struct Pin<W>(pub(crate) W);

// SAFETY: a strong count of zero is final while a `Weak` exists.
unsafe impl<W: WeakPointer> Tether for Pin<W> {
    #[inline]
    fn is_dead(&self) -> bool {
        self.0.is_dead()
    }
}

/// A value that is borrowed for longer than its record lasts.
pub struct Lent<T>(pub(crate) NonNull<T>);

// SAFETY: it is never dead.
unsafe impl<T> Tether for Lent<T> {
    fn is_dead(&self) -> bool {
        false
    }
}
