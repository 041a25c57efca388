//! The rows about bytes, and about the pauses that growth causes. Each is a single measurement.

use std::sync::Arc;
use std::time::Duration;

use crate::counting::bytes_kept_by;
use crate::harness::{Bench, Case, Size, group, timed};
use crate::hosts::ArcNode;
use crate::layout::{MEDIUM, MILLION, SMALL, packed, scattered};
use crate::maps::{Dash, Maps, Papaya, Scc, WeakTable};
use crate::ours::{Keys, Macro, Shared};
use crate::properties::Common;

const SIZES: &[Size] = &[SMALL, MEDIUM, MILLION];
const HUGE: &[Size] = &[MILLION, Size::ordered("10M", 10_000_000)];

pub fn groups() -> Vec<Vec<Case>> {
    macro_rules! layout {
        ($name:literal, $layout:expr) => {
            group(
                $name,
                SIZES,
                &[
                    ("macro", |bench| ours::<Macro<Shared>>(bench, $layout, 1)),
                    ("Key", |bench| ours::<Keys<Shared>>(bench, $layout, 4)),
                    (Dash::NAME, |bench| peer::<Maps<_, Dash>>(bench, $layout)),
                    (Papaya::NAME, |bench| peer::<Maps<_, Papaya>>(bench, $layout)),
                    (Scc::NAME, |bench| peer::<Maps<_, Scc>>(bench, $layout)),
                    (WeakTable::NAME, |bench| peer::<Maps<_, WeakTable>>(bench, $layout)),
                ],
            )
        };
    }
    vec![
        layout!("memory-packed", Layout::Packed),
        layout!("memory-interleaved", Layout::Interleaved),
        layout!("memory-scattered", Layout::Scattered),
        group("scale", HUGE, &[("macro", scale::<Macro<Shared>>), (Dash::NAME, scale::<Maps<_, Dash>>)]),
    ]
}

#[derive(Clone, Copy)]
enum Layout {
    Packed,
    /// Each host gets its properties as soon as it is made, so whatever they allocate lies between.
    Interleaved,
    Scattered,
}

/// The bytes of one host, without properties.
fn host_bytes() -> isize {
    let mut host = None;
    bytes_kept_by(|| host = Some(std::hint::black_box(ArcNode::default())))
}

/// Makes hosts with four properties, and reports and returns the bytes that the properties took.
fn fill<S: Common<ArcNode>>(bench: &Bench, layout: Layout) -> (Vec<ArcNode>, isize) {
    let mut hosts = match layout {
        Layout::Packed => packed(bench.hosts, ArcNode::default),
        Layout::Interleaved => Vec::with_capacity(bench.hosts),
        Layout::Scattered => scattered(bench.hosts, ArcNode::default),
    };
    let (store, owner, unmade) = (S::tagging(&[]), Arc::new(1), bench.hosts - hosts.len());
    let bytes = bytes_kept_by(|| {
        let tag = |host: &ArcNode| store.tag(host, &owner);
        hosts.iter().for_each(tag);
        hosts.extend((0..unmade).map(|_| ArcNode::default()).inspect(tag));
    }) - unmade as isize * host_bytes();
    bench.report("bytes per host", bytes as f64 / bench.hosts as f64);
    (hosts, bytes)
}

fn peer<S: Common<ArcNode>>(bench: &Bench, layout: Layout) {
    fill::<S>(bench, layout).0.leak();
}

fn ours<S: Common<ArcNode>>(bench: &Bench, layout: Layout, keys: usize) {
    let own_bytes = host_bytes() * bench.hosts as isize;
    let (mut hosts, filled) = fill::<S>(bench, layout);
    let per_host = |time: Duration| time.as_nanos() as f64 / bench.hosts as f64;
    let collect = || timed(|| _ = assoc_core::collect());
    let (mut live, mut dead) = Default::default();
    let change = bytes_kept_by(|| {
        live = collect();
        // Together, because hosts may be released before `collect` is called.
        dead = timed(|| hosts.clear()) + collect();
    });
    let kept = (filled + change + own_bytes) as f64 / (keys * bench.hosts) as f64;
    bench.report("bytes kept after `collect`, per key and peak host", kept);
    bench.report("`collect`, per live host", per_host(live));
    bench.report("drop and `collect`, per host", per_host(dead));
}

fn scale<S: Common<ArcNode>>(bench: &Bench) {
    let (hosts, owner) = (scattered(bench.hosts, ArcNode::default).leak(), Arc::new(1));
    let (store, mut slowest) = (S::tagging(&[]), Duration::ZERO);
    let bytes = bytes_kept_by(|| {
        for host in &*hosts {
            slowest = slowest.max(timed(|| store.set_count(host, 1)));
            store.tag(host, &owner);
        }
    });
    bench.report("bytes per host", bytes as f64 / bench.hosts as f64);
    bench.report("slowest first write (µs)", slowest.as_secs_f64() * 1e6);
}
