//! The `lint` example's two passes, written with maps keyed by pointer. Both must agree.

use std::collections::HashMap;
use std::{fs, ptr};

use syn::Expr;
use syn::visit::Visit;

#[expect(dead_code, reason = "its `main` is tested by running it")]
#[path = "../examples/lint.rs"]
mod lint;

use lint::{Functions, children, cost, nesting};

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

fn by_hand(roots: &[&Expr]) -> usize {
    let mut pass = Tree::default();
    roots.iter().for_each(|root| pass.link(root, None, 0));
    roots.iter().map(|root| pass.complexity(root)).sum()
}

/// The complexity of each function.
fn agreed(source: &str) -> Vec<usize> {
    let file = syn::parse_file(source).unwrap();
    let mut functions = Functions::default();
    functions.visit_file(&file);
    let both = |(name, roots): &(_, Vec<&Expr>)| {
        assert_eq!(lint::complexity(roots), by_hand(roots), "{name}");
        by_hand(roots)
    };
    functions.0.iter().map(both).collect()
}

#[test]
fn both_count_nesting_but_not_else_if() {
    let source = "fn a() { for x in y { if p {} else if q { loop {} } else {} } fn b() { match x {} } }";
    assert_eq!(agreed(source), [1 + 2 + 1 + 3, 1]);
}

#[test]
fn both_agree_on_real_code() {
    let files = fs::read_dir("assoc-macros/src/expand").unwrap().map(|entry| entry.unwrap().path());
    let total: usize = files.flat_map(|path| agreed(&fs::read_to_string(path).unwrap())).sum();
    assert!(total > 50, "{total}");
}
