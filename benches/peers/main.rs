//! The library beside the maps that people write by hand.
//!
//! `cargo bench --bench peers -- WORD..` runs only the groups whose name has one of the words.
//! Each contender runs in a process of its own, so none inherits another's heap.

mod cases;
#[path = "../../tests/support/counting.rs"]
mod counting;
mod hosts;
mod maps;
mod measure;
mod ours;
mod report;
mod scopes;

use std::env;
use std::process::Command;

use measure::Bench;
use report::Report;

/// One contender in one group of rows.
struct Case {
    group: &'static str,
    contender: &'static str,
    sizes: &'static [usize],
    run: fn(&mut Bench),
}

fn main() {
    let args: Vec<String> = env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let cases: Vec<Case> = cases::all().into_iter().chain(scopes::all()).collect();
    if let [flag, number, size] = &args[..]
        && flag == "--case"
    {
        return (cases[number.parse::<usize>().unwrap()].run)(&mut Bench::new(size.parse().unwrap()));
    }

    let mut report = Report::default();
    for (number, case) in cases.iter().enumerate() {
        let name = format!("{} / {}", case.group, case.contender);
        if !args.is_empty() && !args.iter().any(|word| name.contains(word)) {
            continue;
        }
        for &size in case.sizes {
            eprintln!("{name}, {size} hosts (--case {number} {size})");
            let mut child = Command::new(env::current_exe().unwrap());
            let output = child.args(["--case", &number.to_string(), &size.to_string()]).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            for (row, value) in measure::results(&String::from_utf8_lossy(&output.stdout)) {
                report.add(case.group, row, size, case.contender, value);
            }
        }
    }
    print!("{report}");
}
