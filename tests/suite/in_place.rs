//! `inspect`, `modify` and `peek`, on one thread.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use assoc_core::{Key, category, describe, policy};

use crate::every_host::on_every_host;
use crate::tracked::panic_of;

struct NeverCloned(Vec<u32>);

impl Clone for NeverCloned {
    fn clone(&self) -> Self {
        panic!("cloned")
    }
}

/// The one value that a word cell cannot store as its own bits.
const SPECIAL: u64 = 0x9e37_79b9_7f4a_7c15;

on_every_host! {
    trait InPlace {
        #[property]
        fn items(&self) -> NeverCloned { NeverCloned(vec![7]) }
        #[property]
        fn name(&self) -> String;
        #[property]
        fn note(&self) -> Option<String>;
        #[property]
        fn count(&self) -> u64;
        #[property(assign)]
        fn word(&self) -> u64;
        #[property]
        fn unsync(&self) -> Cell<u32>;
        #[property(retain)]
        fn font(&self) -> Arc<str> { "mono".into() }
        #[property(did_set = Self::log_change)]
        fn title(&self) -> String { "a".into() }
        #[property]
        fn log(&self) -> Vec<String>;
        #[property(lazy)]
        fn cached(&self) -> String { self.name() }
        #[property(lazy)]
        fn lent(&self) -> &str { self.name() }
        #[property(try_lazy)]
        fn tried(&self) -> Result<u8, ()> { self.name().parse().map_err(drop) }
        #[property(try_lazy)]
        fn tried_lent(&self) -> Result<&str, ()> { self.tried().map(|number| number.to_string()) }

        fn log_change(&self, old: String) {
            self.modify_log(|log| log.push(format!("{old} -> {}", self.title())));
        }
    }

    static ITEMS: Key<NeverCloned, policy::Copy, Flavor> = Key::named("ITEMS");
    static COUNT: Key<u64, policy::Copy, Flavor> = Key::named("COUNT");
    static WORD: Key<u64, policy::Assign, Flavor> = Key::new();

    #[test]
    fn a_closure_runs_once_and_nothing_is_cloned() {
        with_hosts(|host, other| {
            for n in 0..1000 {
                host.modify_items(|items| items.0.push(n));
                ITEMS.modify(host, |items| items.get_or_insert(NeverCloned(vec![])).0.push(n));
            }
            assert_eq!(host.inspect_items(|items| (items.0[0], items.0.len())), (7, 1001));
            assert_eq!(ITEMS.inspect(host, |items| items.unwrap().0.len()), 1000);
            assert!(ITEMS.inspect(other, |items| items.is_none()));
        });
    }

    #[test]
    fn inspecting_sees_what_a_read_would() {
        with_hosts(|host, _| {
            assert_eq!((host.inspect_name(String::len), host.inspect_count(|n| *n)), (0, 0));
            assert_eq!(describe(host), [""; 0]);
            let font = host.inspect_font(Arc::as_ptr);
            assert_eq!(host.inspect_font(|font| (Arc::as_ptr(font), Arc::strong_count(font))), (font, 1));
            host.set_name("first".into());
            assert_eq!(host.inspect_cached(String::len), 5);
            host.set_name("second".into());
            assert_eq!(host.cached(), "first");
        });
    }

    #[test]
    fn modifying_to_none_unsets() {
        with_hosts(|host, _| {
            host.modify_note(|note| *note = Some("note".into()));
            COUNT.modify(host, |count| *count = Some(0));
            assert_eq!(describe(host).len(), 2);
            assert_eq!(host.modify_note(Option::take).as_deref(), Some("note"));
            assert_eq!(COUNT.modify(host, Option::take), Some(0));
            assert_eq!(describe(host), [""; 0]);
        });
    }

    #[test]
    fn the_observer_gets_the_old_value_and_can_read_the_new() {
        with_hosts(|host, _| {
            host.modify_title(|title| title.push('b'));
            assert_eq!(host.modify_title(|title| title.remove(0)), 'a');
            panic_of(|| host.modify_title(|_| panic!("early")));
            host.inspect_title(|_| ());
            assert_eq!(host.log(), ["a -> ab", "ab -> b"]);
        });
    }

    #[test]
    fn peeking_computes_nothing() {
        with_hosts(|host, _| {
            let peek = || (host.peek_cached(), host.peek_lent(), host.peek_tried(), host.peek_tried_lent());
            assert_eq!((host.tried_lent(), peek()), (Err(()), (None, None, None, None)));
            host.set_name("7".into());
            assert_eq!(peek(), (None, None, None, None));
            assert_eq!((host.cached().as_str(), host.lent(), host.tried_lent()), ("7", "7", Ok("7")));
            assert_eq!(peek(), (Some("7".into()), Some("7"), Some(7), Some("7")));
            host.reset_cached();
            assert_eq!(host.peek_cached(), None);
        });
    }

    #[test]
    fn a_panic_in_a_closure_leaves_the_property_usable() {
        with_hosts(|host, _| {
            ITEMS.modify(host, |items| *items = Some(NeverCloned(vec![1])));
            for _ in 0..2 {
                assert_eq!(panic_of(|| host.modify_name(|name| { name.push('x'); panic!("early") })), "early");
                assert_eq!(panic_of(|| host.inspect_name(|_| panic!("early"))), "early");
                assert_eq!(panic_of(|| host.modify_count(|_| panic!("early"))), "early");
                assert_eq!(panic_of(|| ITEMS.modify(host, |_| panic!("early"))), "early");
                assert_eq!(panic_of(|| ITEMS.inspect(host, |_| panic!("early"))), "early");
                host.modify_count(|count| *count += 1);
            }
            assert_eq!((host.replace_name("y".into()).as_str(), host.count()), ("xx", 2));
            assert_eq!(ITEMS.replace(host, None).unwrap().0, [1]);
        });
    }

    #[test]
    fn readers_nest_and_closures_use_other_cells() {
        with_hosts(|host, other| {
            host.set_name("a".into());
            let nested = host.inspect_name(|outer| host.inspect_name(|inner| host.name() + outer + inner));
            assert_eq!(nested, "aaa");
            host.modify_name(|name| other.modify_name(|other| host.modify_log(|_| other.push_str(name))));
            assert_eq!(other.name(), "a");
        });
    }

    #[test]
    fn a_closure_that_waits_for_itself_panics_with_the_name() {
        with_hosts(|host, _| {
            host.set_name("kept".into());
            ITEMS.set(host, Some(NeverCloned(vec![])));
            for (message, name) in [
                (panic_of(|| host.modify_name(|_| host.name())), "InPlace::name`"),
                (panic_of(|| host.modify_name(|_| host.inspect_name(|_| ()))), "InPlace::name`"),
                (panic_of(|| host.modify_name(|_| host.reset_name())), "InPlace::name`"),
                (panic_of(|| host.inspect_name(|_| host.set_name("lost".into()))), "InPlace::name`"),
                (panic_of(|| host.inspect_name(|_| host.modify_name(String::clear))), "InPlace::name`"),
                (panic_of(|| host.modify_count(|_| host.modify_count(|_| ()))), "InPlace::count`"),
                (panic_of(|| ITEMS.inspect(host, |_| ITEMS.reset(host))), "`ITEMS`"),
                (panic_of(|| ITEMS.modify(host, |_| ITEMS.inspect(host, |_| ()))), "`ITEMS`"),
            ] {
                assert!(message.contains(name), "{message}");
            }
            assert_eq!(host.name(), "kept");
        });
    }

    #[test]
    fn a_value_that_is_not_sync_can_be_modified() {
        with_hosts(|host, _| {
            host.modify_unsync(|cell| cell.set(3));
            assert_eq!(host.unsync().get(), 3);
        });
    }

    #[test]
    fn every_word_survives_every_accessor() {
        let words = [SPECIAL, 0, SPECIAL, SPECIAL, !SPECIAL, u64::MAX, SPECIAL];
        with_hosts(|host, other| {
            for (&old, &new) in words.iter().zip(&words[1..]) {
                host.set_word(old);
                assert_eq!((host.word(), host.replace_word(new)), (old, old));
                assert_eq!((host.update_word(|word| word ^ new ^ old), host.word()), (old, old));
                host.set_count(old);
                assert_eq!((host.count(), host.replace_count(new)), (old, old));
                assert_eq!(host.update_count(|count| count ^ new ^ old), old);
                assert_eq!(host.modify_count(|count| std::mem::replace(count, new)), old);
                assert_eq!(host.inspect_count(|count| *count), new);
                WORD.set(host, Some(old));
                assert_eq!(WORD.replace(host, Some(new)), Some(old));
                assert_eq!(WORD.update(host, |word| word.map(|word| word ^ new ^ old)), Some(old));
                COUNT.set(host, Some(old));
                assert_eq!(COUNT.modify(host, |count| count.replace(new)), Some(old));
                assert_eq!(COUNT.inspect(host, |count| count.copied()), Some(new));
                assoc_core::copy_all(host, other);
                let copied = (other.word(), other.count(), WORD.get(other), COUNT.get(other));
                assert_eq!((copied, describe(other).len()), ((old, new, Some(old), Some(new)), 4));
            }
            host.reset_count();
            assert_eq!(host.count(), 0);
            assoc_core::remove_all(other);
            assert_eq!((other.count(), WORD.get(other), COUNT.get(other)), (0, None, None));
        });
    }
}

