//! Programs that must not compile, with the messages that they get.
//!
//! The wording around ours is the compiler's, so the snapshots are those of one release.
//! `TRYBUILD=overwrite cargo test --test ui` renews them.

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the snapshots are Rust 1.95's")]
fn mistakes_get_clear_errors() {
    let cases = trybuild::TestCases::new();
    cases.pass("tests/ui/passes.rs");
    cases.compile_fail("tests/ui/*/*.rs");
}
