//! `Rc`s with any mix of many keys. The first few that a program uses are kept apart from the rest, so
//! each test has a process of its own.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;

use assoc_core::policy::{Assign, Nonatomic, Retain};
use assoc_core::{Key, collect, copy_all, describe, remove_all, stats};

use crate::isolate::isolated;
use crate::tracked::{Census, OnDrop, Tracked, on_drop};

const KEYS: usize = 8;
static NUMBERS: [Key<usize, Assign>; KEYS] = [const { Key::new() }; KEYS];
static VALUES: [Key<Tracked>; KEYS] = [const { Key::new() }; KEYS];

/// The keys of a mix, which has a bit for each.
fn keys_in(mix: usize) -> impl Iterator<Item = usize> {
    (0..KEYS).filter(move |key| mix >> key & 1 != 0)
}

/// Hosts of every mix, whose even keys have numbers and whose odd keys have tracked values.
fn every_mix(census: &Census) -> Vec<Rc<usize>> {
    let host_with = |mix| {
        let host = Rc::new(mix);
        for key in keys_in(mix) {
            match key % 2 {
                0 => NUMBERS[key].set(&host, Some(mix)),
                _ => VALUES[key].set(&host, Some(census.value(mix as u64))),
            }
        }
        host
    };
    (1..1 << KEYS).map(host_with).collect()
}

/// Which keys have a value. Each of those must be `expected`.
fn mix_of(host: &Rc<usize>, expected: usize) -> usize {
    let value = |key: usize| NUMBERS[key].get(host).or(VALUES[key].get(host).map(|value| value.id as usize));
    (0..KEYS).filter_map(|key| Some((key, value(key)?))).fold(0, |mix, (key, value)| {
        assert_eq!(value, expected);
        mix | 1 << key
    })
}

#[test]
fn each_host_is_counted_and_released_once_and_leaves_nothing_to_the_next() {
    isolated(|| {
        let census = Census::default();
        for _ in 0..3 {
            let hosts = every_mix(&census);
            hosts.iter().for_each(|host| assert_eq!(mix_of(host, **host), **host));
            assert_eq!(stats().hosts, hosts.len());
            drop(hosts);
            assert_eq!((collect(), stats().hosts, census.alive()), ((1 << KEYS) - 1, 0, 0));
            let fresh: Vec<_> = (0..1 << KEYS).map(Rc::new).collect();
            assert!(fresh.iter().all(|host| mix_of(host, 0) == 0));
        }
    });
}

#[test]
fn functions_on_a_whole_host_reach_every_key() {
    isolated(|| {
        let census = Census::default();
        for host in every_mix(&census) {
            let copy = Rc::new(0);
            assert_eq!(describe(&host).len(), keys_in(*host).count());
            copy_all(&host, &copy);
            remove_all(&host);
            assert_eq!((mix_of(&host, *host), mix_of(&copy, *host)), (0, *host));
        }
    });
}

/// A host that gains a destructor is watched a second time, and so can be found dead twice.
#[test]
fn hosts_that_a_destructor_makes_keep_their_values() {
    static HOOK: Key<Arc<OnDrop>, Retain> = Key::new();
    thread_local!(static MADE: RefCell<Vec<Rc<usize>>> = const { RefCell::new(Vec::new()) });
    fn make(count: usize) {
        for host in (0..count).map(Rc::new) {
            NUMBERS[0].set(&host, Some(*host));
            MADE.with_borrow_mut(|made| made.push(host));
        }
    }
    isolated(|| {
        let host = Rc::new(0);
        NUMBERS[0].set(&host, Some(0));
        make(500);
        HOOK.set(&host, Some(on_drop(|| make(5000))));
        drop(host);
        collect();
        assert!(MADE.with_borrow(|made| made.iter().all(|host| mix_of(host, **host) == 1)));
        assert_eq!(stats().hosts, 5500);
    });
}

#[test]
fn a_chain_goes_in_one_collection_whichever_keys_link_it() {
    static NEXT: [Key<Rc<usize>, Retain, Nonatomic>; KEYS] = [const { Key::new() }; KEYS];
    isolated(|| {
        let head = (0..1000).fold(Rc::new(0), |next, link| {
            let host = Rc::new(link);
            NUMBERS[link % KEYS].set(&host, Some(link));
            NEXT[link / KEYS % KEYS].set(&host, Some(next));
            host
        });
        drop(head);
        assert_eq!((collect(), stats().hosts), (1000, 0));
    });
}

#[test]
fn threads_that_share_keys_keep_their_own_values() {
    isolated(|| {
        let census = Census::default();
        let work = || {
            for _ in 0..8 {
                let light: Vec<_> = (0..500).map(Rc::new).collect();
                light.iter().for_each(|host| NUMBERS[0].set(host, Some(**host)));
                assert!(light.iter().all(|host| mix_of(host, **host) == 1));
                drop(light);
                collect();
            }
            assert!(every_mix(&census).iter().all(|host| mix_of(host, **host) == **host));
        };
        thread::scope(|scope| [(); 4].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap()));
        assert_eq!((stats().hosts, census.alive()), (0, 0));
    });
}
