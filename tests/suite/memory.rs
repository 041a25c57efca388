//! Nothing piles up.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;

use assoc_core::{Key, LocalScope, Object, Scope, category, collect, policy, stats};

use crate::counting::bytes_kept_by;
use crate::in_both_modes;
use crate::isolate::isolated;
use crate::mortals::{FEW, VALUE, bystanders, peak, tagged};
use crate::scale::many;
use crate::tracked::Census;

static MARK: Key<usize, policy::Assign> = Key::new();

const SIZE: usize = 1 << 20;

#[track_caller]
fn assert_costs_at_most(bytes: usize, makers: &[fn()]) {
    for (make, count) in makers.iter().flat_map(|make| [(make, 15), (make, 50)]) {
        collect();
        let kept = bytes_kept_by(|| (0..count).for_each(|_| make()));
        assert!(kept <= bytes as isize, "{kept}");
    }
}

in_both_modes! {
    fn short_lived_hosts_are_released_soon_even_beside_many_live_ones() {
        let (census, mut live) = (Census::default(), Vec::new());
        for _ in 0..2 {
            assert!(peak(&census, 20_000, || drop(tagged(&census))) <= FEW);
            assert!(peak(&census, 20_000, || VALUE.set(&Rc::new(0), Some(census.value(0)))) <= FEW);
            live.extend(bystanders(many()));
        }
    }

    fn garbage_is_proportional_to_the_hosts_lifetimes() {
        let _live = bystanders(many());
        for lifetime in [100, many() / 10] {
            let (census, mut rng) = (Census::default(), fastrand::Rng::with_seed(1));
            let mut hosts: VecDeque<_> = (0..lifetime).map(|_| tagged(&census)).collect();
            let in_order = peak(&census, 20 * lifetime, || {
                hosts.push_back(tagged(&census));
                hosts.pop_front();
            });
            let at_random = peak(&census, 20 * lifetime, || hosts[rng.usize(..lifetime)] = tagged(&census));
            assert!(in_order.max(at_random) <= 8 * lifetime + FEW, "{lifetime}: {in_order}, {at_random}");
        }
    }

    fn hosts_of_threads_that_have_exited_are_released() {
        let census = Census::default();
        let from_a_thread = || {
            let make = || (0..100).map(|_| tagged(&census)).collect::<Vec<_>>();
            thread::scope(|threads| drop(threads.spawn(make).join()));
        };
        assert!(peak(&census, 200, from_a_thread) <= 2 * FEW);
    }

    fn collect_gives_memory_back_whatever_lies_between_the_hosts() {
        let (census, count) = (Census::default(), many());
        for gap in [0, 700] {
            let hosts: Vec<_> = (0..count).map(|_| (Arc::new(0_u64), Vec::<u8>::with_capacity(gap))).collect();
            // These keep the hosts' own allocations, so that only the library's bytes are counted.
            let (mut hosts, _kept): (Vec<_>, Vec<_>) =
                hosts.into_iter().map(|(host, gap)| (Some(host.clone()), (Arc::downgrade(&host), gap))).unzip();
            let kept = bytes_kept_by(|| {
                hosts.iter().flatten().for_each(|host| VALUE.set(host, Some(census.value(0))));
                hosts.fill(None);
                collect();
            });
            assert_eq!((census.alive(), stats().hosts), (0, 0));
            assert!(kept <= 64 * count as isize, "{kept}");
        }
    }

    fn large_hosts_made_one_at_a_time_cost_about_three() {
        let _live = bystanders(2000);
        let on_a_thread: fn() = || thread::spawn(|| MARK.set(&Arc::<[u8]>::from(vec![0; SIZE]), Some(1))).join().unwrap();
        let makers = [
            || MARK.set(&Arc::<[u8]>::from(vec![0; SIZE]), Some(1)),
            || MARK.set(&Rc::<[u8]>::from(vec![0; SIZE]), Some(1)),
            on_a_thread,
        ];
        assert_costs_at_most(3 * SIZE, &makers);
    }

    fn large_values_on_small_hosts_made_one_at_a_time_cost_about_three() {
        static BUFFER: Key<Vec<u8>> = Key::new();
        let makers: [fn(); 2] =
            [|| BUFFER.set(&Arc::new(0), Some(vec![0; SIZE])), || BUFFER.set(&Rc::new(0), Some(vec![0; SIZE]))];
        assert_costs_at_most(4 * SIZE, &makers);
    }
}

