//! How many hosts there are, and where they lie.

use std::hint::black_box;
use std::mem;

use crate::harness::Size;

pub const SMALL: Size = Size::shuffled("1k", 1_000);
pub const MEDIUM: Size = Size::shuffled("30k", 30_000);
const LARGE: Size = Size::shuffled("1M-shuffled", 1_000_000);
/// For rows that visit no host twice.
pub const MILLION: Size = Size::ordered("1M", 1_000_000);

pub const EVERY_SIZE: &[Size] = &[SMALL, MEDIUM, Size::ordered("1M-ordered", 1_000_000), LARGE];
pub const SHUFFLED: &[Size] = &[SMALL, MEDIUM, LARGE];
pub const EXTREMES: &[Size] = &[SMALL, LARGE];

pub fn packed<T>(count: usize, new: impl FnMut() -> T) -> Vec<T> {
    std::iter::repeat_with(new).take(count).collect()
}

/// As on a real heap: up to 512 bytes of other data lie between one and the next.
pub fn scattered<T>(count: usize, mut new: impl FnMut() -> T) -> Vec<T> {
    let mut rng = fastrand::Rng::with_seed(3);
    packed(count, || {
        mem::forget(black_box(Vec::<u8>::with_capacity(rng.usize(..=512))));
        new()
    })
}

/// Scattered hosts, and a neighbour for each that is to stay untouched.
pub fn scattered_pairs<T>(count: usize, new: fn() -> T) -> (Vec<T>, Vec<T>) {
    scattered(count, || (new(), new())).into_iter().unzip()
}
