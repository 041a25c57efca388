//! The rows in which hosts come and go, beside others that stay.

use std::hint::black_box;
use std::mem;

use crate::harness::{Bench, Case, group, timed, timed_together};
use crate::hosts::{ArcNode, Handle};
use crate::layout::{EVERY_SIZE, SHUFFLED, packed, scattered, scattered_pairs};
use crate::maps::{OneMap, WeakTable};
use crate::ours::{Keys, Macro, Shared};
use crate::properties::{Common, Guard, Sole};

pub fn groups() -> Vec<Vec<Case>> {
    macro_rules! sole {
        ($rows:ident) => {
            &[
                ("macro", $rows::<Macro<Shared>>),
                ("Key", $rows::<Keys<Shared>>),
                (WeakTable::NAME, $rows::<OneMap<_, WeakTable>>),
            ]
        };
    }
    vec![
        group("arc-aged", EVERY_SIZE, contenders!(aged, ArcNode)),
        group("churn-assign", SHUFFLED, contenders!(assign, ArcNode, Shared: WeakTable)),
        group("churn-string", SHUFFLED, sole!(string)),
        group("churn-destructor", SHUFFLED, sole!(destructor)),
    ]
}

fn assign<H: Handle, S: Common<H> + Sync>(bench: &Bench) {
    let mut live = scattered(bench.hosts, H::new);
    let store = S::tagging(&live);
    let tagged = || {
        let host = H::new();
        store.set_count(&host, 1);
        host
    };
    let churn = |count| (0..count).for_each(|_| drop(black_box(tagged())));
    bench.sustained("create, set, drop", |count| timed(|| churn(count)));
    bench.sustained("create, set, drop, 2 threads", |count| timed_together(vec![|| churn(count); 2]));
    let mut rng = fastrand::Rng::with_seed(4);
    bench.sustained("replace a random live host", |count| {
        timed(|| (0..count).for_each(|_| live[rng.usize(..bench.hosts)] = tagged()))
    });
    mem::forget(live);
}

fn string<S: Sole<String>>(bench: &Bench) {
    owning::<S, _>(bench, "a short text".to_owned());
}

fn destructor<S: Sole<Guard>>(bench: &Bench) {
    owning::<S, _>(bench, Guard::new());
}

fn owning<S: Sole<V>, V: Clone>(bench: &Bench, value: V) {
    let (store, live) = (S::default(), scattered(bench.hosts, ArcNode::default));
    let put = |host: &ArcNode| store.put(host, value.clone());
    live.iter().for_each(put);
    bench.sustained("create, set, drop", |count| timed(|| (0..count).for_each(|_| put(&ArcNode::default()))));
    mem::forget((store, live));
}

/// Reads after many hosts have come and gone. They are all made first, so that no two share an address.
fn aged<H: Handle, S: Common<H>>(bench: &Bench) {
    let (live, untouched) = scattered_pairs(bench.hosts, H::new);
    let store = S::default();
    live.iter().for_each(|host| store.set_count(host, 1));
    for host in packed((3 * bench.hosts).max(300_000), H::new) {
        store.set_count(&host, 1);
        store.bury_count(&host);
    }
    for (row, hosts) in [("untouched host", untouched), ("`assign` read", live)] {
        bench.each(&format!("{row}, after a long churn"), &bench.walks(&hosts), |host| store.count(host));
    }
    mem::forget(store);
}
