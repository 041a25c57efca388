//! A calibrated median of several samples.

use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

const SAMPLE: Duration = Duration::from_millis(6);
const SAMPLES: usize = 9;
/// Sampling stops early after this long: long samples average out their own noise.
const PATIENCE: Duration = Duration::from_millis(500);

pub fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Runs each piece of work on a thread, and times them from the first start to the last finish.
pub fn timed_together(works: Vec<impl FnOnce() + Send>) -> Duration {
    let ready = &Barrier::new(works.len());
    let (starts, ends): (Vec<_>, Vec<_>) = thread::scope(|scope| {
        let spawn = |work| {
            scope.spawn(move || {
                ready.wait();
                let start = Instant::now();
                (start, start + timed(work))
            })
        };
        let threads: Vec<_> = works.into_iter().map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).unzip()
    });
    ends.into_iter().max().unwrap() - starts.into_iter().min().unwrap()
}

/// Nanoseconds for one iteration, where `run(count)` times that many. At least `warm_up` are not
/// counted, and a sample has at least `least`.
pub fn median(warm_up: usize, least: usize, run: &mut dyn FnMut(usize) -> Duration) -> f64 {
    let mut count = warm_up.max(least);
    let mut time = run(count);
    while time < SAMPLE / 4 {
        count *= 2;
        time = run(count);
    }
    let count = least.max((count as f64 * SAMPLE.div_duration_f64(time)) as usize);
    let (mut samples, mut total) = (Vec::new(), Duration::ZERO);
    while samples.len() < SAMPLES && total < PATIENCE {
        let sample = run(count);
        total += sample;
        samples.push(sample);
    }
    samples.sort();
    samples[(samples.len() - 1) / 2].as_nanos() as f64 / count as f64
}
