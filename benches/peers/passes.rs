//! A pass that records four facts about each node, as a scope does it and as maps do.

use std::collections::HashMap;
use std::hash::Hash;

use dashmap::DashMap;
use foldhash::fast::FixedState;

#[derive(Default)]
pub struct Expr {
    _operands: [usize; 4],
}

pub type Parent = Option<&'static Expr>;

pub trait Pass<N>: Default {
    fn record(&mut self, node: &N, parent: &'static Expr);
    fn facts(&self, node: &N) -> (Parent, u32, u64, bool);
    fn cost(&self, node: &N) -> u64;
    fn set_cost(&mut self, node: &N, cost: u64);
}

/// Implements `Pass` for a scope, through a category with these arguments. The last names the
/// constructor of views, with a `*` if that takes the node by value.
macro_rules! category_pass {
    ($scope:ty, $node:ty, $option:ident, ($($arguments:tt)*) $(<$a:lifetime>)?, $of:ident($($star:tt)?)) => {
        const _: () = {
            use crate::passes::{Expr, Parent, Pass};

            #[assoc_core::category($($arguments)*)]
            trait Facts $(<$a>)? {
                #[property($option, assign)]
                fn above(&self) -> Option<&'static Expr>;
                #[property($option, assign)]
                fn depth(&self) -> u32;
                #[property($option, assign)]
                fn cost(&self) -> u64;
                #[property($option, assign)]
                fn is_pure(&self) -> bool;
            }

            impl Pass<$node> for $scope {
                #[inline(always)]
                fn record(&mut self, node: &$node, parent: &'static Expr) {
                    let view = self.$of($($star)? node);
                    view.set_above(Some(parent));
                    view.set_depth(3);
                    view.set_cost(1);
                    view.set_is_pure(true);
                }

                #[inline(always)]
                fn facts(&self, node: &$node) -> (Parent, u32, u64, bool) {
                    let view = self.$of($($star)? node);
                    (view.above(), view.depth(), view.cost(), view.is_pure())
                }

                #[inline(always)]
                fn cost(&self, node: &$node) -> u64 {
                    self.$of($($star)? node).cost()
                }

                #[inline(always)]
                fn set_cost(&mut self, node: &$node, cost: u64) {
                    self.$of($($star)? node).set_cost(cost);
                }
            }
        };
    };
}
pub(crate) use category_pass;

/// A scope that is used through a `Key` for each fact.
#[derive(Default)]
pub struct Keyed<S>(pub S);

macro_rules! key_pass {
    ($scope:ty, $node:ty, $threading:ty, $of:ident($($star:tt)?)) => {
        const _: () = {
            use assoc_core::{Key, policy::Assign};

            use crate::passes::{Expr, Keyed, Parent, Pass};

            static PARENT: Key<&'static Expr, Assign, $threading> = Key::new();
            static DEPTH: Key<u32, Assign, $threading> = Key::new();
            static COST: Key<u64, Assign, $threading> = Key::new();
            static IS_PURE: Key<bool, Assign, $threading> = Key::new();

            impl Pass<$node> for Keyed<$scope> {
                #[inline(always)]
                fn record(&mut self, node: &$node, parent: &'static Expr) {
                    let view = &self.0.$of($($star)? node);
                    PARENT.set(view, Some(parent));
                    DEPTH.set(view, Some(3));
                    COST.set(view, Some(1));
                    IS_PURE.set(view, Some(true));
                }

                #[inline(always)]
                fn facts(&self, node: &$node) -> (Parent, u32, u64, bool) {
                    let view = &self.0.$of($($star)? node);
                    let (depth, cost) = (DEPTH.get(view).unwrap_or(0), COST.get(view).unwrap_or(0));
                    (PARENT.get(view), depth, cost, IS_PURE.get(view).unwrap_or(false))
                }

                #[inline(always)]
                fn cost(&self, node: &$node) -> u64 {
                    COST.get(&self.0.$of($($star)? node)).unwrap_or(0)
                }

                #[inline(always)]
                fn set_cost(&mut self, node: &$node, cost: u64) {
                    COST.set(&self.0.$of($($star)? node), Some(cost));
                }
            }
        };
    };
}
pub(crate) use key_pass;

/// A node, as a hand-written map knows it.
pub trait Identified {
    type Id: Eq + Hash;

    fn id(&self) -> Self::Id;
}

macro_rules! map_pass {
    ($name:ident, $map:ident) => {
        pub struct $name<N: Identified> {
            parent: $map<N::Id, &'static Expr, FixedState>,
            depth: $map<N::Id, u32, FixedState>,
            cost: $map<N::Id, u64, FixedState>,
            is_pure: $map<N::Id, bool, FixedState>,
        }

        impl<N: Identified> Default for $name<N> {
            fn default() -> Self {
                let (parent, depth, cost, is_pure) = Default::default();
                Self { parent, depth, cost, is_pure }
            }
        }

        impl<N: Identified> Pass<N> for $name<N> {
            #[inline(always)]
            fn record(&mut self, node: &N, parent: &'static Expr) {
                self.parent.insert(node.id(), parent);
                self.depth.insert(node.id(), 3);
                self.cost.insert(node.id(), 1);
                self.is_pure.insert(node.id(), true);
            }

            #[inline(always)]
            fn facts(&self, node: &N) -> (Parent, u32, u64, bool) {
                let id = node.id();
                let parent = self.parent.get(&id).map(|parent| *parent);
                let is_pure = self.is_pure.get(&id).is_some_and(|is_pure| *is_pure);
                (parent, self.depth.get(&id).map_or(0, |depth| *depth), self.cost(node), is_pure)
            }

            #[inline(always)]
            fn cost(&self, node: &N) -> u64 {
                self.cost.get(&node.id()).map_or(0, |cost| *cost)
            }

            #[inline(always)]
            fn set_cost(&mut self, node: &N, cost: u64) {
                self.cost.insert(node.id(), cost);
            }
        }
    };
}

map_pass!(HashMaps, HashMap);
map_pass!(DashMaps, DashMap);
