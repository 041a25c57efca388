//! Runs each example as a user would, and checks what it prints.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Standard output if the example succeeds, and standard error if not.
fn run(example: &str, args: &[&str]) -> Result<String, String> {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["run", "--quiet", "--example", example, "--"]).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[track_caller]
fn assert_prints(example: &str, args: &[&str], lines: &[&str]) {
    assert_eq!(run(example, args).unwrap().lines().collect::<Vec<_>>(), lines);
}

#[track_caller]
fn assert_fails(example: &str, path: &str, cause: &str) {
    let message = run(example, &[path]).unwrap_err();
    assert!(message.contains(&format!("{path}: ")) && message.contains(cause), "{message}");
}

fn file(name: &str, contents: impl AsRef<[u8]>) -> String {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&path, contents).unwrap();
    path.to_str().unwrap().to_owned()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn duck() {
    assert_prints("duck", &[], &["duck color:red color"]);
}

#[test]
fn schema_index() {
    let reads = ["c0: Some(0)", "c500: Some(500)", "c999: Some(999)", "other: None"];
    assert_prints(
        "schema_index",
        &[],
        &[&reads[..], &["index built 1 time(s)", "schema dropped", "index released"]].concat(),
    );
}

#[test]
fn delegate() {
    assert_prints(
        "delegate",
        &[],
        &["price: 10 -> 12", "price: 12 -> 24", "view closed", "width 8, has a delegate: false"],
    );
}

#[test]
fn tasks() {
    assert_prints(
        "tasks",
        &[],
        &["pool of 2: 200 uses", "pool of 16: 100 uses", "2800 bytes of labels read"],
    );
}

#[test]
fn raw_keys() {
    let lines = [
        "assign: Some(12)",
        r#"retain: Some("EUR") Some("mono")"#,
        r#"copy: Some("Price") Some(["net"])"#,
        r#"weak: Some("orders")"#,
        "weak, once its target is gone: None",
        r#"attached: ["FONT", "NOTES", "TITLE", "UNIT", "WIDTH"]"#,
        "attached: []",
    ];
    assert_prints("raw_keys", &[], &lines);
}

#[test]
fn article() {
    let lines = [
        "<div> scores 90, and 90 on a second run",
        "Ducks keep their feathers dry with oil, which they spread with their bills.",
        "They can sleep with one eye open.",
    ];
    assert_prints("article", &[], &lines);

    let page = "\u{feff}<main>\r\n<p>Caf\u{e9}<br>open<script>ignored()</script></main>";
    let deep = page.replace("<main>", &format!("{}<main>", "<span>".repeat(20_000)));
    for path in [file("bom.html", page), file("utf16.html", utf16(page)), file("deep.html", deep)] {
        assert_prints("article", &[&path], &["<main> scores 8, and 8 on a second run", "Caf\u{e9} open"]);
    }
    assert_fails("article", &file("latin1.html", b"<p>Caf\xe9"), "not UTF-8");
    assert_fails("article", &file("empty.html", ""), "no paragraphs");
    assert_fails("article", "no-such-page.html", "os error");
}

#[test]
fn lint() {
    assert!(run("lint", &[]).unwrap().contains(" functions; the most complex:\n"));
    let source = file("two.rs", "\u{feff}fn flat() {}\r\nfn nested() { loop { if x {} } }\r\n");
    assert_prints(
        "lint",
        &[&source],
        &["2 functions; the most complex:", "   3  nested (line 2)", "   0  flat (line 1)"],
    );
    assert_fails("lint", &file("broken.rs", "fn a() {}\nfn 1() {}"), "line 2: not Rust");
    assert_fails("lint", &file("binary.rs", [0xff, 0xfe]), "UTF-8");
    assert_fails("lint", "no-such-file.rs", "os error");
}

#[test]
fn references() {
    let lines = [
        "5 reference(s)",
        "/svg/defs/use#eye -> /svg/defs/circle#dot",
        "/svg/defs/use#hen: a cycle through /svg/defs/use#hen",
        "/svg/defs/use#egg: a cycle through /svg/defs/use#hen",
        "/svg/g#duck/use -> /svg/defs/circle#dot",
        "/svg/g#duck/use: no element has the id `bill`",
    ];
    assert_prints("references", &[], &lines);

    let saved = "\u{feff}<?xml version='1.0'?>\r\n<!DOCTYPE a>\r\n<a xmlns:xlink='http://www.w3.org/1999/xlink'>\r\n\
                 <b xml:id='caf\u{e9}'/><c xlink:href='#caf\u{e9}'/><d href='other.xml#x'/></a>\r\n";
    for path in [file("bom.xml", saved), file("utf16.xml", utf16(saved))] {
        assert_prints("references", &[&path], &["1 reference(s)", "/a/c -> /a/b#caf\u{e9}"]);
    }
    let nested = |depth| format!("{}<b id='b' href='#b'/>{}", "<a>".repeat(depth), "</a>".repeat(depth));
    assert!(run("references", &[&file("deep.xml", nested(255))]).unwrap().contains("a cycle through /a/a/"));
    assert_fails("references", &file("deeper.xml", nested(20_000)), "more than 256 deep");
    assert_fails("references", &file("twice.xml", "<a id='x'>\n<b id='x'/></a>"), "line 2: a second element");
    assert_fails("references", &file("latin1.xml", b"<a>Caf\xe9</a>"), "not UTF-8");
    assert_fails("references", &file("empty.xml", ""), "not XML");
    assert_fails("references", "no-such-document.xml", "os error");
}
