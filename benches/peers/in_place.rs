//! The rows that use a value where it lies, against `DashMap`'s `get` and `get_mut`.

use assoc_core::{Key, category};

use crate::harness::{Bench, Case, Contender, group};
use crate::hosts::{ArcNode, Handle, Node};
use crate::layout::{EVERY_SIZE, MEDIUM, SMALL, scattered};
use crate::maps::{Dash, OneMap, Peer};
use crate::ours::{Keys, Macro, Shared};
use crate::properties::Sole;

pub fn groups() -> Vec<Vec<Case>> {
    vec![
        group("inplace-short", EVERY_SIZE, &contenders::<8>()),
        group("inplace-long", &[SMALL, MEDIUM], &contenders::<1000>()),
    ]
}

fn contenders<const LENGTH: usize>() -> [Contender; 3] {
    [
        ("macro", |bench| rows::<Macro<Shared>>(bench, LENGTH)),
        ("Key", |bench| rows::<Keys<Shared>>(bench, LENGTH)),
        (Dash::NAME, |bench| rows::<OneMap<Vec<u8>, Dash>>(bench, LENGTH)),
    ]
}

trait InPlace: Sole<Vec<u8>> {
    fn length(&self, host: &ArcNode) -> usize;
    fn change(&self, host: &ArcNode);
}

#[inline(always)]
fn flip_first(bytes: &mut [u8]) {
    bytes[0] ^= 1;
}

#[category(Node)]
trait Buffered {
    #[property(copy)]
    fn buffer(&self) -> Vec<u8>;
}

impl Sole<Vec<u8>> for Macro<Shared> {
    fn put(&self, host: &ArcNode, value: Vec<u8>) {
        host.set_buffer(value);
    }
}

impl InPlace for Macro<Shared> {
    #[inline(always)]
    fn length(&self, host: &ArcNode) -> usize {
        host.inspect_buffer(|bytes: &Vec<u8>| bytes.len())
    }

    #[inline(always)]
    fn change(&self, host: &ArcNode) {
        host.modify_buffer(|bytes: &mut Vec<u8>| flip_first(bytes));
    }
}

static BUFFER: Key<Vec<u8>> = Key::new();

impl Sole<Vec<u8>> for Keys<Shared> {
    fn put(&self, host: &ArcNode, value: Vec<u8>) {
        BUFFER.set(host, Some(value));
    }
}

impl InPlace for Keys<Shared> {
    #[inline(always)]
    fn length(&self, host: &ArcNode) -> usize {
        BUFFER.inspect(host, |bytes: Option<&Vec<u8>>| bytes.map_or(0, Vec::len))
    }

    #[inline(always)]
    fn change(&self, host: &ArcNode) {
        BUFFER.modify(host, |bytes: &mut Option<Vec<u8>>| flip_first(bytes.as_mut().unwrap()));
    }
}

impl InPlace for OneMap<Vec<u8>, Dash> {
    #[inline(always)]
    fn length(&self, host: &ArcNode) -> usize {
        Dash::read(&self.0, host, Vec::len).unwrap_or(0)
    }

    #[inline(always)]
    fn change(&self, host: &ArcNode) {
        flip_first(&mut self.0.get_mut(&host.address()).unwrap());
    }
}

fn rows<S: InPlace>(bench: &Bench, length: usize) {
    let (store, hosts) = (S::default(), scattered(bench.hosts, ArcNode::default));
    hosts.iter().for_each(|host| store.put(host, vec![1; length]));
    assert!(hosts.iter().all(|host| store.length(host) == length));
    let hosts = bench.walks(&hosts);
    bench.each("`inspect`: the length", &hosts, |host| store.length(host));
    bench.each("`modify`: the first byte", &hosts, |host| store.change(host));
    std::mem::forget(store);
}
