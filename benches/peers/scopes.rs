//! The rows for scopes, against one map for each property.

use std::hint::black_box;
use std::ops::Deref;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use assoc_core::policy::{Atomic, Nonatomic};
use assoc_core::{LocalScope, Scope};

use crate::counting::bytes_kept_by;
use crate::harness::{Bench, Case, group};
use crate::layout::{EVERY_SIZE, EXTREMES, scattered};
use crate::maps::{Dash, Local};
use crate::passes::{DashMaps, Expr, HashMaps, Identified, Keyed, Pass, category_pass, key_pass};

category_pass!(LocalScope<'static>, &'static Expr, nonatomic, (Expr, scoped)<'a>, of(*));
category_pass!(Scope<'static>, &'static Expr, atomic, (Expr, scoped)<'a>, of(*));
category_pass!(LocalScope<'static>, Rc<Expr>, nonatomic, (Expr, scoped), of_shared());
category_pass!(Scope<'static>, Arc<Expr>, atomic, (Expr, scoped), of_shared());
key_pass!(LocalScope<'static>, &'static Expr, Nonatomic, of(*));
key_pass!(Scope<'static>, &'static Expr, Atomic, of(*));
key_pass!(LocalScope<'static>, Rc<Expr>, Nonatomic, of_shared());
key_pass!(Scope<'static>, Arc<Expr>, Atomic, of_shared());

macro_rules! by_address {
    ($($node:ty),*) => {$(
        impl Identified for $node {
            type Id = *const Expr;

            #[inline(always)]
            fn id(&self) -> *const Expr {
                ptr::from_ref(Deref::deref(self))
            }
        }
    )*};
}

by_address!(&'static Expr, Rc<Expr>, Arc<Expr>);

pub fn groups() -> Vec<Vec<Case>> {
    macro_rules! compare {
        ($new:expr, $scope:ty, $peer:ident: $maps:ident) => {
            &[
                ("macro", |bench| rows::<_, $scope>(bench, &scattered(bench.hosts, $new))),
                ("Key", |bench| rows::<_, Keyed<$scope>>(bench, &scattered(bench.hosts, $new))),
                ($peer::NAME, |bench| rows::<_, $maps<_>>(bench, &scattered(bench.hosts, $new))),
            ]
        };
    }
    vec![
        group("localscope-of", EVERY_SIZE, compare!(leaked, LocalScope, Local: HashMaps)),
        group("localscope-shared", EXTREMES, compare!(Rc::<Expr>::default, LocalScope, Local: HashMaps)),
        group("scope-of", EXTREMES, compare!(leaked, Scope, Dash: DashMaps)),
        group("scope-shared", EXTREMES, compare!(Arc::<Expr>::default, Scope, Dash: DashMaps)),
    ]
}

fn leaked() -> &'static Expr {
    Box::leak(Box::default())
}

pub fn rows<N: Clone + 'static, P: Pass<N>>(bench: &Bench, nodes: &[N]) {
    let (walks, parent) = (bench.walks(nodes), leaked());
    let build = |nodes: &[N]| {
        let mut pass = P::default();
        nodes.iter().for_each(|node| pass.record(node, parent));
        pass
    };
    bench.pass("whole pass: write four, read four, drop", &walks, |nodes| {
        let pass = build(nodes);
        nodes.iter().for_each(|node| _ = black_box(pass.facts(node)));
    });

    let mut pass = P::default();
    let bytes = bytes_kept_by(|| pass = build(nodes));
    assert!(nodes.iter().all(|node| matches!(pass.facts(node), (Some(_), 3, 1, true))));
    bench.each("read all four", &walks, |node| pass.facts(node));
    bench.each("`assign` read", &walks, |node| pass.cost(node));
    bench.each("`assign` write", &walks, |node| pass.set_cost(node, 2));
    bench.report("bytes per host", bytes as f64 / nodes.len() as f64);
}
