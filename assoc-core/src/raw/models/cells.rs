//! Each kind of cell, on an object whose block already exists.

use std::sync::Arc;

use super::{Message, race};
use crate::{Key, Object, category, policy};

#[category(Message, crate = crate)]
trait Cells {
    #[property(assign)]
    fn word(&self) -> u64;
    #[property(assign)]
    fn wide(&self) -> u128;
    #[property(retain)]
    fn shared(&self) -> Option<Arc<u8>>;
    #[property(lazy)]
    fn cached(&self) -> u64 {
        unique()
    }
    #[property(lazy)]
    fn lent(&self) -> &u64 {
        self.write();
        unique()
    }
}

static SOME: Key<u64, policy::Assign> = Key::new();

fn unique() -> u64 {
    static NEXT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}

fn unset() -> Object<Message> {
    let host = set();
    crate::remove_all(&host);
    host
}

fn set() -> Object<Message> {
    let host = Object::<Message>::default();
    host.set_word(1);
    host.set_wide(1);
    SOME.set(&host, Some(1));
    host
}

#[test]
fn updates_lose_no_increment() {
    for (new, start) in [(unset as fn() -> _, 0), (set, 1)] {
        let add = |host: &Object<Message>| host.update_word(|n| n + 1);
        race(new, add, add, move |host, a, b| assert_eq!((a + b, host.word()), (2 * start + 3, start + 2)));
        let add = |host: &Object<Message>| host.update_wide(|n| n + 1);
        race(new, add, add, move |host, _, _| assert_eq!(host.wide(), u128::from(start) + 2));
        let add = |host: &Object<Message>| SOME.update(host, |n| Some(n.unwrap_or(0) + 1));
        race(new, add, add, move |host, _, _| assert_eq!(SOME.get(host), Some(start + 2)));
    }
}

#[test]
fn a_plain_store_is_never_lost_to_a_replace_or_an_update() {
    race(
        set,
        |host| host.set_word(5),
        |host| host.replace_word(7),
        |host, (), old| assert!(matches!((old, host.word()), (1, 5) | (5, 7))),
    );
    race(
        set,
        |host| host.set_word(5),
        |host| host.update_word(|n| n + 1),
        |host, (), new| assert!(matches!((new, host.word()), (2, 5) | (6, 6))),
    );
}

#[test]
fn a_reset_orders_with_every_write() {
    race(
        set,
        |host| host.reset_word(),
        |host| host.update_word(|n| n + 10),
        |host, (), new| assert!(matches!((new, host.word()), (11, 0) | (10, 10))),
    );
    race(
        set,
        |host| host.reset_word(),
        |host| host.replace_word(5),
        |host, (), old| assert!(matches!((old, host.word()), (1, 0) | (0, 5))),
    );
    race(
        set,
        |host| (host.reset_word(), host.update_word(|n| n + 10)).1,
        |host| host.set_word(5),
        |host, new, ()| assert!(matches!((new, host.word()), (10, 10 | 5) | (15, 15))),
    );
}

#[test]
fn taking_a_keys_value_loses_no_write() {
    let check = |host: &Object<Message>, (), old| {
        assert!(matches!((old, SOME.get(host)), (Some(1), Some(5)) | (Some(5), None)))
    };
    race(set, |host| SOME.set(host, Some(5)), |host| SOME.replace(host, None), check);
}

#[test]
fn a_value_that_has_been_read_does_not_become_unset_again() {
    race(
        set,
        |host| (SOME.reset(host), SOME.set(host, Some(5))),
        |host| [SOME.get(host), SOME.get(host)],
        |_, _, reads| assert!(reads[0] != Some(5) || reads[1] == Some(5)),
    );
}

#[test]
fn every_write_publishes_what_came_before_it() {
    type Write = fn(&Object<Message>);
    let writes: [Write; 3] = [
        |host| (host.write(), host.set_word(5)).1,
        |host| _ = (host.write(), host.replace_word(5)),
        |host| _ = (host.write(), host.update_word(|_| 5)),
    ];
    let reads: [fn(&Object<Message>) -> u64; 3] =
        [|host| host.word(), |host| host.replace_word(6), |host| host.update_word(|n| n)];
    for (new, write, read) in [unset, set]
        .into_iter()
        .flat_map(|new| writes.map(|write| reads.map(|read| (new, write, read))))
        .flatten()
    {
        race(new, write, move |host| (read(host) == 5).then(|| host.expect()), |_, (), _| {});
    }
}

#[test]
fn a_latched_value_is_never_read_while_it_is_written() {
    race(
        unset,
        |host| (host.set_shared(Some(Arc::new(1))), host.reset_shared()),
        |host| host.shared().or(host.replace_shared(Some(Arc::new(2)))),
        |_, _, read| assert!(read.is_none_or(|value| *value == 1)),
    );
}

#[test]
fn racing_lazy_reads_agree() {
    let cached = |host: &Object<Message>| host.cached();
    race(unset, cached, cached, |_, a, b| assert_eq!(a, b));
    let lent = |host: &Object<Message>| (*host.lent(), host.expect()).0;
    race(unset, lent, lent, |_, a, b| assert_eq!(a, b));
}
