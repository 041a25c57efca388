//! Programs that must not compile, with the messages that they get.
//!
//! The wording around ours is the compiler's, so the snapshots are those of one release.
//! `TRYBUILD=overwrite cargo test --test ui` renews them.

use std::fs;
use std::path::{Path, PathBuf};

use trybuild::TestCases;

/// These fail a `const` assertion, which takes a build. The rest are only checked, all in one run of cargo.
const BUILT: [&str; 1] = ["tests/ui/soundness/zero-sized-host.rs"];

fn entries(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "the snapshots are Rust 1.95's")]
fn mistakes_get_clear_errors() {
    let (built, checked) = (TestCases::new(), TestCases::new());
    built.pass("tests/ui/passes.rs");
    let files = entries("tests/ui").filter(|path| path.is_dir()).flat_map(entries);
    for program in files.filter(|path| path.extension() == Some("rs".as_ref())) {
        let is_built = BUILT.iter().any(|built| program == Path::new(built));
        if is_built { &built } else { &checked }.compile_fail(program);
    }
}
