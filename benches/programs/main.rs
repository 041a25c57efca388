//! Whole programs, each beside a correct hand-written table: one that pins the hosts that can die, and
//! cleans up after them. Only the part that differs is timed, and the results must agree.
//!
//! It takes the same words and flags as the `peers` benchmark.

#[expect(dead_code, reason = "only its scoring is timed")]
#[path = "../../examples/article.rs"]
mod article;
mod connections;
#[expect(dead_code, unused_imports, reason = "some kinds of row are for the other benchmark")]
#[path = "../harness/mod.rs"]
mod harness;
#[expect(dead_code, reason = "only its passes are timed")]
#[path = "../../examples/lint.rs"]
mod lint;
#[path = "../../tests/support/lint_by_hand.rs"]
mod lint_by_hand;
mod linting;
mod scoring;

use std::process::ExitCode;

const BY_HAND: &str = "by-hand";
const ROUNDS: usize = 15;

fn main() -> ExitCode {
    harness::run(&[scoring::cases(), linting::cases(), connections::cases()], ROUNDS)
}
