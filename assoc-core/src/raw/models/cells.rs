//! Each kind of cell, on an object whose block already exists.

use std::sync::Arc;

use std::sync::atomic::Ordering::Relaxed;

use loom::sync::atomic::AtomicU64;

use super::{Message, race};
use crate::{Key, Object, category, policy};

#[category(Message, crate = crate)]
trait Cells {
    #[property(assign)]
    fn word(&self) -> u64;
    #[property(assign)]
    fn wide(&self) -> u128;
    #[property]
    fn primitive(&self) -> u64;
    #[property]
    fn pair(&self) -> (u64, u64);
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
    NEXT.fetch_add(1, Relaxed)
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

#[test]
fn first_writes_meet_in_one_row() {
    let (new, add) = (Object::<Message>::default, |host: &Object<Message>| host.update_word(|n| n + 1));
    race(new, add, add, |host, _, _| assert_eq!(host.word(), 2));
    race(
        new,
        add,
        |host| SOME.set(host, Some(5)),
        |host, _, ()| assert_eq!((host.word(), SOME.get(host)), (1, Some(5))),
    );
}

/// The one value that a word cannot hold by itself.
const ESCAPED: u64 = 0x9e37_79b9_7f4a_7c15;

#[test]
fn the_value_that_scrambles_to_null_is_never_taken_for_unset() {
    race(
        set,
        |host| (SOME.set(host, Some(ESCAPED)), SOME.set(host, Some(5))),
        |host| [SOME.get(host), SOME.replace(host, Some(ESCAPED))],
        |host, _, reads| assert!(reads.iter().chain([&SOME.get(host)]).all(Option::is_some)),
    );
}

#[test]
fn a_change_in_place_orders_with_every_write() {
    let add = |host: &Object<Message>| host.modify_primitive(|n| *n += 1);
    race(unset, add, add, |host, (), ()| assert_eq!(host.primitive(), 2));
    race(unset, add, |host| host.update_primitive(|n| n + 1), |host, (), _| assert_eq!(host.primitive(), 2));
    race(unset, add, |host| host.set_primitive(5), |host, (), ()| assert!(matches!(host.primitive(), 5 | 6)));
    race(
        unset,
        add,
        |host| host.replace_primitive(5),
        |host, (), old| assert!(matches!((old, host.primitive()), (0, 6) | (1, 5))),
    );
}

#[test]
fn readers_share_a_value_that_no_writer_then_touches() {
    let new = || {
        let host = unset();
        host.set_pair((1, 1));
        host
    };
    let look = |host: &Object<Message>| host.inspect_pair(|&pair| (pair, host.pair()));
    race(new, look, look, |_, a, b| assert_eq!([a, b], [((1, 1), (1, 1)); 2]));
    race(
        new,
        look,
        |host| host.modify_pair(|pair| *pair = (2, 2)),
        |_, (outer, inner), ()| assert_eq!(outer, inner),
    );
}

#[category(AtomicU64, crate = crate)]
trait Derived {
    #[property(lazy)]
    fn word(&self) -> u64 {
        self.load(Relaxed)
    }
    #[property(lazy)]
    fn wide(&self) -> u128 {
        self.load(Relaxed).into()
    }
}

#[test]
fn a_reset_during_a_body_is_never_lost() {
    type Host = Object<AtomicU64>;
    let with_row = || {
        let host = Host::default();
        (host.word(), host.reset_word());
        host
    };
    let resets: [fn(&Host); 2] = [|host| (host.reset_word(), host.reset_wide()).1, crate::remove_all];
    for (new, reset) in [Host::default, with_row].into_iter().flat_map(|new| resets.map(|reset| (new, reset)))
    {
        let write = move |host: &Host| (host.store(7, Relaxed), reset(host));
        race(new, |host| host.word(), write, |host, _, _| assert_eq!(host.word(), 7));
        race(new, |host| host.wide(), write, |host, _, _| assert_eq!(host.wide(), 7));
    }
}
