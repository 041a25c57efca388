//! The map, on numbers that no allocator would produce.

use std::collections::{HashMap, HashSet};

use super::super::directory::SLOTS;
use super::super::testing::record;
use super::*;

/// Numbers whose leaves share a shard and a chain, while the directory has at most 1024 buckets.
fn colliding() -> impl Iterator<Item = usize> {
    let is_first_bucket =
        |page: &usize| page.wrapping_mul(crate::associations::SPREAD) >> (usize::BITS - 11) == 0;
    (1..).filter(is_first_bucket).map(|page| page * SLOTS)
}

fn release(map: &Map<2>, record: Record) {
    // SAFETY: the record is filed, and the test does not look for it meanwhile.
    unsafe {
        map.unlink(std::iter::once(record));
        record.destroy(&Heap, &mut Fault::default());
    }
}

#[test]
fn the_dashmap_answers_where_the_index_gives_up() {
    let map = Map::<2>::new();
    let numbers: Vec<usize> = colliding().take(21).collect();
    let records: Vec<Record> = numbers[..20].iter().map(|&number| record(number)).collect();
    records.iter().for_each(|&record| assert!(map.insert(record).is_ok()));

    let mut deferred = 0;
    for (position, &number) in numbers.iter().enumerate() {
        assert!(map.find(number) == records.get(position).copied());
        assert!(map.find(number + 1).is_none());
        map.index.find(number, (), |_, ()| {
            deferred += 1;
            None
        });
    }
    assert_eq!(deferred, 13, "all but the first eight leaves of the chain");
    records.into_iter().for_each(|record| release(&map, record));
    assert_eq!(map.len(), 0);
}

#[test]
fn agrees_with_a_hash_map_while_leaves_are_recycled() {
    let (map, mut model) = (Map::<2>::new(), HashMap::new());
    let numbers: Vec<usize> = colliding().take(30).chain((1..300).map(|n| n * SLOTS / 3)).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..30_000 {
        let number = numbers[rng.usize(..numbers.len())];
        assert!(map.find(number) == model.get(&number).copied());
        match model.get(&number).copied() {
            Some(first) if rng.u8(..8) == 0 => assert!(map.insert(record(number)) == Err(first)),
            Some(_) => release(&map, model.remove(&number).unwrap()),
            None if model.len() < 40 => {
                assert!(map.insert(*model.entry(number).or_insert(record(number))).is_ok())
            }
            None => {}
        }
    }
    assert_eq!(map.len(), model.len());
    model.into_values().for_each(|record| release(&map, record));
}

#[test]
fn shrinking_frees_the_buckets_only_once_most_are_unused() {
    let map = Map::<2>::new();
    let buckets = || map.authority().shards().iter().map(|shard| shard.read().buckets()).sum::<usize>();
    let mut records: Vec<Record> = (0..4000).map(|number| record(number * SLOTS)).collect();
    records.iter().for_each(|&record| assert!(map.insert(record).is_ok()));
    let full = buckets();
    for (left, most) in [(2000, full), (100, 128), (0, 2)] {
        records.drain(left..).for_each(|record| release(&map, record));
        map.shrink();
        assert!((most / 2 + 1..=most).contains(&buckets()), "{left} records in {}", buckets());
    }
}

#[test]
fn a_run_of_numbers_is_spread_over_the_shards_and_found_at_once() {
    let map = Map::<2>::new();
    let records: Vec<Record> = (0..100 * SLOTS).map(record).collect();
    records.iter().for_each(|&record| assert!(map.insert(record).is_ok()));
    assert!(map.authority().shards().iter().all(|shard| shard.read().len() > 45 * SLOTS));
    let hashes: HashSet<u64> = records.iter().map(|record| hash(record.number())).collect();
    assert_eq!(hashes.len(), records.len());
    for record in records {
        assert!(map.index.find(record.number(), (), |_, ()| None) == Some(record));
        release(&map, record);
    }
}
