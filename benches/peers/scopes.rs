//! The rows for scopes, against one map for each property.

use std::collections::HashMap;
use std::hint::black_box;

use assoc_core::{LocalScope, Scope, category};
use dashmap::DashMap;
use foldhash::fast::FixedState;

use crate::Case;
use crate::cases::SIZES;
use crate::counting::bytes_kept_by;
use crate::measure::{Bench, shuffled, timed};

struct Expr {
    weight: u64,
    _operands: [usize; 3],
}

/// A pass that records four facts about each node, and then reads them all back.
trait Pass<'a>: Default {
    fn record(&mut self, node: &'a Expr, parent: &'a Expr);
    fn facts(&self, node: &'a Expr) -> (Option<&'a Expr>, u32, u64, bool);
    fn cost(&self, node: &'a Expr) -> u64;
    fn set_cost(&mut self, node: &'a Expr, cost: u64);
}

macro_rules! scope_pass {
    ($scope:ident, $option:ident) => {
        const _: () = {
            #[category(Expr, scoped)]
            trait Facts<'a> {
                #[property($option, assign)]
                fn parent(&self) -> Option<&'a Expr>;
                #[property($option, assign)]
                fn depth(&self) -> u32;
                #[property($option, assign)]
                fn cost(&self) -> u64;
                #[property($option, assign)]
                fn is_pure(&self) -> bool;
            }

            impl<'a> Pass<'a> for $scope<'a> {
                #[inline(always)]
                fn record(&mut self, node: &'a Expr, parent: &'a Expr) {
                    let view = self.of(node);
                    view.set_parent(Some(parent));
                    view.set_depth(3);
                    view.set_cost(node.weight);
                    view.set_is_pure(true);
                }

                #[inline(always)]
                fn facts(&self, node: &'a Expr) -> (Option<&'a Expr>, u32, u64, bool) {
                    let view = self.of(node);
                    (view.parent(), view.depth(), view.cost(), view.is_pure())
                }

                #[inline(always)]
                fn cost(&self, node: &'a Expr) -> u64 {
                    self.of(node).cost()
                }

                #[inline(always)]
                fn set_cost(&mut self, node: &'a Expr, cost: u64) {
                    self.of(node).set_cost(cost);
                }
            }
        };
    };
}

scope_pass!(LocalScope, nonatomic);
scope_pass!(Scope, atomic);

macro_rules! map_pass {
    ($name:ident, $map:ident) => {
        #[derive(Default)]
        struct $name<'a> {
            parent: $map<*const Expr, &'a Expr, FixedState>,
            depth: $map<*const Expr, u32, FixedState>,
            cost: $map<*const Expr, u64, FixedState>,
            is_pure: $map<*const Expr, bool, FixedState>,
        }

        impl<'a> Pass<'a> for $name<'a> {
            #[inline(always)]
            fn record(&mut self, node: &'a Expr, parent: &'a Expr) {
                self.parent.insert(node, parent);
                self.depth.insert(node, 3);
                self.cost.insert(node, node.weight);
                self.is_pure.insert(node, true);
            }

            #[inline(always)]
            fn facts(&self, node: &'a Expr) -> (Option<&'a Expr>, u32, u64, bool) {
                let key: *const Expr = node;
                let parent = self.parent.get(&key).map(|parent| *parent);
                let is_pure = self.is_pure.get(&key).is_some_and(|is_pure| *is_pure);
                (parent, self.depth.get(&key).map_or(0, |depth| *depth), self.cost(node), is_pure)
            }

            #[inline(always)]
            fn cost(&self, node: &'a Expr) -> u64 {
                self.cost.get(&std::ptr::from_ref(node)).map_or(0, |cost| *cost)
            }

            #[inline(always)]
            fn set_cost(&mut self, node: &'a Expr, cost: u64) {
                self.cost.insert(node, cost);
            }
        }
    };
}

map_pass!(HashMaps, HashMap);
map_pass!(DashMaps, DashMap);

pub fn all() -> [Case; 4] {
    let case = |group, contender, run| Case { group, contender, sizes: SIZES, run };
    [
        case("LocalScope", "macro", rows::<LocalScope> as fn(&mut Bench)),
        case("LocalScope", "HashMap", rows::<HashMaps>),
        case("Scope", "macro", rows::<Scope>),
        case("Scope", "DashMap", rows::<DashMaps>),
    ]
}

fn rows<P: Pass<'static>>(bench: &mut Bench) {
    let nodes =
        (0..bench.size as u64).map(|weight| &*Box::leak(Box::new(Expr { weight, _operands: [0; 3] })));
    let in_order: Vec<&Expr> = nodes.collect();
    let nodes = shuffled(in_order.iter().copied(), 1);
    let build = |nodes: &[&'static Expr]| {
        let mut pass = P::default();
        nodes.iter().for_each(|node| pass.record(node, nodes[0]));
        pass
    };

    for (row, nodes) in [("whole pass, shuffled", &nodes), ("whole pass, in order", &in_order)] {
        let run = |_| {
            let pass = build(nodes);
            nodes.iter().for_each(|node| _ = black_box(pass.facts(node)));
        };
        bench.custom(row, nodes.len(), |count| timed(|| (0..count).for_each(run)));
    }

    let mut pass = P::default();
    let bytes = bytes_kept_by(|| pass = build(&in_order));
    assert!(nodes.iter().all(|node| pass.cost(node) == node.weight));
    bench.each("read", &nodes, |node| pass.cost(node));
    bench.each("write", &nodes, |node| pass.set_cost(node, 2));
    bench.report("bytes per host", bytes as f64 / nodes.len() as f64);
}
