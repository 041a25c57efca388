//! The rows for the global table and for `Object`.

use std::hint::black_box;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use assoc_core::{Key, Object, policy};

use crate::Case;
use crate::counting::bytes_kept_by;
use crate::hosts::{Common, Handle, Node, Other, Shape};
use crate::maps::{Dash, Local, Maps, Papaya, Peer, Scc, WeakTable};
use crate::measure::{Bench, shuffled, timed};
use crate::ours::{Generic, Keys, Macro, Shared, Unshared};

pub const SIZES: &[usize] = &[1_000, 1_000_000];

type ArcNode = Arc<Node>;
type ObjectRef = &'static Object<Node>;

pub fn all() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |group, contender, sizes, run| cases.push(Case { group, contender, sizes, run });
    macro_rules! compare {
        ($group:expr, $run:ident, $handle:ty, $threading:ty, $($name:literal: $peer:ty),*) => {
            add($group, "macro", SIZES, $run::<$handle, Macro<$threading>> as fn(&mut Bench));
            add($group, "Key", SIZES, $run::<$handle, Keys<$threading>>);
            $(add($group, $name, SIZES, $run::<$handle, Maps<$handle, $peer>>);)*
        };
    }
    macro_rules! compare_arcs {
        ($group:expr, $handle:ty: $($run:ident),*) => {$(
            compare!($group, $run, $handle, Shared, "DashMap": Dash, "papaya": Papaya, "scc": Scc, "weak-table": WeakTable);
        )*};
    }

    add("Arc", "field", SIZES, field::<ArcNode>);
    compare_arcs!("Arc", ArcNode: common, other);
    compare_arcs!("Arc, threads", ArcNode: threads);
    compare_arcs!("Arc, growing", ArcNode: growing, interleaved);
    compare!("Arc, churn", churn, ArcNode, Shared, "weak-table": WeakTable);
    compare_arcs!("Arc, scattered", ArcNode: scattered);
    add("Arc, generic", "macro", SIZES, generic);
    compare_arcs!("Arc<dyn>", Arc<dyn Shape>: common, other);
    compare!("Rc, atomic", common, Rc<Node>, Shared, "HashMap": Local);
    compare!("Rc, atomic", other, Rc<Node>, Shared, "HashMap": Local);
    compare!("Rc, nonatomic", common, Rc<Node>, Unshared, "HashMap": Local);
    compare!("Rc, nonatomic", other, Rc<Node>, Unshared, "HashMap": Local);
    add("Object", "field", SIZES, field::<ObjectRef>);
    compare!("Object", common, ObjectRef, Shared, "DashMap": Dash, "papaya": Papaya, "scc": Scc);
    compare!("Object", other, ObjectRef, Shared, "DashMap": Dash, "papaya": Papaya, "scc": Scc);

    macro_rules! compare_keys {
        ($($keys:literal: $sizes:expr),*) => {$(
            add("Arc, keys", "Key", $sizes, many_keys::<$keys>);
            add("Arc, keys", "DashMap", $sizes, many_maps::<$keys, Dash>);
            add("Arc, keys", "papaya", $sizes, many_maps::<$keys, Papaya>);
            add("Arc, keys", "scc", $sizes, many_maps::<$keys, Scc>);
            add("Arc, keys", "weak-table", $sizes, many_maps::<$keys, WeakTable>);
        )*};
    }
    compare_keys!(1: SIZES, 8: SIZES, 1000: &[1_000]);
    add("Arc, scale", "macro", &[1_000_000, 10_000_000], scale);
    cases
}

fn packed<H: Handle>(count: usize) -> Vec<H> {
    (0..count).map(|_| H::new()).collect()
}

fn tag<H>(store: &impl Common<H>, host: &H, owner: &Arc<u64>) {
    store.set_count(host, 1);
    tag_rest(store, host, owner);
}

fn tag_rest<H>(store: &impl Common<H>, host: &H, owner: &Arc<u64>) {
    store.set_owner(host, owner.clone());
    store.set_label(host, "label".into());
    store.score(host);
}

/// Gives each host its four properties in the order they were made, and then shuffles them.
fn tagged<H, S: Common<H>>(hosts: Vec<H>) -> (S, Vec<H>, Arc<u64>) {
    let (store, owner) = (S::default(), Arc::new(1));
    hosts.iter().for_each(|host| tag(&store, host, &owner));
    assert!(hosts.iter().all(|host| store.count(host) == 1 && store.owner(host).is_some()));
    (store, shuffled(hosts, 1), owner)
}

