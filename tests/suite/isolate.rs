//! Runs a test alone in a child process, under a time limit.
//!
//! That is for tests that could hang, abort or overflow, and for those that count what is in the
//! global table or panic in its sweep.

use std::path::Path;
use std::process::{self, Command};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// Far above what any test needs, even under a sanitizer: only a hang reaches it.
const LIMIT: Duration = Duration::from_secs(60);
const STACK: usize = 2 << 20;
const PASSED: i32 = 42;

pub fn isolated(test: impl FnOnce() + Send + 'static) {
    let name = thread::current().name().expect("the harness names a test's thread").to_owned();
    if env::var("ASSOC_ISOLATED_TEST").is_ok_and(|chosen| chosen == name) {
        thread::Builder::new().stack_size(STACK).spawn(test).unwrap().join().unwrap();
        // Not zero, which the harness would also give for running no test at all.
        process::exit(PASSED);
    }
    let log = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!(
        "{}-{}.log",
        name.replace(':', "-"),
        process::id()
    ));
    let output = fs::File::create(&log).unwrap();
    let mut child = Command::new(env::current_exe().unwrap())
        .args([&name, "--exact", "--nocapture", "--include-ignored", "--test-threads=2"])
        .env("ASSOC_ISOLATED_TEST", &name)
        .env("RUST_BACKTRACE", "0")
        .stdout(output.try_clone().unwrap())
        .stderr(output)
        .spawn()
        .unwrap();
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < LIMIT {
        thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    let (status, output) = (child.wait().unwrap(), fs::read_to_string(&log).unwrap());
    fs::remove_file(log).unwrap();
    assert_eq!(status.code(), Some(PASSED), "{status}\n{output}");
}
