//! `Object`, as the owner of its value and its properties.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use assoc_core::{Key, LocalObject, Object, category, describe};

use crate::tracked::{Census, Tracked};

#[category(String)]
trait Owned {
    #[property]
    fn note(&self) -> Option<Tracked>;
    #[property(lazy)]
    fn shout(&self) -> &str {
        self.to_uppercase()
    }
}

#[test]
fn an_object_moves_clones_and_releases_at_once() {
    let (census, object) = (Census::default(), Object::new("a".to_owned()));
    object.set_note(Some(census.value(1)));
    object.shout();
    let mut moved = Box::new(object);
    moved.push('b');
    let clone = Object::clone(&moved);
    assert_eq!(clone.note().unwrap().id, 1);
    assert_eq!((moved.shout(), clone.shout(), census.alive()), ("A", "AB", 2));
    Object::reset_all(&mut moved);
    assert_eq!((moved.shout(), moved.note().is_some(), census.alive()), ("AB", false, 1));
    assert_eq!((clone.into_inner().as_str(), census.alive()), ("ab", 0));
}

#[test]
fn a_category_reaches_an_object_through_a_shared_pointer() {
    let (census, shared) = (Census::default(), Arc::new(Object::new("a".to_owned())));
    shared.clone().set_note(Some(census.value(1)));
    assert_eq!((describe(&*shared).len(), Arc::weak_count(&shared)), (1, 0));
    drop(shared);
    assert_eq!(census.alive(), 0);
}

#[test]
fn an_object_compares_and_prints_as_its_value() {
    let (mut one, two) = (Object::<i32>::default(), Object::from(2));
    *one.as_mut() += 1;
    assert!(one < two && one != two && one.cmp(&two).is_lt() && *two.as_ref() == 2);
    assert_eq!(format!("{one} {:?}", LocalObject::new("a")), "1 \"a\"");
    assert_eq!(HashSet::from([one, two, Object::new(2)]).len(), 2);
    let hasher = RandomState::new();
    assert_eq!(hasher.hash_one(Object::new(2)), hasher.hash_one(2));
}

#[test]
fn objects_and_keys_cross_an_unwind_boundary() {
    static HITS: Key<u8> = Key::new();

    let (moved, borrowed, key) = (Object::new(0), &Object::new(0), &HITS);
    let both = move || (key.replace(&moved, Some(1)), key.replace(borrowed, Some(2)));
    assert_eq!((std::panic::catch_unwind(both).ok(), HITS.get(borrowed)), (Some((None, None)), Some(2)));
}
