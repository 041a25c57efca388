//! What a read returns: defaults, round trips, and observers.

use std::cell::RefCell;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::thread;

use assoc_core::{Key, Object, category, describe, policy, remove_all};

type MaybeName = core::option::Option<String>;
type Count = u32;

#[category(u8)]
trait Defaults {
    #[property]
    fn greeting(&self) -> Option<String> {
        Some("hello".into())
    }
    #[property(retain)]
    fn log(&self) -> Arc<Mutex<Vec<u8>>>;
    #[property(assign)]
    fn serial(&self) -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        NEXT.fetch_add(1, Relaxed)
    }
    #[property]
    fn name(&self) -> MaybeName;
    #[property]
    fn count(&self) -> Count;
    #[property(assign)]
    fn limit(&self) -> i32 {
        -5
    }
    #[property(assign)]
    fn level(&self) -> Option<u8>;
}

#[test]
fn none_overrides_a_default_until_a_reset() {
    let host = Arc::new(0);
    host.set_greeting(None);
    assert_eq!(host.greeting(), None);
    host.reset_greeting();
    assert_eq!(host.greeting().as_deref(), Some("hello"));
    assert_eq!(Arc::new(0).replace_greeting(None).as_deref(), Some("hello"));
}

#[test]
fn the_first_read_stores_a_default_that_could_differ() {
    let (host, other) = (Arc::new(0), Arc::new(0));
    host.log().lock().unwrap().push(1);
    assert_eq!(*host.log().lock().unwrap(), [1]);
    let serial = host.serial();
    assert_eq!((other.update_serial(|n| n), host.serial()), (serial + 1, serial));
}

#[test]
fn constant_defaults_and_writes_of_none_leave_the_host_untouched() {
    let mut host = Arc::new(0);
    assert_eq!((host.name(), host.count(), host.limit(), host.level()), (None, 0, -5, None));
    host.set_name(None);
    host.set_level(None);
    assert_eq!((host.replace_name(None), host.update_name(|name| name)), (None, None));
    host.reset_serial();
    remove_all(&host);
    assert!(Arc::get_mut(&mut host).is_some(), "the host was pinned");
}

#[test]
fn writing_none_unsets_an_option_that_has_no_body() {
    let host = Object::new(0);
    host.set_name(Some("Ada".into()));
    host.set_level(Some(1));
    assert_eq!(describe(&host).len(), 2);
    host.set_name(None);
    host.set_level(None);
    assert_eq!((describe(&host), host.level()), (vec![], None));
}

#[category(u8)]
trait Assigned<T: Copy + Send> {
    #[property(assign)]
    fn value(&self) -> T {
        unreachable!("every test writes first")
    }
}

/// Also has one thread write each value while another reads.
fn round_trip<T: Copy + Send + Sync + Debug + 'static>(values: [T; 2]) {
    let (host, text) = (Arc::new(0), |value: T| format!("{value:?}"));
    for value in values {
        host.set_value(value);
        assert_eq!(text(host.value()), text(value));
        assert_eq!(text(host.update_value(|old| old)), text(value));
        assert_eq!(text(host.replace_value(value)), text(value));
    }
    let expected = values.map(text);
    thread::scope(|threads| {
        let writer =
            threads.spawn(|| values.iter().cycle().take(20_000).for_each(|&value| host.set_value(value)));
        while !writer.is_finished() {
            assert!(expected.contains(&text(host.value())));
        }
    });
}

