//! The sweeps of the global table: one for all `Arc`s, and one for each thread's `Rc`s.

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Driver, Kind, ORDERED, Sweep, process, thread};
use crate::panics::FirstPanic;
use crate::policy::{Atomic, Nonatomic};
use crate::raw::{self, ARCS, Burden, Newcomer, rcs};

pub(super) static SWEEP: LazyLock<Sweep<Atomic>> = LazyLock::new(|| Sweep::new(Kind::Arcs));

const MANY: usize = 64;
static HAS_MANY: AtomicBool = AtomicBool::new(false);

/// How many `Arc` hosts there are.
pub(super) fn recount() -> usize {
    let hosts = ARCS.len();
    HAS_MANY.store(hosts >= MANY, Relaxed);
    hosts
}

pub(crate) fn watch_arc(host: Newcomer<Atomic>, panic: &mut FirstPanic) {
    let has_destructors = host.burden == Burden::UserCode;
    if thread::is_refused() {
        SWEEP.watch_inline(&ARCS, host, panic);
        if has_destructors {
            process::install_hooks();
        }
        return thread::serve_sweepers();
    }
    // Each host finds the last, whichever thread made it, if they share a queue. That matters if hosts
    // are large or few; otherwise more queues keep threads apart.
    let has_many = HAS_MANY.load(Relaxed);
    let is_apart = has_many && !has_destructors && !host.tether.is_large();
    let queue = if is_apart { 1 + raw::shard_of(host.tether.address()) } else { ORDERED };
    let has_added = SWEEP.push(&ARCS, Driver::Finder, queue, host);
    if !has_many && SWEEP.queues[ORDERED].lock().len() >= MANY {
        HAS_MANY.store(true, Relaxed);
    }
    thread::attend(has_destructors, has_added);
}

#[inline(always)]
pub(crate) fn watch_rc(host: Newcomer<Nonatomic>, panic: &mut FirstPanic) {
    raw::with_own_sweep(
        true,
        #[inline(always)]
        |sweep| sweep.watch_inline(rcs(), host, panic),
    );
}

/// Releases an exiting thread's dead `Rc` hosts, and says whether any live ones are left.
pub(crate) fn finish_thread(sweep: &Sweep<Nonatomic>) -> bool {
    let mut panic = FirstPanic::default();
    // Destructors may make more hosts, so repeat; but not for ever.
    (0..4).find(|_| sweep.collect(rcs(), None, &mut panic) == 0);
    // A panic would abort the process here.
    panic.dismiss();
    sweep.sum(|queue| queue.len()) > 0
}

/// Releases the values of every `Arc` host that is dead, and of this thread's dead `Rc` hosts.
///
/// A dead `Arc`'s values go within a second anyway. Call this when they must be gone *now*, or to
/// release `Rc`s. It follows chains, in which dropping one host's values kills another, and waits
/// for destructors that other threads are running: so one of those must not wait for the caller.
/// It takes time in proportion to all hosts, live ones too. Called from a destructor that a sweep is
/// running, it does nothing.
///
/// It returns how many hosts it released itself. Others may have gone just before, or on another thread.
///
/// ```
/// use assoc_core::Key;
/// use std::sync::Arc;
///
/// static POND: Key<Arc<str>> = Key::new();
///
/// let (duck, pond) = (Arc::new("duck"), Arc::<str>::from("mill pond"));
/// POND.set(&duck, Some(pond.clone()));
/// drop(duck);
/// assoc_core::collect();
/// assert_eq!(Arc::strong_count(&pond), 1);
/// ```
///
/// # Panics
///
/// If a destructor that it runs does, once all the others have been released.
pub fn collect() -> usize {
    let mut panic = FirstPanic::default();
    let local = raw::with_own_sweep(false, |sweep| sweep.collect(rcs(), None, &mut panic));
    // Inside a body or a closure, a destructor that used the same property would be a cycle here.
    let delegate = (raw::holds_any() && !thread::is_refused()).then_some(thread::wake as fn());
    let shared = SWEEP.collect(&ARCS, delegate, &mut panic);
    recount();
    local.unwrap_or(0) + shared
}

/// Keeps the library from starting its thread. Call it once, at the start of an application that
/// can have none.
///
/// `Arc` hosts are then swept as `Rc` hosts are: the call that gives a host its first property may
/// run the destructors of dead hosts' values, and a program that stops making hosts must call
/// [`collect`]. That is also what happens where no thread can start, as on WebAssembly.
///
/// ```
/// use assoc_core::Key;
/// use std::sync::Arc;
///
/// static NOTE: Key<String> = Key::new();
///
/// assoc_core::sweep_inline();
/// NOTE.set(&Arc::new("short-lived"), Some("quack".into()));
/// assert_eq!(assoc_core::collect(), 1);
/// ```
pub fn sweep_inline() {
    thread::refuse();
}
