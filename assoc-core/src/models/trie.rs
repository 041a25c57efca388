//! One host's map of blocks.

use super::race;
use crate::associations::digit;
use crate::{Key, Object};

static KEYS: [Key<u8>; 40] = [const { Key::new() }; 40];

/// Three keys that share their first digit, so that they need two levels of branches.
fn key(number: usize) -> &'static Key<u8> {
    let with = |first| KEYS.iter().filter(move |key| digit(key.kind(), 0) == first);
    (0..16).map(with).find(|keys| keys.clone().count() >= 3).unwrap().nth(number).unwrap()
}

#[test]
fn racing_inserts_of_one_key_meet_in_one_block() {
    let add = |host: &Object<()>| key(0).update(host, |n| Some(n.unwrap_or(0) + 1));
    race(Object::default, add, add, |host, _, _| assert_eq!(key(0).get(host), Some(2)));
}

fn with_first_key() -> Object<()> {
    let host = Object::new(());
    key(0).set(&host, Some(0));
    host
}

#[test]
fn racing_inserts_of_colliding_keys_lose_none() {
    race(
        with_first_key,
        |host| key(1).set(host, Some(1)),
        |host| key(2).set(host, Some(2)),
        |host, (), ()| {
            assert_eq!([0, 1, 2].map(|number| key(number).get(host)), [0, 1, 2].map(Some));
        },
    );
}

#[test]
fn a_reader_finds_its_block_while_that_is_pushed_down() {
    race(
        with_first_key,
        |host| key(1).set(host, Some(1)),
        |host| [key(0).get(host), key(1).get(host)],
        |_, (), reads| {
            assert!(matches!(reads, [Some(0), None | Some(1)]));
        },
    );
}