#[test]
fn assign_round_trips_any_size_and_never_tears() {
    #[derive(Clone, Copy, Debug)]
    #[repr(align(256))]
    struct Aligned(#[expect(dead_code, reason = "read through `Debug`")] u8);

    round_trip([Some(u32::MAX), None]);
    round_trip([(1_u8, 2_u32), (u8::MAX, u32::MAX)]);
    round_trip([0, u128::MAX]);
    round_trip([[0_u8; 100], [0xff; 100]]);
    round_trip([[0_u8; 3], [0xff; 3]]);
    round_trip([[0_u8; 5], [0xff; 5]]);
    round_trip([[0_u8; 9], [0xff; 9]]);
    round_trip([(), ()]);
    round_trip([f64::NAN, -0.0]);
    round_trip([true, false]);
    round_trip([&1_u8, &2]);
    round_trip([Aligned(1), Aligned(2)]);
}

#[test]
fn a_getters_result_outlives_overwrites_on_other_threads() {
    static SHARED: Key<Arc<String>, policy::Retain> = Key::new();
    static OWNED: Key<String> = Key::new();
    static LENT: Key<String, policy::Lazy> = Key::new();

    let host = Arc::new(0);
    let lent = LENT.get_or_init(&host, || "lent".into());
    thread::scope(|threads| {
        let writer = threads.spawn(|| {
            for n in 0..10_000 {
                SHARED.set(&host, Some(Arc::new("shared".into())));
                OWNED.set(&host, Some("owned".into()));
                if n % 2 == 0 { SHARED.reset(&host) } else { remove_all(&host) }
            }
        });
        while !writer.is_finished() {
            let (shared, owned) = (SHARED.get(&host), OWNED.get(&host));
            thread::yield_now();
            assert!(shared.is_none_or(|text| *text == "shared") && owned.is_none_or(|text| text == "owned"));
        }
    });
    assert_eq!(lent, "lent");
}

#[test]
fn lazy_lends_unsized_forms() {
    #[category(u8)]
    trait Lending {
        #[property(lazy)]
        fn text(&self) -> &str {
            self.to_string()
        }
        #[property(lazy)]
        fn bytes(&self) -> &[u8] {
            vec![**self; 2]
        }
        #[property(lazy)]
        fn path(&self) -> &Path {
            PathBuf::from(self.text())
        }
        #[property(lazy)]
        fn shown(&self) -> &(dyn Debug + Send + Sync) {
            Box::new(**self)
        }
        #[property(lazy)]
        fn word(&self) -> &'static str {
            if **self == 7 { "seven" } else { "other" }
        }
        #[property(try_lazy)]
        fn contents(&self) -> std::io::Result<&str> {
            Ok(std::fs::read_to_string(self.path())?.to_uppercase())
        }
    }

    let host = Object::new(7);
    assert_eq!(
        (host.text(), host.bytes(), host.path(), host.word()),
        ("7", &[7, 7][..], Path::new("7"), "seven")
    );
    assert_eq!(format!("{:?}", host.shown()), "7");
    assert_eq!(host.contents().unwrap_err().kind(), std::io::ErrorKind::NotFound);
    host.reset_word();
}

#[test]
fn an_update_runs_again_only_if_another_write_came_first() {
    let host = Object::new(0);
    let mut seen = Vec::new();
    let count = host.update_count(|n| {
        seen.push(n);
        match seen.len() {
            1 => host.set_count(10),
            2 => host.set_count(20),
            3 => host.reset_count(),
            _ => host.set_limit(1),
        }
        n + 1
    });
    assert_eq!((count, seen), (1, vec![0, 10, 20, 0]));

    let mut seen = Vec::new();
    let name = host.update_name(|name| {
        seen.push(name.clone().unwrap_or_default());
        match seen.len() {
            1 => host.set_name(Some("a".into())),
            2 => host.set_name(Some("b".into())),
            _ => assert_eq!(host.name(), name),
        }
        name.map(|name| name + "!")
    });
    assert_eq!((name.as_deref(), seen), (Some("b!"), vec!["".into(), "a".into(), "b".to_owned()]));
}

#[test]
fn an_observer_sees_each_write_once_with_the_old_value() {
    thread_local!(static SEEN: RefCell<Vec<(u32, u32)>> = const { RefCell::new(Vec::new()) });

    fn changed(host: &impl Observed, old: u32) {
        SEEN.with_borrow_mut(|seen| seen.push((old, host.volume())));
    }

    #[category(u8)]
    trait Observed {
        #[property(assign, setter = turn_to, did_set = changed)]
        fn volume(&self) -> u32 {
            5
        }
        #[property(did_set = Self::renamed)]
        fn title(&self) -> Option<String>;

        fn renamed(&self, old: Option<String>) {
            self.turn_to(old.map_or(0, |old| old.len() as u32));
        }
    }

    let host = Arc::new(0);
    host.turn_to(6);
    assert_eq!(host.replace_volume(7), 6);
    assert_eq!(host.update_volume(|n| n + 1), 8);
    host.reset_volume();
    host.update_volume(|n| n * 2);
    host.set_title(Some("abc".into()));
    host.set_title(None);
    Arc::new(0).set_title(None);
    assert_eq!(SEEN.take(), [(5, 6), (6, 7), (7, 8), (5, 10), (10, 0), (0, 3), (5, 0)]);
}