fn field<H: Handle<Host: Deref<Target = Node>>>(bench: &mut Bench) {
    let hosts = shuffled(packed::<H>(bench.size), 1);
    bench.each("`assign` read", &hosts, |host| host.host().field.load(Relaxed));
    bench.each("`assign` write", &hosts, |host| host.host().field.store(2, Relaxed));
}

fn cheap_rows<H, S: Common<H>>(bench: &mut Bench, store: &S, hosts: &[H], untouched: Vec<H>) {
    bench.each("`assign` read", hosts, |host| store.count(host));
    bench.each("`assign` write", hosts, |host| store.set_count(host, 2));
    bench.each("read of an untouched host", &shuffled(untouched, 2), |host| store.count(host));
    bench.each("lending `lazy` read", hosts, |host| store.score(host));
    bench.each("read all four", hosts, |host| {
        (store.count(host), store.owner(host), store.label(host), store.score(host))
    });
}

fn common<H: Handle, S: Common<H>>(bench: &mut Bench) {
    let (store, hosts, owner) = tagged::<H, S>(packed(bench.size));
    cheap_rows(bench, &store, &hosts, packed(bench.size));
    bench.each("`assign` update", &hosts, |host| store.add_to_count(host));
    bench.each("`retain` read", &hosts, |host| store.owner(host));
    bench.each("`retain` write", &hosts, |host| store.set_owner(host, owner.clone()));
    bench.each("`copy` read", &hosts, |host| store.label(host));
    bench.each("`copy` write", &hosts, |host| store.set_label(host, "other".into()));
    std::mem::forget((store, hosts));
}

fn other<H: Handle, S: Other<H>>(bench: &mut Bench) {
    let (store, hosts, parent) = (S::default(), packed::<H>(bench.size), Arc::new(1));
    for host in &hosts {
        store.set_parent(host, parent.clone());
        store.set_bounds(host, [1; 4]);
        assert_eq!(Ok(store.depth(host)), store.parsed(host));
    }
    let hosts = shuffled(hosts, 1);
    bench.each("`weak` read", &hosts, |host| store.parent(host));
    bench.each("`weak` write", &hosts, |host| store.set_parent(host, parent.clone()));
    bench.each("32-byte `assign` read", &hosts, |host| store.bounds(host));
    bench.each("32-byte `assign` write", &hosts, |host| store.set_bounds(host, [2; 4]));
    bench.each("by-value `lazy` read", &hosts, |host| store.depth(host));
    bench.each("lending `try_lazy` read", &hosts, |host| store.parsed(host));
    std::mem::forget((store, hosts));
}

fn threads<H: Handle + Send, S: Common<H> + Sync>(bench: &mut Bench) {
    let (store, hosts, _) = tagged::<H, S>(packed(bench.size));
    for threads in [2, 8] {
        bench.threaded("`assign` read", threads, &hosts, |host| store.count(host));
        bench.threaded("`assign` write", threads, &hosts, |host| store.set_count(host, 2));
        bench.threaded("`copy` read", threads, &hosts, |host| store.label(host));
    }
    std::mem::forget((store, hosts));
}

/// Up to a kilobyte of other data lies between one host and the next.
fn scattered<H: Handle, S: Common<H>>(bench: &mut Bench) {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut spaced = || {
        std::mem::forget(black_box(Vec::<u8>::with_capacity(rng.usize(1..1024))));
        H::new()
    };
    let (hosts, untouched) = (0..bench.size).map(|_| (spaced(), spaced())).unzip();
    let mut filled = None;
    let bytes = bytes_kept_by(|| filled = Some(tagged::<H, S>(hosts)));
    let (store, hosts, _) = filled.unwrap();
    bench.report("bytes per host", bytes as f64 / bench.size as f64);
    cheap_rows(bench, &store, &hosts, untouched);
    std::mem::forget((store, hosts));
}

