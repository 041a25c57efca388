//! Races between threads.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use assoc_core::{Key, Object, Scope, category, collect, policy, stats};

use crate::isolate::isolated;
use crate::mortals::{VALUE, bystanders, tagged};
use crate::scale::many;
use crate::tracked::Census;

const THREADS: u64 = 16;

/// Starts all the threads together, and returns their results.
fn race<R: Send>(run: impl Fn(u64) -> R + Sync) -> Vec<R> {
    let (start, run) = (&Barrier::new(THREADS as usize), &run);
    thread::scope(|threads| {
        let spawn = |n| threads.spawn(move || (start.wait(), run(n)).1);
        (0..THREADS).map(spawn).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[category(AtomicU64)]
trait Raced {
    #[property(lazy)]
    fn once(&self) -> &u64 {
        thread::sleep(Duration::from_millis(5));
        self.fetch_add(1, SeqCst)
    }
    #[property(lazy)]
    fn first(&self) -> u64 {
        thread::yield_now();
        self.fetch_add(1, SeqCst)
    }
    #[property(assign)]
    fn word(&self) -> u64;
    #[property(assign)]
    fn padded(&self) -> (u8, u32);
    #[property(assign)]
    fn wide(&self) -> u128;
    #[property(retain)]
    fn boxed(&self) -> Arc<u64>;
}

static COUNT: Key<u64, policy::Assign> = Key::new();

#[test]
fn racing_threads_get_one_lazy_value() {
    isolated(|| {
        for _ in 0..10 {
            let host = Arc::new(AtomicU64::new(0));
            assert_eq!((race(|_| *host.once()), host.load(SeqCst)), (vec![0; 16], 1));
            assert_eq!(race(|_| host.first()), vec![host.first(); 16]);
        }
    });
}

#[test]
fn racing_updates_lose_no_increment() {
    isolated(|| {
        let host = Arc::new(AtomicU64::new(0));
        race(|_| {
            for _ in 0..2000 {
                host.update_word(|n| n + 1);
                host.update_padded(|(a, n)| (a, n + 1));
                host.update_wide(|n| n + 1);
                host.update_boxed(|n| Arc::new(*n + 1));
                COUNT.update(&host, |n| Some(n.unwrap_or(0) + 1));
            }
        });
        let counts = [
            host.word(),
            host.padded().1.into(),
            host.wide() as u64,
            *host.boxed(),
            COUNT.get(&host).unwrap(),
        ];
        assert_eq!(counts, [THREADS * 2000; 5]);
    });
}

#[test]
fn racing_replaces_hand_on_every_value_once() {
    isolated(|| {
        let host = Object::new(AtomicU64::new(0));
        let pass = |n| {
            host.replace_word(n)
                + COUNT.replace(&host, Some(n)).unwrap_or(0)
                + COUNT.replace(&host, None).unwrap_or(0)
        };
        let returned: u64 = race(|_| (1..=2000).map(pass).sum::<u64>()).iter().sum();
        assert_eq!(returned + host.word(), THREADS * 2000 * 2001);
    });
}

#[test]
fn racing_first_writes_meet_in_one_record() {
    isolated(|| {
        let hosts: Vec<_> = (0..3000).map(|_| Arc::new(AtomicU64::new(0))).collect();
        let scope = Scope::new();
        let add = |n: Option<u64>| Some(n.unwrap_or(0) + 1);
        race(|thread| {
            for host in &hosts {
                _ = if thread % 2 == 0 { COUNT.update(host, add) } else { Some(host.update_word(|n| n + 1)) };
                COUNT.update(&scope.of(host), add);
                COUNT.update(&scope.of_shared(host), add);
            }
        });
        for host in &hosts {
            assert_eq!((host.word(), COUNT.get(host)), (8, Some(8)));
            assert_eq!([COUNT.get(&scope.of(host)), COUNT.get(&scope.of_shared(host))], [Some(16); 2]);
        }
        assert_eq!((stats().hosts, scope.len()), (3000, 6000));
    });
}

#[test]
fn hosts_die_in_every_way_while_others_sweep() {
    isolated(|| {
        let census = Census::default();
        race(|thread| {
            for n in 0..3000 {
                let mut host = Arc::new(n);
                assert!(VALUE.replace(&host, Some(census.value(n))).is_none());
                assert_eq!(VALUE.get(&host).unwrap().id, n);
                match (thread, n % 3) {
                    (0, _) => _ = collect(),
                    (1, 0) => _ = stats(),
                    (_, 0) => assert_eq!(Arc::try_unwrap(host), Ok(n)),
                    (_, 1) => {
                        *Arc::make_mut(&mut host) += 1;
                        assert!(VALUE.get(&host).is_none());
                    }
                    _ => {}
                }
            }
        });
        collect();
        assert_eq!((census.alive(), stats().hosts), (0, 0));
    });
}

#[test]
fn collect_ends_while_other_threads_make_and_drop_hosts() {
    isolated(|| {
        let (census, stop) = (Census::default(), AtomicBool::new(false));
        let mut old = bystanders(many());
        thread::scope(|threads| {
            threads.spawn(|| {
                while !stop.load(SeqCst) {
                    old.pop();
                    (0..10).for_each(|_| drop(tagged(&Census::default())));
                }
            });
            for _ in 0..3 {
                tagged(&census);
                collect();
                assert_eq!(census.alive(), 0);
            }
            stop.store(true, SeqCst);
        });
    });
}

#[test]
fn a_slow_clone_does_not_starve_a_writer() {
    struct Slow;

    impl Clone for Slow {
        fn clone(&self) -> Self {
            thread::sleep(Duration::from_millis(3));
            Self
        }
    }

    isolated(|| {
        static SLOW: Key<Slow> = Key::new();
        let host = Object::new(0);
        SLOW.set(&host, Some(Slow));
        race(|thread| match thread {
            0 => _ = (SLOW.get(&host), SLOW.reset(&host)),
            1 | 2 => while SLOW.get(&host).is_some() {},
            _ => {}
        });
        assert!(SLOW.get(&host).is_none());
    });
}

#[test]
fn a_future_that_holds_a_lent_value_is_send() {
    let host = Arc::new(AtomicU64::new(5));
    let runtime = tokio::runtime::Builder::new_multi_thread().build().unwrap();
    let task = runtime.spawn(async move {
        let lent = host.once();
        tokio::task::yield_now().await;
        *lent
    });
    assert_eq!(runtime.block_on(task).unwrap(), 5);
}
