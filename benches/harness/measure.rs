//! The kinds of row, and how their results reach the parent process.

use std::hint::black_box;
use std::time::Duration;

use super::filter::Filter;
use super::timing::{median, timed, timed_together};

/// A column of the report: how many hosts there are, and in which order they are visited.
#[derive(Clone, Copy)]
pub struct Size {
    pub name: &'static str,
    pub hosts: usize,
    pub is_shuffled: bool,
}

impl Size {
    pub const fn shuffled(name: &'static str, hosts: usize) -> Self {
        Self { name, hosts, is_shuffled: true }
    }

    pub const fn ordered(name: &'static str, hosts: usize) -> Self {
        Self { name, hosts, is_shuffled: false }
    }

    /// Leaked, so that the hosts do not die and cost time on the way out.
    fn arrange<T: Clone>(self, items: &[T], seed: u64) -> &'static [T] {
        let items = items.to_vec().leak();
        if self.is_shuffled {
            fastrand::Rng::with_seed(seed).shuffle(items);
        }
        items
    }
}

/// The same items, in the order of each size that is being run.
pub struct Walks<T: 'static>(Vec<(Size, &'static [T])>);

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

/// The row, size and value of each line that a `Bench` printed.
pub fn results(output: &str) -> impl Iterator<Item = (&str, &str, f64)> {
    output.lines().filter_map(|line| {
        let mut fields = line.split('\t');
        Some((fields.next()?, fields.next()?, fields.next()?.parse().ok()?))
    })
}

pub struct Bench {
    /// How many hosts there are.
    pub hosts: usize,
    sizes: Vec<Size>,
    filter: Filter,
}

impl Bench {
    pub(super) fn new(sizes: Vec<Size>, filter: Filter) -> Self {
        Self { hosts: sizes[0].hosts, sizes, filter }
    }

    fn record(&self, row: &str, size: Size, measure: &mut dyn FnMut() -> f64) {
        if self.filter.selects_row(row) {
            println!("{row}\t{}\t{}", size.name, measure());
        }
    }

    /// The column for a row to which order means nothing.
    fn last_size(&self) -> Size {
        self.sizes[self.sizes.len() - 1]
    }

    /// Reports a single measurement.
    pub fn report(&self, row: &str, value: f64) {
        self.record(row, self.last_size(), &mut || value);
    }

    pub fn walks<T: Clone>(&self, items: &[T]) -> Walks<T> {
        Walks(self.sizes.iter().map(|&size| (size, size.arrange(items, 1))).collect())
    }

    /// Times an operation on one item, after a lap that warms the caches.
    pub fn each<T, R>(&self, row: &str, walks: &Walks<T>, mut operation: impl FnMut(&T) -> R) {
        for &(size, items) in &walks.0 {
            let mut cursor = 0;
            let mut run = |count| timed(|| visit(items, &mut cursor, count, &mut operation));
            self.record(row, size, &mut || median(items.len(), 1, &mut run));
        }
    }

    /// Times a pass over all the items, for each item.
    pub fn pass<T>(&self, row: &str, walks: &Walks<T>, mut pass: impl FnMut(&[T])) {
        for &(size, items) in &walks.0 {
            let mut run = |count| timed(|| (0..count).for_each(|_| pass(items)));
            self.record(row, size, &mut || median(1, 1, &mut run) / items.len() as f64);
        }
    }

    /// Reports the milliseconds for a whole program, where `run` times it once.
    pub fn program(&self, row: &str, mut run: impl FnMut() -> Duration) {
        let mut run = |count| (0..count).map(|_| run()).sum();
        self.record(&format!("{row} (ms)"), self.last_size(), &mut || median(1, 1, &mut run) / 1e6);
    }

    /// Times an operation whose cost is amortised, where `run(count)` times that many. A sample has two
    /// for each host, or the median would miss the sweeps and rehashes.
    pub fn sustained(&self, row: &str, mut run: impl FnMut(usize) -> Duration) {
        self.record(row, self.last_size(), &mut || median(1, 2 * self.hosts, &mut run));
    }

    /// Each thread visits its share of the items, in an order of its own. The time is that of one
    /// operation as a thread sees it.
    pub fn threaded<T: Clone + Sync + 'static, R>(
        &self,
        row: &str,
        shares: &[&[T]],
        operation: impl Fn(&T) -> R + Sync,
    ) {
        /// Enough that the threads overlap for most of a sample.
        const LEAST: usize = 50_000;
        let (size, operation) = (self.last_size(), &operation);
        self.record(&format!("{row}, {} threads", shares.len()), size, &mut || {
            let mut walks: Vec<_> =
                shares.iter().zip(1..).map(|(items, seed)| (size.arrange(items, seed), 0)).collect();
            median(self.hosts / shares.len(), LEAST, &mut |count| {
                let works = walks.iter_mut().map(|(items, cursor)| {
                    move || visit(items, cursor, count, &mut |item| (*operation)(item))
                });
                timed_together(works.collect())
            })
        });
    }
}
