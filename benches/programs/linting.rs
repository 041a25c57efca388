//! The `lint` example's passes over a large Rust file.

use std::hint::black_box;

use syn::Expr;
use syn::visit::Visit;

use crate::harness::{Bench, Case, Size, group, timed};
use crate::{BY_HAND, lint, lint_by_hand};

const LINES: &[Size] = &[Size::ordered("50k-lines", 50_000)];
/// Real code, which is repeated to make the file.
const SOURCES: [&str; 2] =
    [include_str!("../../examples/lint.rs"), include_str!("../../examples/article.rs")];

type Pass = fn(&[&Expr]) -> usize;

pub fn cases() -> Vec<Case> {
    group(
        "lint",
        LINES,
        &[
            ("macro", |bench| rows(bench, lint::complexity, lint_by_hand::complexity)),
            (BY_HAND, |bench| rows(bench, lint_by_hand::complexity, lint::complexity)),
        ],
    )
}

fn rows(bench: &Bench, pass: Pass, rival: Pass) {
    let modules = SOURCES.map(|source| format!("mod copy {{\n{source}}}\n")).concat();
    let file = syn::parse_file(&modules.repeat(bench.hosts.div_ceil(modules.lines().count()))).unwrap();
    let mut functions = lint::Functions::default();
    functions.visit_file(&file);

    let run = |pass: Pass| functions.0.iter().map(|(_, roots)| pass(roots)).collect::<Vec<_>>();
    bench.program("the complexity of every function", || timed(|| drop(black_box(run(pass)))));
    assert_eq!(run(pass), run(rival));
}
