//! What rustdoc shows of a user's category.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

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

macro_rules! nothing { () => {} }

/// A category with a macro call.
#[assoc_core::category(host = std::sync::Arc<Duck>)]
pub trait Called {
    #[property]
    fn calls(&self) -> u8;
    nothing!();
}

/// A category on its way out.
#[assoc_core::category(Duck)]
#[deprecated]
pub trait Old {
    #[property]
    fn age(&self) -> u8;
}
"#;

/// The library as the examples link it. A project of its own would build every dependency again.
fn built_library() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["build", "--example", "duck", "--message-format=json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let is_library = |text: &&str| text.contains("libassoc_core-") && text.ends_with(".rlib");
    String::from_utf8(output.stdout).unwrap().split('"').find(is_library).unwrap().into()
}

#[test]
fn a_page_shows_policies_and_defaults_and_no_internal_name() {
    let (library, project) = (built_library(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("rustdoc"));
    fs::create_dir_all(&project).unwrap();
    fs::write(project.join("pond.rs"), LIBRARY).unwrap();
    let status = Command::new(env::var_os("RUSTDOC").unwrap_or("rustdoc".into()))
        .args(["--edition=2024", "--deny=warnings"])
        .arg(format!("--extern=assoc_core={}", library.display()))
        .arg(format!("-Ldependency={}", library.parent().unwrap().display()))
        .arg("--out-dir")
        .args([&project, &project.join("pond.rs")])
        .status();
    assert!(status.unwrap().success());

    let read = |page| fs::read_to_string(project.join(format!("pond/{page}.html"))).unwrap();
    let pages =
        ["index", "struct.Duck", "trait.Pond", "trait.Pass", "trait.Called", "trait.Old"].map(read).concat();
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
        "update_calls",
        "impl-Old-for-ThisHost",
    ] {
        assert!(pages.contains(shown), "`{shown}` is missing");
    }
    for hidden in [
        "__Assoc",
        "__assoc",
        "IfSized",
        "__Called",
        "__Pond",
        "__lent",
        "__view",
        "__scope",
        "__change",
        "__value",
        "set_friend",
    ] {
        assert!(!pages.contains(hidden), "`{hidden}` is shown");
    }
}