#[test]
fn no_single_call_sweeps_the_whole_table() {
    isolated(|| {
        assoc_core::sweep_inline();
        let (census, other) = (Census::default(), Census::default());
        drop((0..200_000).map(|_| tagged(&census)).collect::<Vec<_>>());
        while census.alive() > 0 {
            let before = census.alive();
            tagged(&other);
            assert!(before - census.alive() <= 50_000);
        }
    });
}

#[test]
fn hosts_that_drift_through_a_large_heap_cost_no_growing_memory() {
    isolated(|| {
        assoc_core::sweep_inline();
        // Hosts that are dropped stay allocated here, so that no address is used twice.
        let mut graveyard = Vec::with_capacity(160_000);
        let mut live: VecDeque<Arc<[u8; 1000]>> = VecDeque::with_capacity(1001);
        let mut drift = |count: usize| {
            let mut hosts = Vec::new();
            let heap = bytes_kept_by(|| hosts.extend((0..count).map(|_| Arc::new([0; 1000]))));
            let kept = bytes_kept_by(|| {
                for host in hosts.drain(..) {
                    MARK.set(&host, Some(graveyard.len()));
                    graveyard.push(Arc::downgrade(&host));
                    live.push_back(host);
                    live.drain(..live.len().saturating_sub(1000))
                        .for_each(|old| assert!(MARK.get(&old).is_some()));
                }
            });
            (heap, kept)
        };
        // Long enough for every shard to have had its fill.
        drift(80_000);
        let (heap, kept) = drift(80_000);
        assert!(kept < heap / 200, "{kept} bytes kept while drifting through {heap}");
    });
}

macro_rules! wide {
    ($($name:ident)*) => {
        #[category(u64)]
        trait Wide {
            $(#[property] fn $name(&self) -> Option<String>;)*
        }
    };
}

wide!(a b c d e f g h i j k l m n o p q r s t u v w x y z aa ab ac ad ae af ag ah ai aj ak al am an);

#[test]
fn a_wide_category_costs_little_for_the_properties_that_a_host_leaves_unused() {
    isolated(|| {
        let (arcs, objects): (Vec<_>, Vec<_>) = (0..2000).map(|n| (Arc::new(n), Object::new(n))).unzip();
        let on_arcs = bytes_kept_by(|| arcs.iter().for_each(|host| host.set_u(Some(String::new()))));
        let on_objects = bytes_kept_by(|| objects.iter().for_each(|host| host.set_u(Some(String::new()))));
        assert!(on_arcs.max(on_objects) <= 2000 * 300, "{on_arcs}, {on_objects}");

        arcs[0].set_a(Some("first".into()));
        arcs[0].set_an(Some("last".into()));
        assert_eq!(
            (arcs[0].a().unwrap(), arcs[0].an().unwrap(), arcs[0].am()),
            ("first".into(), "last".into(), None)
        );
        assert_eq!(assoc_core::describe(&arcs[0]).len(), 3);
        assert_eq!(stats().by_category.into_values().collect::<Vec<_>>(), [2000]);
    });
}

#[test]
fn a_scope_with_one_host_is_small() {
    isolated(|| {
        let (host, scope) = (Arc::new(0), Scope::new());
        let bytes = bytes_kept_by(|| MARK.set(&scope.of_shared(&host), Some(1)));
        assert!(bytes <= 4096, "{bytes}");
    });
}

#[test]
fn an_empty_scope_and_a_read_that_stores_nothing_allocate_nothing() {
    isolated(|| {
        let (number, shared, mut kept) = (1, Arc::new(1), None);
        let bytes = bytes_kept_by(|| {
            let (scope, local) = kept.insert((Scope::new(), LocalScope::new()));
            MARK.set(&scope.of(&number), MARK.get(&scope.of_shared(&shared)));
            MARK.set(&local.of_shared(&shared), MARK.get(&local.of(&number)));
            MARK.set(&shared, MARK.get(&shared));
        });
        assert_eq!(bytes, 0);
    });
}

#[test]
fn dropping_a_scope_gives_all_its_memory_back() {
    isolated(|| {
        let hosts: Vec<_> = (0..10_000).map(Arc::new).collect();
        let bytes = bytes_kept_by(|| {
            let (scope, local) = (Scope::new(), LocalScope::new());
            for host in &hosts {
                MARK.set(&scope.of(host), Some(1));
                MARK.set(&scope.of_shared(host), Some(1));
                MARK.set(&local.of(host), Some(1));
            }
        });
        assert_eq!(bytes, 0);
    });
}
