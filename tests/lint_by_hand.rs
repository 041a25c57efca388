//! The `lint` example must agree with the same passes written by hand.

use std::fs;

use syn::Expr;
use syn::visit::Visit;

#[path = "support/lint_by_hand.rs"]
mod by_hand;
#[expect(dead_code, reason = "its `main` is tested by running it")]
#[path = "../examples/lint.rs"]
mod lint;

use lint::Functions;

/// The complexity of each function.
fn agreed(source: &str) -> Vec<usize> {
    let file = syn::parse_file(source).unwrap();
    let mut functions = Functions::default();
    functions.visit_file(&file);
    let both = |(name, roots): &(_, Vec<&Expr>)| {
        assert_eq!(lint::complexity(roots), by_hand::complexity(roots), "{name}");
        by_hand::complexity(roots)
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
    assert_ne!(
        files.flat_map(|path| agreed(&fs::read_to_string(path).unwrap())).count(),
        0,
        "no function was compared"
    );
}
