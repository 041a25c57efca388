//! How large the tests are. `scripts/soak` has the time for larger ones.

pub fn is_soak() -> bool {
    std::env::var_os("ASSOC_SOAK").is_some()
}

/// A number of hosts that is large enough to show a fault of scale.
pub fn many() -> usize {
    if is_soak() { 1_000_000 } else { 30_000 }
}
