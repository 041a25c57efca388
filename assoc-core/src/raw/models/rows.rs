//! One key's rows, as hosts come and go beside a reader.

use std::sync::atomic::Ordering::Relaxed;

use super::race;
use crate::Key;
use crate::policy::Assign;
use crate::raw::cell::Cell;
use crate::raw::chunk::RowRef;
use crate::raw::hints::{Hints, Passes};
use crate::raw::key::CategoryKey;
use crate::raw::plan::Plan;
use crate::raw::rows::{Prepared, Rows};
use crate::raw::schema::{Placed, Tag};
use crate::sync::{AtomicUsize, BriefMutex};

type Column = Tag<Key<u64, Assign>, false>;

const SCOPED: Plan = Plan::scoped(false, 1);

static KEY: CategoryKey<()> = CategoryKey::new("");

fn prepared(rows: &Rows) -> Prepared<'_> {
    // SAFETY: the models keep their rows in a box.
    unsafe { rows.prepare(KEY.key().0, Column::SCHEMA, SCOPED) }
}

/// Rows that have the hosts `1..=count`, and the last one's row.
fn with_hosts(count: usize) -> (Box<Rows>, RowRef) {
    let rows = Box::new(Rows::new());
    let last = (1..=count).map(|id| prepared(&rows).insert(id).0).last().unwrap();
    (rows, last)
}

/// The address of the host's cell, which loom checks to have been published.
fn cell_of(rows: &Rows, id: usize) -> Option<usize> {
    let row = rows.find(id, Column::SCHEMA.row_size, SCOPED, |_| None)?;
    // SAFETY: the models never retire a host that they look up.
    let latch = unsafe { Cell::<u64>::new(row.cell_at::<u64>(Column::PLACE)) }.latch();
    assert!(latch.peek().is_vacant());
    Some(latch.id())
}

#[test]
fn a_new_row_is_found_whole_or_not_at_all() {
    // The next host goes in the same chunk, in a new one, and in a new index.
    for count in [1, 16, 64] {
        race(
            move || with_hosts(count),
            |(rows, _)| _ = prepared(rows).insert(100),
            |(rows, _)| (cell_of(rows, 100), cell_of(rows, 1)),
            |(rows, _), (), (new, old)| {
                assert!(new.is_none_or(|new| Some(new) == cell_of(rows, 100)));
                assert!(old.is_some() && old == cell_of(rows, 1));
            },
        );
    }
}

#[test]
fn two_writers_give_one_host_one_row() {
    let insert = |(rows, _): &(Box<Rows>, RowRef)| prepared(rows).insert(100).1;
    race(|| with_hosts(1), insert, insert, |_, first, second| assert_ne!(first, second));
}

#[test]
fn a_row_that_is_reused_is_not_taken_for_another_hosts() {
    race(
        || with_hosts(2),
        |(rows, last)| {
            // SAFETY: nobody looks that host up.
            unsafe { last.retire(true, &mut Default::default()) };
            prepared(rows).insert(100);
        },
        |(rows, _)| (cell_of(rows, 1).is_some(), cell_of(rows, 101)),
        |_, (), found| assert_eq!(found, (true, None)),
    );
}

/// Hints for hosts that all have one home and one tag, and the rows' ids.
struct Crowd(Hints, BriefMutex<Passes>, [AtomicUsize; 4]);

impl Crowd {
    fn of(count: usize) -> Self {
        let crowd = Self(Hints::new(4, 2), BriefMutex::new(Passes::default()), [0; 4].map(AtomicUsize::new));
        (0..count).for_each(|row| crowd.add(row));
        crowd
    }

    fn add(&self, row: usize) {
        self.2[row].store(row + 1, Relaxed);
        self.0.insert(&mut self.1.lock(), 0, Some(row));
    }

    fn remove(&self, row: usize) {
        self.2[row].store(0, Relaxed);
        self.0.remove(&mut self.1.lock(), 0, row);
    }

    fn denies(&self, row: usize) -> bool {
        let check = |guess: usize| (self.2[guess].load(Relaxed) == row + 1).then_some(());
        self.0.guess(0, check).or_else(|| self.0.search_further(0, check).or_else(|| Some(()))).is_none()
    }
}

#[test]
fn hints_never_deny_a_live_host_and_forget_the_dead() {
    // The host is beside its home, and then has no hint at all.
    for last in [1, 2] {
        race(
            move || Crowd::of(last + 1),
            |crowd| (crowd.remove(0), crowd.add(3), crowd.remove(3)),
            move |crowd| crowd.denies(last),
            move |crowd, _, was_denied| {
                assert!(!was_denied);
                (1..=last).for_each(|row| crowd.remove(row));
                assert!(crowd.denies(last));
            },
        );
    }
}
