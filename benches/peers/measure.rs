//! Times one operation with criterion, and passes the result to the parent process.

use std::hint::black_box;
use std::path::PathBuf;
use std::sync::Barrier;
use std::time::{Duration, Instant};
use std::{fs, thread};

use criterion::{Criterion, SamplingMode};

const MARK: &str = "result\t";

pub fn results(output: &str) -> impl Iterator<Item = (&str, f64)> {
    let parse = |line| str::strip_prefix(line, MARK)?.split_once('\t');
    output.lines().filter_map(parse).map(|(row, value)| (row, value.parse().unwrap()))
}

pub fn shuffled<T>(items: impl IntoIterator<Item = T>, seed: u64) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut items);
    items
}

/// Applies `operation` to the next `count` items, going round and round.
#[inline(never)]
fn visit<T, R>(items: &[T], cursor: &mut usize, mut count: usize, operation: &mut impl FnMut(&T) -> R) {
    while count > 0 {
        let run = &items[*cursor..items.len().min(*cursor + count)];
        for item in run {
            // By reference: moving the result would be timed too.
            black_box(&(*operation)(item));
        }
        count -= run.len();
        *cursor = (*cursor + run.len()) % items.len();
    }
}

pub struct Bench {
    /// How many hosts there are.
    pub size: usize,
    directory: PathBuf,
}

impl Bench {
    pub fn new(size: usize) -> Self {
        let directory =
            PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("peers-{}", std::process::id()));
        Self { size, directory }
    }

    pub fn report(&self, row: &str, value: f64) {
        println!("\n{MARK}{row}\t{value}");
    }

    /// Reports the median time of one iteration, divided by `operations`.
    pub fn custom(&mut self, row: &str, operations: usize, mut run: impl FnMut(usize) -> Duration) {
        let mut criterion = Criterion::default()
            .output_directory(&self.directory)
            .warm_up_time(Duration::from_millis(50))
            .measurement_time(Duration::from_millis(200))
            .sample_size(10)
            .nresamples(1001);
        let mut group = criterion.benchmark_group("group");
        group
            .sampling_mode(SamplingMode::Flat)
            .bench_function("row", |bencher| bencher.iter_custom(|count| run(count as usize)));
        group.finish();
        let estimates = fs::read(self.directory.join("group/row/new/estimates.json")).unwrap();
        let estimates: serde_json::Value = serde_json::from_slice(&estimates).unwrap();
        fs::remove_dir_all(&self.directory).unwrap();
        self.report(row, estimates["median"]["point_estimate"].as_f64().unwrap() / operations as f64);
    }

    pub fn each<T, R>(&mut self, row: &str, items: &[T], mut operation: impl FnMut(&T) -> R) {
        let mut cursor = 0;
        self.custom(row, 1, |count| timed(|| visit(items, &mut cursor, count, &mut operation)));
    }

    /// Every thread visits all the items, in an order of its own. The time is that of one
    /// operation as a thread sees it.
    pub fn threaded<T: Clone + Send, R>(
        &mut self,
        row: &str,
        threads: u64,
        items: &[T],
        operation: impl Fn(&T) -> R + Sync,
    ) {
        let mut walks: Vec<_> = (0..threads).map(|seed| (shuffled(items.iter().cloned(), seed), 0)).collect();
        let (start, operation) = (&Barrier::new(walks.len()), &operation);
        // Long runs, so that starting threads does not count.
        const RUN: usize = 100_000;
        self.custom(&format!("{row}, {threads} threads"), RUN, |count| {
            timed(|| {
                thread::scope(|scope| {
                    for (items, cursor) in &mut walks {
                        scope.spawn(move || {
                            start.wait();
                            visit(items, cursor, count * RUN, &mut |item| (*operation)(item));
                        });
                    }
                });
            })
        });
    }
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
