//! Users' code that uses properties from inside the library, or panics there.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use assoc_core::{Key, LocalScope, Object, category, collect, policy, remove_all, stats, sweep_inline};

use crate::isolate::{eventually, isolated};
use crate::mortals::HOOK;
use crate::scale::many;
use crate::tracked::{Census, OnDrop, ThreadBound, Tracked, on_drop, panic_of};

#[category(u32)]
trait Hooked {
    #[property(assign)]
    fn count(&self) -> u32;
    #[property(retain)]
    fn hook(&self) -> Option<Arc<OnDrop>>;
    #[property(retain)]
    fn second_hook(&self) -> Option<Arc<OnDrop>>;
    #[property]
    fn value(&self) -> Option<Tracked>;
}

fn busy_work(own: &impl Hooked) -> u32 {
    let others: Vec<_> = (0..3000).map(Arc::new).collect();
    own.set_count(others.iter().map(|other| other.update_count(|n| n + 1)).sum());
    drop(others);
    collect();
    own.count()
}

#[test]
fn bodies_and_closures_may_use_any_other_property() {
    #[category(u32)]
    trait Busy: Hooked {
        #[property(lazy)]
        fn lent(&self) -> &u32 {
            busy_work(self) + self.cached()
        }
        #[property(lazy)]
        fn cached(&self) -> u32 {
            busy_work(self) + self.text().len() as u32
        }
        #[property]
        fn text(&self) -> String {
            busy_work(self).to_string()
        }
    }

    isolated(|| {
        let host = Arc::new(0);
        assert_eq!(*host.lent(), 6004);
        assert_eq!(host.update_text(|text| format!("{text} {}", busy_work(&host))), "3000 3000");
    });
}

#[test]
fn a_destructor_may_use_properties_however_its_value_goes() {
    isolated(|| {
        let ways: [fn(Arc<u32>); 5] = [
            |host| host.set_hook(Some(on_drop(|| ()))),
            |host| host.reset_hook(),
            |host| remove_all(&host),
            |host| _ = (drop(host), collect()),
            drop,
        ];
        for way in ways {
            let (host, witness) = (Arc::new(0), Arc::new(0));
            let (own, seen) = (Arc::downgrade(&host), witness.clone());
            host.set_hook(Some(on_drop(move || {
                own.upgrade().inspect(|own| own.set_hook(own.hook()));
                busy_work(&seen);
            })));
            way(host);
            eventually(|| witness.count() == 3000);
        }
    });
}

#[test]
fn a_sweep_never_starts_inside_another() {
    isolated(|| {
        sweep_inline();
        let (host, census) = (Arc::new(0), Census::default());
        let inner = census.clone();
        host.set_hook(Some(on_drop(move || {
            (0..1000).for_each(|n| Arc::new(n).set_value(Some(inner.value(0))));
            assert_eq!((collect(), inner.alive()), (0, 1000));
        })));
        drop(host);
        assert_eq!((collect() + collect(), census.alive()), (1001, 0));
    });
}

#[test]
fn only_a_hosts_first_property_pays_for_sweeping() {
    isolated(|| {
        sweep_inline();
        let (census, live) = (Census::default(), Arc::new(0));
        live.set_count(1);
        let hosts = [0; 5].map(Arc::new);
        hosts.iter().for_each(|host| host.set_value(Some(census.value(0))));
        drop(hosts);
        for _ in 0..1000 {
            HOOK.set(&live, Some(on_drop(|| ())));
            Object::new(0).set_count(Arc::new(0).count());
        }
        assert_eq!(census.alive(), 5);
    });
}

