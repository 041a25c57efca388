//! Nothing piles up.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;

use assoc_core::{Key, LocalScope, Object, Scope, category, collect, policy, stats};

use crate::counting::bytes_kept_by;
use crate::isolate::isolated;
use crate::tracked::{Census, Tracked};

const MILLION: usize = 1_000_000;

/// Hides a link from the library, as any struct does.
#[derive(Clone)]
struct Hidden(#[expect(dead_code, reason = "only dropped")] Arc<u64>);

#[category(u64)]
trait Linked {
    #[property]
    fn value(&self) -> Option<Tracked>;
    #[property(retain)]
    fn next(&self) -> Option<Arc<u64>>;
    #[property]
    fn hidden_next(&self) -> Option<Hidden>;
}

fn tagged(census: &Census) -> Arc<u64> {
    let host = Arc::new(0);
    host.set_value(Some(census.value(0)));
    host
}

/// The most values of `census` that are alive after any of `count` calls of `step`.
fn peak(census: &Census, count: usize, mut step: impl FnMut()) -> usize {
    let alive_after_step = |_| {
        step();
        census.alive()
    };
    (0..count).map(alive_after_step).max().unwrap()
}

#[test]
fn short_lived_hosts_are_released_soon_even_beside_a_million_live_ones() {
    isolated(|| {
        let census = Census::default();
        assert!(peak(&census, 50_000, || drop(tagged(&census))) <= 32);
        assert!(peak(&census, 50_000, || Rc::new(0).set_value(Some(census.value(0)))) <= 64);

        let _live: Vec<_> = (0..MILLION).map(|_| tagged(&Census::default())).collect();
        assert_eq!(census.alive(), 0);
        assert!(peak(&census, 200_000, || drop(tagged(&census))) <= 32);
    });
}

#[test]
fn garbage_is_proportional_to_the_hosts_lifetimes() {
    isolated(|| {
        let _live: Vec<_> = (0..100_000).map(|_| tagged(&Census::default())).collect();
        for lifetime in [100, 1000, 10_000] {
            let (census, mut rng) = (Census::default(), fastrand::Rng::with_seed(1));
            let mut hosts: VecDeque<_> = (0..lifetime).map(|_| tagged(&census)).collect();
            let in_order = peak(&census, 30 * lifetime, || {
                hosts.push_back(tagged(&census));
                hosts.pop_front();
            });
            let at_random = peak(&census, 30 * lifetime, || hosts[rng.usize(..lifetime)] = tagged(&census));
            assert!(in_order.max(at_random) <= 8 * lifetime, "{lifetime}: {in_order}, {at_random}");
        }
    });
}

#[test]
fn hosts_of_idle_and_exited_threads_are_swept_by_others() {
    isolated(|| {
        let census = Census::default();
        for batch in [3, 500] {
            let from_a_thread = || {
                thread::scope(|threads| {
                    drop(threads.spawn(|| (0..batch).map(|_| tagged(&census)).collect::<Vec<_>>()).join())
                })
            };
            assert!(peak(&census, 30_000 / batch.max(10), from_a_thread) <= 10_000);
        }
        (0..100_000).for_each(|_| drop(tagged(&Census::default())));
        assert_eq!(census.alive(), 0);
    });
}

#[derive(Clone, Copy, Debug)]
enum Order {
    OldOwnsNew,
    NewOwnsOld,
    Shuffled,
}

/// Makes a list in which each host owns the next, and drops it.
fn drop_list(census: &Census, len: usize, order: Order, link: fn(&Arc<u64>, Arc<u64>)) {
    let mut hosts: Vec<_> = (0..len).map(|_| tagged(census)).collect();
    match order {
        Order::OldOwnsNew => {}
        Order::NewOwnsOld => hosts.reverse(),
        Order::Shuffled => fastrand::Rng::with_seed(census.alive() as u64).shuffle(&mut hosts),
    }
    hosts.windows(2).for_each(|pair| link(&pair[0], pair[1].clone()));
}

fn retain(host: &Arc<u64>, next: Arc<u64>) {
    host.set_next(Some(next));
}

fn hide(host: &Arc<u64>, next: Arc<u64>) {
    host.set_hidden_next(Some(Hidden(next)));
}

#[test]
fn dead_lists_do_not_pile_up() {
    isolated(|| {
        for (order, bound) in
            [(Order::OldOwnsNew, 1000), (Order::NewOwnsOld, 5000), (Order::Shuffled, 20_000)]
        {
            let census = Census::default();
            let peak = peak(&census, 3000, || drop_list(&census, 100, order, hide));
            assert!(peak <= bound, "{order:?}: {peak}");
            collect();
        }
    });
}

#[test]
fn no_single_call_sweeps_the_whole_table() {
    isolated(|| {
        let (census, other) = (Census::default(), Census::default());
        drop((0..200_000).map(|_| tagged(&census)).collect::<Vec<_>>());
        for _ in 0..2 * MILLION {
            let before = census.alive();
            tagged(&other);
            assert!(before - census.alive() <= 20_000);
            if census.alive() == 0 {
                return;
            }
        }
        panic!("{} values were never released", census.alive());
    });
}

#[test]
fn collect_gives_memory_back() {
    isolated(|| {
        let census = Census::default();
        let burst = || {
            drop((0..MILLION).map(|_| tagged(&census)).collect::<Vec<_>>());
            assert_eq!((collect(), census.alive(), stats().hosts), (MILLION, 0, 0));
        };
        let (first, second) = (bytes_kept_by(burst), bytes_kept_by(burst));
        // Only the read index stays. Its leaves cover the hosts and the records between them.
        assert!(first <= 120 * MILLION as isize && second <= first / 2, "{first}, {second}");

        let large = || {
            let hosts: Vec<_> = (0..1000).map(|_| Arc::<[u8]>::from(vec![0; 100_000])).collect();
            hosts.iter().for_each(|host| MARK.set(host, Some(1)));
            drop(hosts);
            collect();
        };
        assert!(bytes_kept_by(large) < 100_000, "pinned allocations were kept");
    });
}

static MARK: Key<usize, policy::Assign> = Key::new();

#[test]
fn collect_releases_a_long_chain_in_any_order_on_a_small_stack() {
    isolated(|| {
        let chains: [(usize, Order, fn(&_, _)); 4] = [
            (MILLION, Order::OldOwnsNew, hide),
            (MILLION, Order::NewOwnsOld, hide),
            (MILLION, Order::Shuffled, retain),
            (5000, Order::Shuffled, hide),
        ];
        for (len, order, link) in chains {
            let census = Census::default();
            drop_list(&census, len, order, link);
            assert_eq!((collect(), census.alive()), (len, 0), "{order:?}");
        }
    });
}

#[test]
fn a_long_chain_of_objects_is_released_on_a_small_stack() {
    static NEXT: Key<Arc<Object<Tracked>>, policy::Retain> = Key::new();

    isolated(|| {
        let census = Census::default();
        let chain = || {
            (0..MILLION).fold(None, |next, _| {
                let object = Object::new(census.value(0));
                NEXT.set(&object, next);
                Some(Arc::new(object))
            })
        };
        drop(chain());
        assert_eq!(census.alive(), 0);
        NEXT.set(&Arc::new(0), chain());
        assert_eq!((collect(), census.alive()), (1, 0));
    });
}

#[test]
fn hosts_that_drift_through_a_large_heap_cost_no_growing_memory() {
    isolated(|| {
        // Hosts that are dropped stay allocated here, so that no address is used twice.
        let mut graveyard = Vec::with_capacity(600_000);
        let mut live: VecDeque<Arc<[u8; 40]>> = VecDeque::with_capacity(1001);
        let mut drift = |count: usize| {
            let mut hosts = Vec::new();
            let heap = bytes_kept_by(|| hosts.extend((0..count).map(|_| Arc::new([0; 40]))));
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
        drift(200_000);
        let (heap, kept) = drift(400_000);
        assert!(kept < heap / 50, "{kept} bytes kept while drifting through {heap}");
    });
}

#[test]
fn the_index_is_proportional_to_scattered_hosts() {
    isolated(|| {
        let spaced: Vec<_> = (0..20_000).map(|_| (Arc::new(0), Vec::<u8>::with_capacity(8000))).collect();
        let kept = bytes_kept_by(|| spaced.iter().for_each(|(host, _)| MARK.set(host, Some(1))));
        assert!(kept <= 800 * 20_000, "{kept}");
    });
}

#[test]
fn packed_hosts_cost_few_bytes_and_leave_only_the_index() {
    isolated(|| {
        const HOSTS: isize = 100_000;
        let nodes = vec![[0_u64; 4]; HOSTS as usize];
        let scope = LocalScope::new();
        let borrowed = bytes_kept_by(|| nodes.iter().for_each(|node| MARK.set(&scope.of(node), Some(1))));
        assert!(borrowed <= 80 * HOSTS, "{borrowed}");

        let kept = bytes_kept_by(|| {
            let hosts: Vec<_> = (0..HOSTS).map(Arc::new).collect();
            hosts.iter().for_each(|host| MARK.set(host, Some(1)));
            drop(hosts);
            collect();
        });
        assert!(kept <= 27 * HOSTS, "{kept}");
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
