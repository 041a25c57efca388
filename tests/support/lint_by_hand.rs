//! The `lint` example's two passes, written with maps keyed by pointer. The tree outlives them, so
//! they need no pins.

use std::ptr;

use foldhash::HashMap;
use syn::Expr;

use crate::lint::{children, cost, nesting};

#[derive(Default)]
struct Tree<'a> {
    parent: HashMap<*const Expr, Option<&'a Expr>>,
    depth: HashMap<*const Expr, usize>,
    complexity: HashMap<*const Expr, usize>,
}

impl<'a> Tree<'a> {
    fn link(&mut self, expr: &'a Expr, parent: Option<&'a Expr>, depth: usize) {
        self.parent.insert(expr, parent);
        self.depth.insert(expr, depth);
        for child in children(expr) {
            self.link(child, Some(expr), depth + nesting(expr, child));
        }
    }

    fn complexity(&mut self, expr: &'a Expr) -> usize {
        let key = ptr::from_ref(expr);
        if let Some(&known) = self.complexity.get(&key) {
            return known;
        }
        let below: usize = children(expr).into_iter().map(|child| self.complexity(child)).sum();
        let total = cost(expr, self.parent[&key], self.depth[&key]) + below;
        self.complexity.insert(key, total);
        total
    }
}

pub fn complexity(roots: &[&Expr]) -> usize {
    let mut pass = Tree::default();
    roots.iter().for_each(|root| pass.link(root, None, 0));
    roots.iter().map(|root| pass.complexity(root)).sum()
}
