//! 100 million mixed operations on eight threads, while hosts come and go. `scripts/soak` runs it.

use std::rc::Rc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use assoc_core::{Object, category, collect, copy_all, make_mut, remove_all, stats, sweep_inline};

const THREADS: u64 = 8;
const ROUNDS: u64 = 10;
const OPERATIONS: u64 = 100_000_000 / THREADS / ROUNDS;

static MADE: AtomicU64 = AtomicU64::new(0);
static DROPPED: AtomicU64 = AtomicU64::new(0);

struct Value(Box<u64>);

impl Value {
    fn new(id: u64) -> Self {
        MADE.fetch_add(1, Relaxed);
        Self(Box::new(id))
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        Self::new(*self.0)
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        DROPPED.fetch_add(1, Relaxed);
    }
}

#[category(u64)]
trait Soaked {
    #[property(assign)]
    fn count(&self) -> u64;
    #[property]
    fn value(&self) -> Option<Value>;
    /// Only ever a fresh host, so there are no cycles.
    #[property(retain)]
    fn child(&self) -> Option<Arc<u64>>;
    #[property(weak)]
    fn peer(&self) -> Option<Arc<u64>>;
    #[property(lazy)]
    fn own(&self) -> &Value {
        Value::new(**self)
    }
}

fn operate(pool: &[Mutex<Arc<u64>>], rng: &mut fastrand::Rng) {
    let (id, place) = (rng.u64(..), &pool[rng.usize(..pool.len())]);
    let mut host = place.lock().unwrap().clone();
    match rng.u8(..32) {
        0..4 => *place.lock().unwrap() = Arc::new(id),
        4..10 => assert_eq!(*host.own().0, *host),
        10..14 => _ = host.update_count(|count| count + 1),
        14..18 => host.set_value(Some(Value::new(id))),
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

#[test]
#[ignore = "takes a minute, and reads Linux's /proc"]
fn memory_stays_flat_and_every_value_is_dropped() {
    if std::env::var_os("ASSOC_INLINE").is_some() {
        sweep_inline();
    }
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
    println!("{} values made, {} dropped", MADE.load(Relaxed), DROPPED.load(Relaxed));
    assert_eq!((DROPPED.load(Relaxed), stats().hosts), (MADE.load(Relaxed), 0));
}
