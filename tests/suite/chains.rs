//! Hosts that own other hosts through their properties.

use std::sync::{Arc, mpsc};
use std::thread;

use assoc_core::{Key, Object, category, collect, policy};

use crate::in_both_modes;
use crate::isolate::{eventually, isolated};
use crate::mortals::{FEW, bystanders, peak, tagged};
use crate::scale::{many, variations};
use crate::tracked::{Census, Tracked};

/// Hides a link from the library, as any struct does.
#[derive(Clone)]
struct Hidden(#[expect(dead_code, reason = "only dropped")] Arc<u64>);

#[category(u64)]
trait Linked {
    #[property(retain)]
    fn retained(&self) -> Option<Arc<u64>>;
    #[property]
    fn copied(&self) -> Option<Arc<u64>>;
    #[property]
    fn hidden(&self) -> Option<Hidden>;
}

type Link = fn(&Arc<u64>, Arc<u64>);

const RETAINED: Link = |host, next| host.set_retained(Some(next));
const COPIED: Link = |host, next| host.set_copied(Some(next));
const HIDDEN: Link = |host, next| host.set_hidden(Some(Hidden(next)));
const LENT: Link = |host, next| {
    static NEXT: Key<Arc<u64>, policy::Lazy> = Key::new();
    NEXT.get_or_init(host, || next);
};

#[derive(Clone, Copy, Debug)]
enum Order {
    OldOwnsNew,
    NewOwnsOld,
    Shuffled,
}

/// Makes a list in which each host owns the next, and drops it.
fn drop_list(census: &Census, len: usize, order: Order, link: Link) {
    let mut hosts: Vec<_> = (0..len).map(|_| tagged(census)).collect();
    match order {
        Order::OldOwnsNew => {}
        Order::NewOwnsOld => hosts.reverse(),
        Order::Shuffled => fastrand::Rng::with_seed(len as u64).shuffle(&mut hosts),
    }
    hosts.windows(2).for_each(|pair| link(&pair[0], pair[1].clone()));
}

in_both_modes! {
    fn dead_lists_do_not_pile_up() {
        for order in variations([Order::Shuffled, Order::OldOwnsNew, Order::NewOwnsOld]) {
            let census = Census::default();
            let peak = peak(&census, 800, || drop_list(&census, 100, order, HIDDEN));
            assert!(peak <= 40 * FEW, "{order:?}: {peak}");
            collect();
        }
    }

    fn collect_releases_a_long_chain_in_any_order_beside_many_live_hosts() {
        let _live = bystanders(many());
        let chains = [
            (many(), Order::OldOwnsNew, HIDDEN),
            (many(), Order::NewOwnsOld, HIDDEN),
            (many(), Order::Shuffled, RETAINED),
            (many(), Order::Shuffled, COPIED),
            (2000, Order::Shuffled, HIDDEN),
            (500, Order::Shuffled, LENT),
        ];
        for (len, order, link) in chains {
            let census = Census::default();
            drop_list(&census, len, order, link);
            collect();
            assert_eq!(census.alive(), 0, "{len}, {order:?}");
        }
    }

    fn a_chain_that_two_threads_extend_in_turn_is_released_behind_them() {
        for link in variations([RETAINED, COPIED, HIDDEN]) {
            let (census, count) = (Census::default(), many());
            let ((to_first, first), (to_second, second)) = (mpsc::channel(), mpsc::channel());
            let extend = |tails: mpsc::Receiver<Arc<u64>>, other: mpsc::Sender<Arc<u64>>| {
                peak(&census, count, || {
                    let (tail, next) = (tails.recv().unwrap(), tagged(&census));
                    link(&tail, next.clone());
                    drop(tail);
                    _ = other.send(next);
                })
            };
            to_first.send(tagged(&census)).unwrap();
            let peak = thread::scope(|threads| {
                threads.spawn(|| extend(second, to_first));
                extend(first, to_second)
            });
            assert!(peak <= 15 * FEW, "{peak}");
        }
    }

    fn a_chain_that_one_thread_extends_at_full_speed_is_released_behind_it() {
        for link in variations([HIDDEN, RETAINED]) {
            let census = Census::default();
            let mut tail = tagged(&census);
            let peak = peak(&census, 3 * many(), || {
                let next = tagged(&census);
                link(&tail, next.clone());
                tail = next;
            });
            assert!(peak <= 30 * FEW, "{peak}");
        }
    }
}

#[test]
fn an_idle_programs_chains_are_released() {
    isolated(|| {
        for (len, order, link) in [
            (many(), Order::NewOwnsOld, HIDDEN),
            (many(), Order::Shuffled, COPIED),
            (1000, Order::Shuffled, HIDDEN),
        ] {
            let census = Census::default();
            drop_list(&census, len, order, link);
            eventually(|| census.alive() == 0);
        }
    });
}

#[test]
fn a_long_chain_of_objects_is_released_on_a_small_stack() {
    static NEXT: Key<Arc<Object<Tracked>>, policy::Retain> = Key::new();

    isolated(|| {
        let census = Census::default();
        let chain = || {
            (0..many()).fold(None, |next, _| {
                let object = Object::new(census.value(0));
                NEXT.set(&object, next);
                Some(Arc::new(object))
            })
        };
        drop(chain());
        assert_eq!(census.alive(), 0);
        NEXT.set(&Arc::new(0), chain());
        collect();
        assert_eq!(census.alive(), 0);
    });
}
