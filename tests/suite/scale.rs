//! How large the tests are. The `exhaustive` feature adds cases, and `scripts/soak` raises the counts.

const IS_EXHAUSTIVE: bool = cfg!(feature = "exhaustive");

fn is_soak() -> bool {
    std::env::var_os("ASSOC_SOAK").is_some()
}

/// A number of hosts that is large enough to show a fault of scale.
pub fn many() -> usize {
    if is_soak() { 1_000_000 } else { 30_000 }
}

/// How many random sequences the model follows.
pub fn seeds() -> u64 {
    match (is_soak(), IS_EXHAUSTIVE) {
        (true, _) => 500,
        (_, true) => 100,
        _ => 10,
    }
}

/// Variations of a slow test. Without the `exhaustive` feature, only the first.
pub fn variations<T>(all: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    all.into_iter().take(if IS_EXHAUSTIVE { usize::MAX } else { 1 })
}
