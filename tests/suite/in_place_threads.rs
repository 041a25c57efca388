//! `inspect`, `modify` and `reset`, between threads.

use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use assoc_core::{Key, policy};

use crate::every_host::on_every_sync_host;
use crate::isolate::isolated;

const ROUNDS: u64 = 5000;

on_every_sync_host! {
    trait Contended {
        #[property]
        fn name(&self) -> String;
        #[property]
        fn count(&self) -> u64;
        #[property(retain)]
        fn gate(&self) -> Option<Arc<Barrier>>;
        #[property(lazy)]
        fn cached(&self) -> u64 { self.count_then_pause() }
        #[property(try_lazy)]
        fn tried(&self) -> Result<String, ()> { Ok(self.count_then_pause().to_string()) }

        fn count_then_pause(&self) -> u64 {
            let count = self.count();
            if let Some(gate) = self.replace_gate(None) {
                gate.wait();
                gate.wait();
            }
            count
        }
    }

    static NAME: Key<String, policy::Copy, Flavor> = Key::named("NAME");
    static COUNT: Key<u64, policy::Copy, Flavor> = Key::new();
    static CACHED: Key<u64, policy::Cached, Flavor> = Key::new();

    #[test]
    fn crossed_readers_pass_waiting_writers() {
        isolated(|| with_hosts(|first, second| {
            first.set_name("a".into());
            NAME.set(second, Some("a".into()));
            let (held, go) = (Barrier::new(3), Barrier::new(3));
            let pause = || _ = (held.wait(), go.wait());
            thread::scope(|threads| {
                let readers = [
                    threads.spawn(|| first.inspect_name(|own| {
                        pause();
                        NAME.inspect(second, |other| first.name() + own + &other.unwrap()[..1])
                    })),
                    threads.spawn(|| NAME.inspect(second, |own| {
                        pause();
                        first.inspect_name(|other| NAME.get(second).unwrap() + own.unwrap() + &other[..1])
                    })),
                ];
                held.wait();
                threads.spawn(|| first.modify_name(|name| name.push('b')));
                threads.spawn(|| NAME.set(second, Some("ab".into())));
                // Only makes it likely that the writers are asleep. The test passes either way.
                thread::sleep(Duration::from_millis(20));
                go.wait();
                assert_eq!(readers.map(|reader| reader.join().unwrap()), ["aaa", "aaa"]);
            });
            assert_eq!([first.name(), NAME.get(second).unwrap()], ["ab", "ab"]);
        }));
    }

    #[test]
    fn crossed_writers_panic_with_the_name() {
        isolated(|| with_hosts(|first, second| {
            let held = Barrier::new(2);
            let cross = |own: &Host<'_>, other: &Host<'_>| {
                own.modify_name(|_| { held.wait(); other.modify_name(|name| name.push('x')) })
            };
            let results = thread::scope(|threads| {
                [threads.spawn(|| cross(first, second)), threads.spawn(|| cross(second, first))].map(|thread| thread.join())
            });
            let panics: Vec<_> = results.into_iter().filter_map(Result::err).collect();
            assert!(!panics.is_empty());
            assert!(panics.iter().all(|panic| panic.downcast_ref::<String>().unwrap().contains("Contended::name`")));
            assert_eq!(first.name().len() + second.name().len(), 2 - panics.len());
        }));
    }

    #[test]
    fn racing_changes_to_a_primitive_lose_nothing() {
        with_hosts(|host, _| {
            let take = || host.replace_count(0) + COUNT.replace(host, None).unwrap_or(0);
            let taken: u64 = thread::scope(|threads| {
                threads.spawn(|| for _ in 0..ROUNDS {
                    host.modify_count(|count| *count += 1);
                    COUNT.modify(host, |count| *count.get_or_insert(0) += 1);
                });
                threads.spawn(|| for _ in 0..ROUNDS {
                    host.update_count(|count| count + 1);
                    COUNT.update(host, |count| Some(count.unwrap_or(0) + 1));
                });
                (0..ROUNDS).map(|_| take()).sum()
            });
            assert_eq!(taken + take(), 4 * ROUNDS);
        });
    }

    #[test]
    fn a_set_is_never_undone_by_an_earlier_modify() {
        with_hosts(|host, _| thread::scope(|threads| {
            threads.spawn(|| (0..ROUNDS).for_each(|_| host.modify_count(|count| *count += 1)));
            for round in 1..=ROUNDS {
                host.set_count(round << 32);
                assert_eq!(host.count() >> 32, round);
            }
        }));
    }

    #[test]
    fn a_reset_during_another_threads_body_is_kept() {
        isolated(|| with_hosts(|host, _| {
            let check = |read: &(dyn Fn() -> u64 + Sync), reset: &dyn Fn()| {
                let gate = Arc::new(Barrier::new(2));
                host.set_count(1);
                host.set_gate(Some(gate.clone()));
                reset();
                thread::scope(|threads| {
                    threads.spawn(read);
                    gate.wait();
                    host.set_count(2);
                    reset();
                    gate.wait();
                });
                assert_eq!(read(), 2);
            };
            check(&|| host.cached(), &|| host.reset_cached());
            check(&|| host.inspect_cached(|cached| *cached), &|| host.reset_cached());
            check(&|| host.tried().unwrap().parse().unwrap(), &|| host.reset_tried());
            check(&|| CACHED.get_or_init(host, || host.count_then_pause()), &|| CACHED.reset(host));
        }));
    }
}