#[test]
fn no_hosts_own_destructor_runs_on_a_sweeper() {
    struct Host(#[expect(dead_code, reason = "only dropped")] ThreadBound);

    impl Drop for Host {
        fn drop(&mut self) {
            Arc::new(0).set_count(1);
        }
    }

    isolated(|| {
        static WATCHED: Key<Arc<Host>, policy::Weak> = Key::new();
        let dropper = thread::spawn(|| {
            for _ in 0..20_000 {
                let host = Arc::new(Host(ThreadBound::new()));
                WATCHED.set(&host, Some(host.clone()));
            }
        });
        while !dropper.is_finished() {
            collect();
        }
        dropper.join().unwrap();
        collect();
        assert_eq!(stats().hosts, 0);
    });
}

#[test]
fn a_panic_in_a_body_closure_clone_or_observer_leaves_the_property_usable() {
    static FAILS: AtomicBool = AtomicBool::new(true);

    fn maybe_fail(place: &str) -> u32 {
        assert!(!FAILS.load(SeqCst), "{place}");
        1
    }

    struct Fragile(Tracked);

    impl Clone for Fragile {
        fn clone(&self) -> Self {
            maybe_fail("clone");
            Self(self.0.clone())
        }
    }

    fn observer(_: &u32, _: u32) {
        maybe_fail("observer");
    }

    #[category(u32)]
    trait Failing {
        #[property(lazy)]
        fn lent(&self) -> &u32 {
            maybe_fail("lent")
        }
        #[property(assign)]
        fn stored(&self) -> u32 {
            maybe_fail("stored")
        }
        #[property]
        fn fragile(&self) -> Option<Fragile>;
        #[property(assign, did_set = observer)]
        fn observed(&self) -> u32;
    }

    isolated(|| {
        let (census, host) = (Census::default(), Object::new(0));
        assert_eq!(panic_of(|| host.lent()), "lent");
        assert_eq!(panic_of(|| host.stored()), "stored");
        assert_eq!(panic_of(|| host.replace_stored(9)), "stored");
        assert_eq!(panic_of(|| host.update_count(|_| maybe_fail("closure"))), "closure");
        assert!(assoc_core::describe(&host).is_empty());
        host.set_fragile(Some(Fragile(census.value(3))));
        assert_eq!(panic_of(|| host.fragile()), "clone");
        assert_eq!(panic_of(|| host.set_observed(4)), "observer");

        FAILS.store(false, SeqCst);
        assert_eq!(
            (*host.lent(), host.stored(), host.fragile().unwrap().0.id, host.observed()),
            (1, 1, 3, 4)
        );
        drop(host);
        assert_eq!(census.alive(), 0);
    });
}

/// Three values that panic when dropped, in two blocks, and one that does not.
fn arm(host: &impl Hooked, census: &Census) {
    let bomb = || {
        let value = census.value(0);
        Some(on_drop(move || panic!("bomb {}", value.id)))
    };
    host.set_hook(bomb());
    host.set_second_hook(bomb());
    HOOK.set(host, bomb());
    host.set_value(Some(census.value(0)));
}

#[test]
fn destructors_that_panic_reach_the_caller_and_spare_no_other_value() {
    isolated(|| {
        sweep_inline();
        let (census, host) = (Census::default(), Arc::new(0));
        let check = |release: &mut dyn FnMut()| {
            assert_eq!((panic_of(release).as_str(), census.alive()), ("bomb 0", 0))
        };

        arm(&host, &census);
        check(&mut || remove_all(&host));
        let hosts = [0; 3].map(Arc::new);
        hosts.iter().for_each(|host| arm(host, &census));
        drop(hosts);
        check(&mut || _ = collect());
        check(&mut || arm(&Object::new(0), &census));
        check(&mut || {
            let scope = LocalScope::new();
            HOOK.set(&scope.of(&1), Some(on_drop(|| panic!("bomb 0"))));
            HOOK.set(&scope.of_shared(&host), Some(on_drop(|| panic!("bomb 0"))));
            HOOK.set(&scope.of(&2), Some(on_drop(|| panic!("bomb 0"))));
        });

        host.set_hook(Some(on_drop(|| panic!("old"))));
        assert_eq!(panic_of(|| host.set_hook(None)), "old");
        assert!(host.hook().is_none());
        assert_eq!(stats().hosts, 1);
    });
}

#[test]
fn a_panic_in_the_sweep_comes_after_the_calls_own_effect() {
    static LENT: Key<u32, policy::Lazy> = Key::new();
    type Write = fn(&Arc<u32>);

    isolated(|| {
        sweep_inline();
        let writes: [Write; 4] = [
            |host| host.set_count(1),
            |host| _ = host.replace_count(1),
            |host| _ = host.update_count(|n| n + 1),
            |host| _ = LENT.get_or_init(host, || 1),
        ];
        for write in writes {
            Arc::new(0).set_hook(Some(on_drop(|| panic!("swept"))));
            let mut host = Arc::new(0);
            let message = panic_of(|| {
                for n in 0..1000 {
                    host = Arc::new(n);
                    write(&host);
                }
            });
            assert_eq!((message.as_str(), host.count() + LENT.get(&host).unwrap_or(&0)), ("swept", 1));
        }
    });
}

#[test]
fn a_value_that_needs_itself_panics_with_its_name() {
    #[category(u32)]
    trait Circular {
        #[property(nonatomic, lazy)]
        fn egg(&self) -> &u32 {
            *self.hen()
        }
        #[property(lazy)]
        fn hen(&self) -> &u32 {
            *self.egg()
        }
    }

    struct Meddler(Arc<u32>);
    static MEDDLER: Key<Meddler> = Key::new();

    impl Clone for Meddler {
        fn clone(&self) -> Self {
            MEDDLER.reset(&self.0);
            unreachable!()
        }
    }

    isolated(|| {
        assert!(panic_of(|| *Rc::new(0).egg()).contains("Circular::egg` needs its own value"));
        assert!(panic_of(|| *Rc::new(0).hen()).contains("Circular::hen` needs its own value"));
        let host = Arc::new(0);
        MEDDLER.set(&host, Some(Meddler(host.clone())));
        assert!(panic_of(|| MEDDLER.get(&host)).contains("its `Clone`"));
        MEDDLER.reset(&host);
    });
}

#[test]
fn lazy_values_that_need_each_other_across_threads_panic_rather_than_hang() {
    static LINK: Key<u32, policy::Lazy> = Key::named("LINK");

    isolated(|| {
        let (hosts, all_started) = ([0, 1, 2].map(Object::new), Barrier::new(3));
        let outcomes = thread::scope(|threads| {
            let (hosts, all_started) = (&hosts, &all_started);
            let compute = move |n: usize| {
                *LINK.get_or_init(&hosts[n], || {
                    all_started.wait();
                    *LINK.get_or_init(&hosts[(n + 1) % 3], || 7)
                })
            };
            [0, 1, 2].map(|n| threads.spawn(move || compute(n))).map(|thread| thread.join().ok())
        });
        assert_eq!(outcomes.iter().flatten().collect::<Vec<_>>(), [&7, &7]);
    });
}

#[test]
fn a_lazy_body_may_wait_for_another_threads_lazy_value() {
    static PART: Key<u32, policy::Lazy> = Key::new();

    isolated(|| {
        let [outer, inner] = &[0, 1].map(Object::new);
        // In the second round the threads swap roles, so a wait that was not forgotten would be a cycle.
        for (outer, inner) in [(outer, inner), (inner, outer)] {
            let started = Barrier::new(2);
            thread::scope(|threads| {
                threads.spawn(|| {
                    PART.get_or_try_init(inner, || {
                        started.wait();
                        thread::sleep(Duration::from_millis(50));
                        Err(())
                    })
                });
                started.wait();
                let through_inner = || PART.get_or_try_init(inner, || Err("unset")).copied();
                assert_eq!(PART.get_or_try_init(outer, through_inner), Err("unset"));
            });
        }
    });
}

#[test]
fn destructors_that_release_more_values_do_not_overflow_the_stack() {
    isolated(|| {
        let releases: [fn(&Arc<u32>); 4] = [
            |host| host.set_hook(None),
            |host| host.reset_hook(),
            |host| drop(host.update_hook(|_| None)),
            remove_all,
        ];
        let hosts: Vec<_> = (0..many() as u32).map(Arc::new).collect();
        for release in releases {
            for pair in hosts.windows(2) {
                let next = pair[1].clone();
                pair[0].set_hook(Some(on_drop(move || release(&next))));
            }
            hosts[0].reset_hook();
            assert!(hosts.iter().all(|host| host.hook().is_none()));
        }
    });
}

#[test]
fn a_thread_locals_destructor_may_use_properties_in_either_order() {
    static FINISHED: AtomicUsize = AtomicUsize::new(0);

    struct Last(Rc<u32>);

    impl Drop for Last {
        fn drop(&mut self) {
            assert_eq!(self.0.update_count(|n| n + 1), 2);
            (0..100).for_each(|n| Rc::new(n).set_count(1));
            collect();
            FINISHED.fetch_add(1, SeqCst);
        }
    }

    thread_local!(static LAST: RefCell<Option<Last>> = const { RefCell::new(None) });

    isolated(|| {
        for is_ours_first in [true, false] {
            let run = move || {
                if is_ours_first {
                    LAST.set(None);
                }
                let host = Rc::new(0);
                host.set_count(1);
                LAST.set(Some(Last(host)));
            };
            thread::spawn(run).join().unwrap();
        }
        assert_eq!(FINISHED.load(SeqCst), 2);
        thread::spawn(|| Rc::new(0).set_hook(Some(on_drop(|| panic!("at exit"))))).join().unwrap();
    });
}
