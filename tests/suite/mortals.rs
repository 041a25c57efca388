//! Hosts that are made to die, and ways to watch their values go.

use std::sync::Arc;

use assoc_core::{Key, policy};

use crate::tracked::{Census, OnDrop, Tracked, on_drop};

/// Far above what waits for a destructor, and far below the number of hosts that the tests make.
pub const FEW: usize = 1000;

pub static VALUE: Key<Tracked> = Key::new();
pub static HOOK: Key<Arc<OnDrop>, policy::Retain> = Key::new();

pub fn tagged(census: &Census) -> Arc<u64> {
    let host = Arc::new(0);
    VALUE.set(&host, Some(census.value(0)));
    host
}

/// Hosts whose values no census of the test counts.
pub fn bystanders(count: usize) -> Vec<Arc<u64>> {
    (0..count).map(|_| tagged(&Census::default())).collect()
}

/// Makes a host that dies at once, and whose value runs `action` as it goes.
pub fn on_release(action: impl FnOnce() + Send + 'static) {
    HOOK.set(&Arc::new(0), Some(on_drop(action)));
}

/// The most values of `census` that are alive after any of `count` calls of `step`.
pub fn peak(census: &Census, count: usize, mut step: impl FnMut()) -> usize {
    let alive_after_step = |_| {
        step();
        census.alive()
    };
    (0..count).map(alive_after_step).max().unwrap()
}
