//! The index against its one writer: inserts, the sweep's removals, recycling and growth.
//!
//! A reader that the index cannot answer gets `UNSURE`, where the real one would ask the `DashMap`.

use super::super::testing::record;
use super::*;
use crate::models::race;

const UNSURE: Result<Option<usize>, ()> = Err(());

struct Shard<C = ()>(Index<C, 1>);

impl Shard {
    fn with<const N: usize>(numbers: [usize; N]) -> Self {
        Self::of_class(numbers)
    }

    /// Leaks the record, so that a reader that wrongly got it fails an assertion rather than crashes.
    fn remove(&self, number: usize) {
        // SAFETY: each model has one writer, and no reader looks for this number.
        unsafe { self.0.remove(number) }
    }
}

impl<C: Class + Default> Shard<C> {
    fn of_class<const N: usize>(numbers: [usize; N]) -> Self {
        let shard = Self(Index::new());
        numbers.into_iter().for_each(|number| shard.insert(number));
        shard
    }

    fn insert(&self, number: usize) {
        // SAFETY: each model has one writer.
        unsafe { self.0.get_or_insert(number, C::default(), || record(number)) };
    }

    /// The number in the record that is found. Reading its cell checks that it was published.
    fn find(&self, number: usize) -> Result<Option<usize>, ()> {
        let mut is_sure = true;
        let found = self.0.find(number, C::default(), |_, _| {
            is_sure = false;
            None
        });
        found.inspect(|record| record.list(&mut Vec::new()));
        if is_sure { Ok(found.map(Record::number)) } else { UNSURE }
    }
}

#[test]
fn a_new_entry_is_published_whole_and_stays_visible() {
    let check = |_: &Shard, (), reads: [Result<Option<usize>, ()>; 2]| {
        assert!(reads.iter().all(|read| matches!(read, Ok(None | Some(1)) | Err(()))));
        assert!(reads[0] != Ok(Some(1)) || reads[1] != Ok(None));
    };
    let new: [fn() -> Shard; 4] = [
        || Shard::with([]),
        || Shard::with([0]),
        || Shard::with([2]),
        || {
            let shard = Shard::with([2]);
            shard.remove(2);
            shard
        },
    ];
    for new in new {
        race(new, |shard| shard.insert(1), |shard| [shard.find(1), shard.find(1)], check);
    }
}

#[test]
fn a_live_entry_survives_the_removal_of_its_neighbours() {
    race(
        || Shard::with([0, 1, 2]),
        |shard| (shard.remove(1), shard.remove(2)),
        |shard| shard.find(0),
        |_, _, read| assert_eq!(read, Ok(Some(0))),
    );
}

#[test]
fn a_live_entry_is_never_missed_while_the_directory_grows() {
    // These two share a chain only until then.
    for number in [0, 8] {
        race(
            || Shard::with([0, 8]),
            |shard| shard.insert(4),
            move |shard| shard.find(number),
            move |shard, (), read| {
                assert!([Ok(Some(number)), UNSURE].contains(&read) && shard.find(4) == Ok(Some(4)))
            },
        );
    }
}

#[test]
fn a_scopes_unchecked_hits_are_right_while_the_directory_grows() {
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Lasting;
    impl Class for Lasting {}

    let new = || Shard::<Lasting>::of_class([0, 8]);
    for (number, outcomes) in [(0, [Ok(Some(0)); 2]), (8, [Ok(Some(8)); 2]), (4, [Ok(Some(4)), Ok(None)])] {
        let check = move |_: &_, (), read| assert!(outcomes.contains(&read) || read == UNSURE);
        race(new, |shard| shard.insert(4), move |shard| shard.find(number), check);
    }
}

#[test]
fn a_live_entry_is_never_missed_while_its_chain_is_recycled() {
    race(
        || Shard::with([0, 4]),
        |shard| (shard.remove(4), shard.insert(2)),
        |shard| shard.find(0),
        |_, _, read| assert!([Ok(Some(0)), UNSURE].contains(&read)),
    );
}

#[test]
fn recycling_publishes_the_leaf_that_it_uncovers() {
    race(
        || Shard::with([2, 4, 6, 8, 12]),
        // 0 and 10 share a chain.
        |shard| (shard.insert(0), shard.insert(10), shard.remove(10), shard.insert(14)),
        |shard| shard.find(1),
        |_, _, read| assert!([Ok(None), UNSURE].contains(&read)),
    );
}

#[test]
fn an_untouched_host_never_gets_the_old_record_of_a_leaf_that_comes_its_way() {
    race(
        || Shard::with([0]),
        |shard| (shard.remove(0), shard.insert(5)),
        |shard| shard.find(4),
        |_, _, read| assert!([Ok(None), UNSURE].contains(&read)),
    );
}

#[test]
fn an_untouched_host_never_gets_a_record_from_a_recycled_leaf() {
    race(
        || Shard::with([0]),
        |shard| {
            shard.remove(0);
            shard.insert(3);
            shard.remove(3);
            shard.insert(0);
        },
        |shard| shard.find(1),
        |_, (), read| assert!([Ok(None), UNSURE].contains(&read)),
    );
}
