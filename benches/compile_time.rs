//! How long `cargo check` takes on a crate whose one category has many properties.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

const PROPERTIES: [&str; 4] = [
    "#[property(assign)] fn NAME(&self) -> u32;",
    "#[property(copy)] fn NAME(&self) -> Option<String>;",
    "#[property(retain)] fn NAME(&self) -> Option<std::sync::Arc<str>>;",
    "#[property(lazy)] fn NAME(&self) -> &str { self.to_uppercase() }",
];

fn source(properties: usize) -> String {
    let mut source = "#[assoc_core::category(String)]\npub trait Many {\n".to_owned();
    for (number, property) in PROPERTIES.iter().cycle().take(properties).enumerate() {
        writeln!(source, "    {}", property.replace("NAME", &format!("p{number}"))).unwrap();
    }
    source + "}\n"
}

fn main() {
    let (root, project) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile-time"));
    fs::create_dir_all(project.join("src")).unwrap();
    let manifest = format!(
        "[package]\nname = \"many\"\nedition = \"2024\"\n[workspace]\n[dependencies]\nassoc-core = {{ path = {:?} }}\n",
        root.join("assoc-core")
    );
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), project.join("Cargo.lock")).unwrap();

    let check = |properties| {
        fs::write(project.join("src/lib.rs"), source(properties)).unwrap();
        let start = Instant::now();
        let mut cargo = Command::new(env!("CARGO"));
        assert!(
            cargo
                .args(["check", "--quiet"])
                .env("CARGO_INCREMENTAL", "0")
                .current_dir(&project)
                .status()
                .unwrap()
                .success()
        );
        start.elapsed()
    };
    let best = |properties| (0..5).map(|_| check(properties)).min().unwrap();

    let empty = best(0);
    println!("\n| properties | added to `cargo check` (ms) | for each property (ms) |\n|--:|--:|--:|");
    for properties in [10, 100, 1000] {
        let added = best(properties).saturating_sub(empty).as_secs_f64() * 1e3;
        println!("| {properties} | {added:.0} | {:.1} |", added / properties as f64);
    }
}
