//! The rows that read and write the properties of long-lived hosts.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use assoc_core::Object;

use crate::harness::{Bench, Case, group, timed};
use crate::hosts::{ArcNode, Handle, Node, Shape};
use crate::layout::{EVERY_SIZE, EXTREMES, SHUFFLED, SMALL, scattered, scattered_pairs};
use crate::ours::Generic;
use crate::properties::{Common, Other};

type ObjectRef = &'static Object<Node>;

pub fn groups() -> Vec<Vec<Case>> {
    vec![
        group("arc-common", EVERY_SIZE, contenders!(common, ArcNode)),
        group("arc-common", EVERY_SIZE, &[("field", field::<ArcNode>)]),
        group("arc-other", EVERY_SIZE, contenders!(other, ArcNode)),
        group("arc-threads", SHUFFLED, contenders!(threads, ArcNode)),
        group("generic", EXTREMES, &[("macro", generic)]),
        group("dyn-common", &[SMALL], contenders!(common, Arc<dyn Shape>)),
        group("rc-common", EVERY_SIZE, contenders!(common, Rc<Node>, Unshared: Local)),
        group("rc-other", EXTREMES, contenders!(other, Rc<Node>, Unshared: Local)),
        group("rc-atomic", &[SMALL], contenders!(common, Rc<Node>, Shared: Local)),
        group("object-common", EXTREMES, contenders!(common, ObjectRef, Shared: Dash, Papaya, Scc)),
        group("object-common", EXTREMES, &[("field", field::<ObjectRef>)]),
        group("object-other", EXTREMES, contenders!(other, ObjectRef, Shared: Dash, Papaya, Scc)),
    ]
}

fn field<H: Handle<Host: Deref<Target = Node>>>(bench: &Bench) {
    let hosts = bench.walks(&scattered(bench.hosts, H::new));
    bench.each("`assign` read", &hosts, |host| host.host().field.load(Relaxed));
    bench.each("`assign` write", &hosts, |host| host.host().field.store(2, Relaxed));
}

fn common<H: Handle, S: Common<H>>(bench: &Bench) {
    let (hosts, untouched) = scattered_pairs(bench.hosts, H::new);
    let mut store = None;
    let filling = timed(|| store = Some(S::tagging(&hosts)));
    let (store, owner) = (store.unwrap(), Arc::new(2));
    assert!(hosts.iter().all(|host| store.count(host) == 1));

    let (hosts, untouched) = (bench.walks(&hosts), bench.walks(&untouched));
    bench.each("`assign` read", &hosts, |host| store.count(host));
    bench.each("`assign` write", &hosts, |host| store.set_count(host, 2));
    bench.each("untouched host", &untouched, |host| store.count(host));
    bench.each("lending `lazy` read", &hosts, |host| store.score(host));
    bench.each("read all four", &hosts, |host| {
        (store.count(host), store.owner(host), store.label(host), store.score(host))
    });
    bench.each("`assign` update", &hosts, |host| store.add_to_count(host));
    bench.each("`retain` read", &hosts, |host| store.owner(host));
    bench.each("`retain` write", &hosts, |host| store.set_owner(host, owner.clone()));
    bench.each("`copy` read", &hosts, |host| store.label(host));
    bench.each("`copy` write", &hosts, |host| store.set_label(host, "other".into()));
    bench.report("give a host all four (one sample)", filling.as_nanos() as f64 / bench.hosts as f64);
}

fn other<H: Handle, S: Other<H>>(bench: &Bench) {
    let (store, parent) = (&*Box::leak(Box::<S>::default()), Arc::new(1));
    let hosts = scattered(bench.hosts, H::new);
    for host in &hosts {
        store.set_parent(host, parent.clone());
        store.set_bounds(host, [1; 4]);
        assert_eq!(Ok(store.depth(host)), store.parsed(host));
    }
    let hosts = bench.walks(&hosts);
    bench.each("`weak` read", &hosts, |host| store.parent(host));
    bench.each("`weak` write", &hosts, |host| store.set_parent(host, parent.clone()));
    bench.each("32-byte `assign` read", &hosts, |host| store.bounds(host));
    bench.each("32-byte `assign` write", &hosts, |host| store.set_bounds(host, [2; 4]));
    bench.each("by-value `lazy` read", &hosts, |host| store.depth(host));
    bench.each("lending `try_lazy` read", &hosts, |host| store.parsed(host));
}

fn threads<H: Handle + Sync, S: Common<H> + Sync>(bench: &Bench) {
    let hosts = scattered(bench.hosts, H::new);
    let store = S::tagging(&hosts);
    let (read, write) = (|host: &H| store.count(host), |host: &H| store.set_count(host, 2));
    let [even, odd] = [0, 1].map(|first| hosts[first..].iter().step_by(2).cloned().collect::<Vec<_>>());
    bench.threaded("`assign` read", &[&hosts[..]; 2], read);
    bench.threaded("`assign` write", &[&hosts[..]; 2], write);
    bench.threaded("`assign` write of own, interleaved hosts", &[&even, &odd], write);
    bench.threaded("`copy` read", &[&hosts[..]; 2], |host| store.label(host));
    bench.threaded("`assign` read", &[&hosts[..]; 8], read);
    bench.threaded("`assign` write", &[&hosts[..]; 8], write);
}

fn generic(bench: &Bench) {
    let hosts = scattered(bench.hosts, ArcNode::default);
    hosts.iter().for_each(|host| host.set_total(1_u64));
    bench.each("`assign` read", &bench.walks(&hosts), Generic::<u64>::total);
}