#[test]
fn a_nonatomic_value_need_not_be_sync_to_be_inspected() {
    #[category(u8, nonatomic)]
    trait Local {
        #[property]
        fn cell(&self) -> Cell<u32>;
    }

    let host = Rc::new(0);
    host.set_cell(Cell::new(4));
    assert_eq!(host.inspect_cell(Cell::get), 4);
}

#[test]
fn a_trait_keeps_its_own_methods_of_these_names() {
    #[category(u8)]
    trait Own {
        #[property]
        fn name(&self) -> String;
        #[property(lazy)]
        fn size(&self) -> usize {
            1
        }

        fn inspect_name(&self) -> &'static str {
            "inspect"
        }
        fn modify_name(&self, suffix: &str) {
            self.set_name(self.name() + suffix);
        }
        #[property(assign)]
        fn peek_size(&self) -> bool;
    }

    let host = Arc::new(0);
    host.modify_name("a");
    assert_eq!((host.inspect_name(), host.name().as_str()), ("inspect", "a"));
    assert_eq!((host.size(), host.peek_size()), (1, false));
}

#[test]
fn readonly_withholds_modify_but_not_inspect_or_peek() {
    #[category(u8)]
    trait Guarded {
        #[property(readonly)]
        fn tags(&self) -> Vec<u8>;
        #[property(lazy, readonly)]
        fn total(&self) -> usize {
            self.inspect_tags(Vec::len)
        }
    }

    let host = Arc::new(0);
    GuardedMut::modify_tags(&host, |tags| tags.push(1));
    assert_eq!((Guarded::inspect_tags(&host, Vec::len), Guarded::peek_total(&host)), (1, None));
    assert_eq!(Guarded::inspect_total(&host, |total| *total), 1);
    assert_eq!((host.tags(), host.total()), (vec![1], 1));
}
