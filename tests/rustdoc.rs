//! What rustdoc shows of a user's category.

use std::fs;
use std::path::Path;
use std::process::Command;

const LIBRARY: &str = r#"
/// A bird.
pub struct Duck;

/// Properties of a duck.
#[assoc_core::category(Duck)]
pub trait Pond {
    /// How loud it is.
    #[property(assign)]
    fn volume(&self) -> u8 { 40 + 2 }
    #[property(retain, readonly)]
    fn friend(&self) -> Option<std::sync::Arc<Duck>>;
    /**
        Indented prose.
    */
    #[property]
    fn motto(&self) -> &'static str { "`` [Nowhere] <b> ```" }
}

/// Properties for one pass.
#[assoc_core::category(Duck, scoped, nonatomic)]
pub trait Pass {
    /// Its name.
    #[property(lazy)]
    fn name(&self) -> &str {
        let name = "Ada";
        name.into()
    }
}
"#;

#[test]
fn a_page_shows_policies_and_defaults_and_no_internal_name() {
    let (root, project) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")).join("rustdoc"));
    let manifest = format!(
        "[package]\nname = \"pond\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n[dependencies]\nassoc-core = {{ path = {:?} }}\n",
        root.join("assoc-core")
    );
    fs::create_dir_all(&project).unwrap();
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    fs::write(project.join("lib.rs"), LIBRARY).unwrap();
    fs::copy(root.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["doc", "--quiet", "--offline", "--no-deps", "--target-dir", "target"]);
    assert!(cargo.env("RUSTDOCFLAGS", "-D warnings").current_dir(&project).status().unwrap().success());

    let read = |page| fs::read_to_string(project.join("target/doc/pond").join(page)).unwrap();
    let pages = ["index.html", "struct.Duck.html", "trait.Pond.html", "trait.Pass.html"].map(read).concat();
    for shown in [
        "<p>How loud it is.</p>",
        "(<code>assign</code>)",
        "<code>40 + 2</code>",
        "(<code>retain</code>, <code>readonly</code>)",
        "<code>Default::default()</code>",
        "<p>Indented prose.</p>",
        "A read returns a copy, so changing that does not change the property.",
        "<code>modify_motto</code> changes it there.",
        "[Nowhere] &lt;b&gt;",
        "(<code>lazy</code>, <code>nonatomic</code>)",
    ] {
        assert!(pages.contains(shown), "`{shown}` is missing");
    }
    for hidden in ["__Assoc", "__Pond", "__lent", "__view", "__scope", "__change", "__value", "set_friend"] {
        assert!(!pages.contains(hidden), "`{hidden}` is shown");
    }
}
