//! The rows in which each host has many keys, against as many maps.

use assoc_core::{Key, policy};

use crate::harness::{Bench, Case, group};
use crate::hosts::ArcNode;
use crate::layout::{SMALL, packed, scattered};
use crate::maps::{Dash, Papaya, Peer, Scc, WeakTable};

pub fn groups() -> Vec<Vec<Case>> {
    vec![group(
        "keys",
        &[SMALL],
        &[
            ("Key", keys),
            (Dash::NAME, maps::<Dash>),
            (Papaya::NAME, maps::<Papaya>),
            (Scc::NAME, maps::<Scc>),
            (WeakTable::NAME, maps::<WeakTable>),
        ],
    )]
}

fn rows<P: 'static>(
    bench: &Bench,
    new: fn() -> P,
    write: impl Fn(&'static P, &ArcNode),
    read: impl Fn(&'static P, &ArcNode) -> Option<u64>,
) {
    for count in [1, 8, 1000] {
        let (properties, mut pairs) = (&*packed(count, new).leak(), Vec::new());
        for host in scattered(bench.hosts, ArcNode::default) {
            pairs.extend(properties.iter().map(|property| (property, host.clone())));
        }
        pairs.iter().for_each(|(property, host)| write(property, host));
        let row = format!("`assign` read, {count} on each host");
        bench.each(&row, &bench.walks(&pairs), |(property, host)| read(property, host));
    }
}

fn keys(bench: &Bench) {
    rows(
        bench,
        Key::<u64, policy::Assign>::new,
        |key, host| key.set(host, Some(1)),
        |key, host| key.get(host),
    );
}

fn maps<P: Peer<ArcNode>>(bench: &Bench) {
    rows(
        bench,
        <P::Map<u64>>::default,
        |map, host| P::write(map, host, 1),
        |map, host| P::read(map, host, |value| *value),
    );
}