fn growing<H: Handle, S: Common<H>>(bench: &mut Bench) {
    let (store, hosts, owner) = (S::default(), packed::<H>(bench.size), Arc::new(1));
    let (mut slowest, mut total) = (Duration::ZERO, Duration::ZERO);
    let bytes = bytes_kept_by(|| {
        for host in &hosts {
            let first = timed(|| store.set_count(host, 1));
            slowest = slowest.max(first);
            total += first + timed(|| tag_rest(&store, host, &owner));
        }
    });
    bench.report("give a host four properties", total.as_nanos() as f64 / bench.size as f64);
    bench.report("slowest first write (µs)", slowest.as_secs_f64() * 1e6);
    bench.report("bytes per host", bytes as f64 / bench.size as f64);
    std::mem::forget((store, hosts));
}

/// Each host gets its properties as soon as it is made, so the library's records lie between them.
fn interleaved<H: Handle, S: Common<H>>(bench: &mut Bench) {
    let (store, mut hosts, owner) = (S::default(), Vec::with_capacity(bench.size), Arc::new(1));
    let mut bytes = 0;
    for _ in 0..bench.size {
        let host = H::new();
        bytes += bytes_kept_by(|| tag(&store, &host, &owner));
        hosts.push(host);
    }
    let hosts = shuffled(hosts, 1);
    bench.report("bytes per host, if written as made", bytes as f64 / bench.size as f64);
    bench.each("`assign` read, if written as made", &hosts, |host| store.count(host));
    std::mem::forget((store, hosts));
}

fn churn<H: Handle, S: Common<H>>(bench: &mut Bench) {
    let (store, mut live, _) = tagged::<H, S>(packed(bench.size));
    let order = shuffled(0..bench.size, 4);
    bench.each("create, set, drop", &order, |_| store.set_count(&H::new(), 1));
    bench.each("replace a random live host", &order, |&at| {
        let host = H::new();
        store.set_count(&host, 1);
        live[at] = host;
    });
    std::mem::forget((store, live));
}

fn generic(bench: &mut Bench) {
    let hosts = packed::<ArcNode>(bench.size);
    hosts.iter().for_each(|host| host.set_total(1_u64));
    bench.each("`assign` read", &shuffled(hosts, 1), Generic::<u64>::total);
}

fn many<P>(
    bench: &mut Bench,
    properties: &'static [P],
    write: impl Fn(&'static P, &ArcNode),
    read: impl Fn(&'static P, &ArcNode) -> Option<u64>,
) {
    let hosts = packed::<ArcNode>(bench.size);
    let pairs = || hosts.iter().flat_map(|host| properties.iter().map(|property| (property, host.clone())));
    pairs().for_each(|(property, host)| write(property, &host));
    let row = format!("`assign` read, {} on each host", properties.len());
    bench.each(&row, &shuffled(pairs(), 1), |(property, host)| read(property, host));
}

fn many_keys<const KEYS: usize>(bench: &mut Bench) {
    let keys: Vec<Key<u64, policy::Assign>> = (0..KEYS).map(|_| Key::new()).collect();
    many(bench, keys.leak(), |key, host| key.set(host, Some(1)), |key, host| key.get(host));
}

fn many_maps<const KEYS: usize, P: Peer<ArcNode>>(bench: &mut Bench) {
    let maps: Vec<P::Map<u64>> = (0..KEYS).map(|_| Default::default()).collect();
    many(
        bench,
        maps.leak(),
        |map, host| P::write(map, host, 1),
        |map, host| P::read(map, host, |value| *value),
    );
}

fn scale(bench: &mut Bench) {
    let (store, owner, size) = (Macro::<Shared>::default(), Arc::new(1), bench.size);
    let mut hosts = Vec::new();
    let own_bytes = bytes_kept_by(|| hosts = packed::<ArcNode>(size));
    let per_host = |time: Duration| time.as_nanos() as f64 / size as f64;
    let bytes = bytes_kept_by(|| hosts.iter().for_each(|host| tag(&store, host, &owner)));
    bench.report("bytes per host", bytes as f64 / size as f64);
    bench.report("`collect`, per live host", per_host(timed(|| assert_eq!(assoc_core::collect(), 0))));
    let freed = -bytes_kept_by(|| {
        drop(hosts);
        bench.report("`collect`, per dead host", per_host(timed(|| assert_eq!(assoc_core::collect(), size))));
    });
    bench.report("bytes per host kept after `collect`", (bytes + own_bytes - freed) as f64 / size as f64);
}
