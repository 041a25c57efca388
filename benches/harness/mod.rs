//! Runs each contender in a process of its own, so that none inherits another's heap.

mod filter;
mod measure;
mod report;
mod timing;

use std::env;
use std::process::{Command, ExitCode, Stdio};

use filter::Filter;
pub use measure::{Bench, Size};
use report::Table;
pub use timing::{timed, timed_together};

/// The contenders that use the library.
const OURS: [&str; 2] = ["macro", "Key"];
/// A real field, which is shown for scale and competes with nobody.
const BASELINE: &str = "field";

/// One contender in one group of rows.
pub struct Case {
    group: &'static str,
    contender: &'static str,
    sizes: &'static [Size],
    run: fn(&Bench),
}

/// A contender's name, and its rows.
pub type Contender = (&'static str, fn(&Bench));

/// The cases of one table.
pub fn group(group: &'static str, sizes: &'static [Size], contenders: &[Contender]) -> Vec<Case> {
    contenders.iter().map(|&(contender, run)| Case { group, contender, sizes, run }).collect()
}

/// The sizes for each of a case's processes. Those that differ only in order share one.
fn batches(case: &Case, filter: &Filter) -> Vec<Vec<Size>> {
    let side = if OURS.contains(&case.contender) { "ours" } else { "peers" };
    let selected = |size: &Size| filter.selects(&[case.group, case.contender, side, size.name]);
    let sizes: Vec<Size> = case.sizes.iter().copied().filter(selected).collect();
    sizes.chunk_by(|a, b| a.hosts == b.hosts).map(<[Size]>::to_vec).collect()
}

/// A group's contenders take turns for some `rounds`, so that a busy spell of the machine hits them all.
pub fn run(groups: &[Vec<Case>], rounds: usize) -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    let (filter, has_flag) = (Filter::new(&args), |flag| args.iter().any(|arg| arg == flag));
    let mut jobs = Vec::new();
    for case in groups.iter().flatten() {
        jobs.extend(batches(case, &filter).into_iter().map(|sizes| (case, sizes)));
    }
    if jobs.is_empty() {
        eprintln!("no case matches every word: `--list` alone shows their names");
        return ExitCode::FAILURE;
    }
    if let Some(number) = args.iter().find_map(|arg| arg.strip_prefix("--job=")) {
        let (case, sizes) = jobs.swap_remove(number.parse().unwrap());
        (case.run)(&Bench::new(sizes, filter));
        return ExitCode::SUCCESS;
    }

    let (mut table, mut status) = (Table::new(has_flag("--every-peer")), ExitCode::SUCCESS);
    let jobs: Vec<_> = jobs.into_iter().zip(0..).collect();
    for group in jobs.chunk_by(|((a, _), _), ((b, _), _)| a.group == b.group) {
        let rounds = if has_flag("--list") { 1 } else { rounds };
        for ((case, sizes), number) in (0..rounds).flat_map(|_| group) {
            let sizes: Vec<&str> = sizes.iter().map(|size| size.name).collect();
            let (name, job) =
                (format!("{} {} {}", case.group, case.contender, sizes.join(",")), format!("--job={number}"));
            if has_flag("--list") {
                println!("{name} ({job})");
                continue;
            }
            let mut child = Command::new(env::current_exe().unwrap());
            let output = child.args(&args).arg(job).stderr(Stdio::inherit()).output().unwrap();
            if !output.status.success() {
                eprintln!("{name} failed: {}", output.status);
                status = ExitCode::FAILURE;
            }
            for (row, size, value) in measure::results(&String::from_utf8_lossy(&output.stdout)) {
                table.add(row, size, case.contender, value);
            }
        }
        let ((first, _), _) = &group[0];
        table.flush(first.group);
    }
    status
}
