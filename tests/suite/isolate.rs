//! Runs a test alone in a child process, under a time limit.
//!
//! That is for tests that could hang, abort or overflow, and for those that count what is in the
//! global table or panic in its sweep.

use std::path::Path;
use std::process::{self, Command};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// Far above what any test needs, even under a sanitizer: only a hang reaches it.
const LIMIT: Duration = Duration::from_secs(600);
const STACK: usize = 2 << 20;
pub const PASSED: i32 = 42;

pub fn isolated(test: fn()) {
    output_of(test);
}

/// Runs the test twice over: with the library's thread, and without.
#[macro_export]
macro_rules! in_both_modes {
    ($(fn $name:ident() $body:block)*) => {$(
        mod $name {
            use super::*;

            fn run() $body

            #[test]
            fn with_the_thread() {
                $crate::isolate::isolated(run);
            }

            #[test]
            fn inline() {
                $crate::isolate::isolated(|| (assoc_core::sweep_inline(), run()).1);
            }
        }
    )*};
}

/// Waits for another thread's work. Only the limit on the whole test ends a wait that is in vain.
pub fn eventually(is_true: impl Fn() -> bool) {
    while !is_true() {
        thread::sleep(Duration::from_millis(1));
    }
}

/// What the child printed, up to and during its exit.
pub fn output_of(test: fn()) -> String {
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
    // An emulator, if the tests were built for another processor.
    let runner = env::var_os("ASSOC_TEST_RUNNER");
    let mut program = runner.into_iter().chain([env::current_exe().unwrap().into()]);
    let mut child = Command::new(program.next().unwrap())
        .args(program)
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
    output
}
