//! Advice to the optimiser.

/// Moves its branch out of line, so that a read that finds its value runs straight through.
#[cold]
#[inline(always)]
pub(crate) fn rarely() {}

/// Keeps `work` out of its caller's own code.
#[cold]
#[inline(never)]
pub(crate) fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
    work()
}
