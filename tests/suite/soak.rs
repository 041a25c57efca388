//! 100 million mixed operations on eight threads, while hosts come and go. `scripts/soak` runs it.

use std::rc::Rc;
use std::sync::{Arc, LazyLock, Mutex};
use std::{fs, thread};

use assoc_core::{Object, category, collect, copy_all, make_mut, remove_all, stats, sweep_inline};

use crate::isolate::output_of;
use crate::tracked::{Census, Tracked};

const THREADS: u64 = 8;
const ROUNDS: u64 = 10;
const OPERATIONS: u64 = 100_000_000 / THREADS / ROUNDS;

static CENSUS: LazyLock<Census> = LazyLock::new(Census::default);

#[category(u64)]
trait Soaked {
    #[property(assign)]
    fn count(&self) -> u64;
    #[property]
    fn value(&self) -> Option<Tracked>;
    /// Only ever a fresh host, so there are no cycles.
    #[property(retain)]
    fn child(&self) -> Option<Arc<u64>>;
    #[property(weak)]
    fn peer(&self) -> Option<Arc<u64>>;
    #[property(lazy)]
    fn own(&self) -> &Tracked {
        CENSUS.value(**self)
    }
}

fn operate(pool: &[Mutex<Arc<u64>>], rng: &mut fastrand::Rng) {
    let (id, place) = (rng.u64(..), &pool[rng.usize(..pool.len())]);
    let mut host = place.lock().unwrap().clone();
    match rng.u8(..32) {
        0..4 => *place.lock().unwrap() = Arc::new(id),
        4..10 => assert_eq!(host.own().id, *host),
        10..14 => _ = host.update_count(|count| count + 1),
        14..18 => host.set_value(Some(CENSUS.value(id))),
        18..22 => drop((host.value(), host.child(), host.peer())),
        22 | 23 => {
            let child = Arc::new(id);
            child.own();
            host.set_child(Some(child));
        }
        24 => host.set_peer(Some(pool[rng.usize(..pool.len())].lock().unwrap().clone())),
        25 => host.reset_value(),
        26 => remove_all(&host),
        27 => copy_all(&host, &Arc::new(id)),
        28 => *make_mut(&mut host) = id,
        29 => _ = Rc::new(id).own(),
        30 => {
            _ = (Object::new(id).own(), host.modify_value(Option::take), host.inspect_child(Option::is_some))
        }
        _ => drop(host.replace_value(None)),
    }
}

fn resident_kilobytes() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok())
        .unwrap()
}

fn memory_stays_flat_and_every_value_is_dropped() {
    let pool: Vec<_> = (0..50_000).map(|id| Mutex::new(Arc::new(id))).collect();
    let round = |round| {
        thread::scope(|threads| {
            let run = |seed| {
                let (pool, mut rng) = (&pool, fastrand::Rng::with_seed(round * THREADS + seed));
                threads.spawn(move || (0..OPERATIONS).for_each(|_| operate(pool, &mut rng)))
            };
            // Joining by hand also waits for each thread's `Rc` hosts to be released.
            (0..THREADS).map(run).collect::<Vec<_>>().into_iter().for_each(|thread| thread.join().unwrap());
        });
        println!("round {round}: {} hosts, {} kB resident", stats().hosts, resident_kilobytes());
        resident_kilobytes()
    };
    let memory: Vec<u64> = (0..ROUNDS).map(round).collect();
    let (early, late) = memory.split_at(memory.len() / 2);
    assert!(*late.iter().max().unwrap() <= early.iter().max().unwrap() * 5 / 4, "{memory:?}");

    drop(pool);
    collect();
    assert_eq!((CENSUS.alive(), stats().hosts), (0, 0));
}

#[test]
#[ignore = "takes a minute, and reads Linux's /proc"]
fn with_the_thread() {
    print!("{}", output_of(memory_stays_flat_and_every_value_is_dropped));
}

#[test]
#[ignore = "takes a minute, and reads Linux's /proc"]
fn inline() {
    print!("{}", output_of(|| (sweep_inline(), memory_stays_flat_and_every_value_is_dropped()).1));
}
