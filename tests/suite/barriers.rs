//! Workloads whose process-wide barriers `scripts/aarch64` counts.

use std::rc::Rc;
use std::sync::Arc;

use assoc_core::{Key, collect, policy};

use crate::mortals::{VALUE, tagged};
use crate::tracked::Census;

const HOSTS: usize = 100_000;

static NEXT: Key<Arc<u64>, policy::Retain> = Key::new();

fn released(make: impl FnOnce(&Census)) {
    let census = Census::default();
    make(&census);
    collect();
    assert_eq!(census.alive(), 0);
}

#[test]
#[ignore = "for counting barriers"]
fn rcs() {
    released(|census| (0..HOSTS).for_each(|n| VALUE.set(&Rc::new(n), Some(census.value(0)))));
}

#[test]
#[ignore = "for counting barriers"]
fn short_lived() {
    static NOTE: Key<String> = Key::new();
    (0..HOSTS).for_each(|n| NOTE.set(&Arc::new(n), Some("note".into())));
    collect();
    assert_eq!(assoc_core::stats().hosts, 0);
}

#[test]
#[ignore = "for counting barriers"]
fn parents_with_children() {
    released(|census| (0..HOSTS / 2).for_each(|_| NEXT.set(&tagged(census), Some(tagged(census)))));
}

#[test]
#[ignore = "for counting barriers"]
fn chain() {
    released(|census| {
        (0..HOSTS).fold(None, |next, _| {
            let host = tagged(census);
            NEXT.set(&host, next);
            Some(host)
        });
    });
}
