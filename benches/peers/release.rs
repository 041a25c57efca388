//! The rows about an idle process: what it costs, and how soon it releases a dead host's values.

use std::sync::atomic::Ordering::Relaxed;
use std::thread::sleep;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use crate::harness::{Bench, Case, group};
use crate::hosts::ArcNode;
use crate::layout::{MILLION, SMALL, scattered};
use crate::ours::{Macro, Shared};
use crate::properties::{Guard, Sole};

/// Long enough for the work left by making the hosts to end.
const SETTLING: Duration = Duration::from_secs(1);
const IDLING: Duration = Duration::from_secs(4);
const TIMEOUT: Duration = Duration::from_secs(10);
/// How many old hosts die. They are spread among the rest, so that one is the last to be looked at.
const DEATHS: usize = 20;

pub fn groups() -> Vec<Vec<Case>> {
    vec![group("release", &[SMALL, MILLION], &[("macro", rows)])]
}

/// The milliseconds until `count` clones of `guard` have been dropped, or infinity.
fn delay(guard: &Guard, count: usize) -> f64 {
    let start = Instant::now();
    while guard.0.load(Relaxed) < count {
        if start.elapsed() > TIMEOUT {
            return f64::INFINITY;
        }
        sleep(Duration::from_millis(1));
    }
    start.elapsed().as_secs_f64() * 1e3
}

fn rows(bench: &Bench) {
    let (store, old, young) = (Macro::<Shared>::default(), Guard::new(), Guard::new());
    let hosts = scattered(bench.hosts, || Some(ArcNode::default())).leak();
    hosts.iter().flatten().for_each(|host| store.put(host, old.clone()));

    sleep(SETTLING);
    let start = ProcessTime::now();
    sleep(IDLING);
    bench.report("idle CPU (% of a core)", 100.0 * start.elapsed().div_duration_f64(IDLING));

    let deaths = hosts.iter_mut().step_by(bench.hosts / DEATHS).filter_map(Option::take).count();
    bench.report("death to release, slowest of some old hosts (ms)", delay(&old, deaths));
    store.put(&ArcNode::default(), young.clone());
    bench.report("death to release, a new host (ms)", delay(&young, 1));
}
