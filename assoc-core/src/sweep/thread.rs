//! The library's thread, which runs the destructors of dead `Arc` hosts' values and checks on idle
//! hosts; and how writers start it, wake it, wait for it and replace it.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::backlog::{LIMIT, NEW_HOSTS};
use super::global::{SWEEP, recount};
use super::search::Search;
use super::{Driver, is_inside_any, process};
use crate::panics::FirstPanic;
use crate::raw::{self, ARCS};
use crate::sync::per_thread;

/// The thread's pause doubles from the first to the second while it has nothing to do.
const SHORTEST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);
/// Scans are at least this far apart, and further by so much for each host: hundreds of times what a
/// check costs, and half a second for 100,000.
const SCAN_INTERVAL: (Duration, Duration) = (Duration::from_millis(10), Duration::from_micros(5));
/// How long either side polls before it sleeps. Waking a thread takes as long as making many hosts.
const SPIN: Duration = Duration::from_micros(50);
/// A thread that takes up no host for this long may want a lock that a writer holds.
const STALL: Duration = Duration::from_millis(10);
const MAX_THREADS: usize = 8;

pub(super) struct Threads {
    pub(super) running: usize,
    pub(super) asleep: usize,
    is_woken: bool,
    /// Those of the live `Sweeper`s.
    periods: Vec<Duration>,
}

static THREADS: Mutex<Threads> =
    Mutex::new(Threads { running: 0, asleep: 0, is_woken: false, periods: Vec::new() });
static WOKEN: Condvar = Condvar::new();
static IS_REFUSED: AtomicBool = AtomicBool::new(cfg!(any(miri, assoc_loom, target_family = "wasm")));
static HAS_SWEEPERS: AtomicBool = AtomicBool::new(false);
static IS_RUNNING: AtomicBool = AtomicBool::new(false);
/// The backlog that is worth waking the thread for.
static WAKE_AT: AtomicUsize = AtomicUsize::new(usize::MAX);

pub(super) fn threads() -> MutexGuard<'static, Threads> {
    THREADS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
pub(super) fn is_refused() -> bool {
    IS_REFUSED.load(Relaxed)
}

pub(super) fn refuse() {
    IS_REFUSED.store(true, Relaxed);
}

impl Threads {
    fn is_wanted(&self) -> bool {
        !is_refused() || !self.periods.is_empty()
    }

    fn start_one(&mut self) -> bool {
        let has_started = raw::spawn(run);
        self.running += usize::from(has_started);
        IS_RUNNING.store(self.running > 0, Relaxed);
        if self.running == 0 {
            refuse();
            HAS_SWEEPERS.store(false, Relaxed);
        }
        has_started
    }

    fn wake(&mut self) {
        WAKE_AT.store(usize::MAX, Relaxed);
        if self.asleep > 0 {
            self.is_woken = true;
            WOKEN.notify_all();
        } else if self.running == 0 && self.is_wanted() {
            self.start_one();
        }
    }

    /// For a forked child, which has none of them.
    pub(super) fn forget_all(&mut self) {
        (self.running, self.asleep, self.is_woken) = (0, 0, false);
        IS_RUNNING.store(false, Relaxed);
    }
}

/// Wakes the thread, or starts it.
#[cold]
pub(super) fn wake() {
    process::install_hooks();
    threads().wake();
}

/// A `Sweeper` asks for the thread even after `sweep_inline`.
#[inline]
pub(super) fn serve_sweepers() {
    if HAS_SWEEPERS.load(Relaxed) && !IS_RUNNING.load(Relaxed) {
        wake();
    }
}

/// What a writer does after it has queued a host, and perhaps added to the backlog.
#[inline]
pub(super) fn attend(has_destructors: bool, has_added: bool) {
    per_thread! {
        static NEW: Cell<usize> = Cell::new(0);
    }

    if !IS_RUNNING.load(Relaxed) {
        wake();
    }
    let is_due = SWEEP.backlog.is_busy() && NEW.with(|new| new.replace((new.get() + 1) % NEW_HOSTS)) == 0;
    if is_due {
        SWEEP.backlog.count_new_hosts();
    }
    if has_added || is_due {
        keep_backlog_short(has_added || has_destructors);
    }
}

/// Unless `may_sleep`, the writer only pauses: others' slow destructors are no fault of its own.
fn keep_backlog_short(may_sleep: bool) {
    let (backlog, mut limit, mut start) = (&SWEEP.backlog, LIMIT, None);
    loop {
        if backlog.load() >= WAKE_AT.load(SeqCst) {
            wake();
        }
        let mut state = backlog.lock();
        if state.is_busy() && state.stalled_for() >= STALL {
            state.give_up_on_jobs();
            backlog.publish(&mut state);
            drop(state);
            if !relieve() {
                return;
            }
            state = backlog.lock();
            state.restart_stall();
        }
        // A destructor that waited would be waiting for itself.
        if state.load() < limit || is_inside_any() {
            return;
        }
        limit = LIMIT / 2 + 1;
        if start.get_or_insert_with(Instant::now).elapsed() < SPIN {
            drop(state);
            poll(|| backlog.load() < limit);
        } else if may_sleep {
            drop(backlog.wait(state, STALL));
        } else {
            return;
        }
    }
}

/// Finds a thread to take over from one that is stuck. Returns false if there can be no more.
fn relieve() -> bool {
    let mut threads = threads();
    threads.wake();
    threads.asleep > 0 || (threads.running < MAX_THREADS && threads.is_wanted() && threads.start_one())
}

fn poll(is_ready: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_ready() && start.elapsed() < SPIN {
        std::thread::yield_now();
    }
}

fn run() {
    let (mut pause, mut last_scan) = (SHORTEST_PAUSE, Instant::now());
    loop {
        let period = threads().periods.iter().copied().min().unwrap_or(Duration::MAX);
        let hosts = u32::try_from(recount()).unwrap_or(u32::MAX);
        let mut panic = FirstPanic::default();
        let mut turn = SWEEP.turn(&ARCS, Driver::Thread, &mut panic);
        turn.work(Search::default());
        let has_worked = turn.released > 0;
        if last_scan.elapsed() >= period.min(SCAN_INTERVAL.0.max(SCAN_INTERVAL.1 * hosts)) {
            SWEEP.seal();
            turn.scan();
            SWEEP.tidy(&ARCS);
            last_scan = Instant::now();
        }
        // The panic hook has reported it.
        panic.dismiss();
        pause = if has_worked { SHORTEST_PAUSE } else { (2 * pause).min(LONGEST_PAUSE) };
        // Busy writers fill a barrier's batch by themselves.
        ARCS.flush_if_older_than(LONGEST_PAUSE - pause);
        if has_worked {
            // Taking each host as it comes would have both threads fight for the same cache lines.
            poll(|| SWEEP.backlog.load() >= LIMIT / 2);
        }
        if !sleep(pause, period) {
            return;
        }
    }
}

/// Returns false if the thread is no longer needed.
fn sleep(pause: Duration, period: Duration) -> bool {
    let mut threads = threads();
    let is_spare = threads.asleep > 0 || !threads.is_wanted();
    if is_spare || pause == LONGEST_PAUSE {
        // A writer queues its host and then looks at this, so one of the two sees the other.
        IS_RUNNING.store(threads.running > 1, Relaxed);
        if is_spare || (SWEEP.sum(|queue| queue.len()) == 0 && SWEEP.backlog.lock().is_idle()) {
            threads.running -= 1;
            return false;
        }
        IS_RUNNING.store(true, Relaxed);
    }
    WAKE_AT.store(if pause == SHORTEST_PAUSE { LIMIT / 2 } else { 1 }, SeqCst);
    if SWEEP.backlog.load() == 0 || SWEEP.is_forking.load(Relaxed) {
        threads.asleep += 1;
        let timeout = pause.min(period.max(SHORTEST_PAUSE));
        (threads, _) = WOKEN
            .wait_timeout_while(threads, timeout, |threads| !threads.is_woken)
            .unwrap_or_else(PoisonError::into_inner);
        threads.asleep -= 1;
        threads.is_woken = false;
    }
    WAKE_AT.store(usize::MAX, Relaxed);
    true
}

/// Bounds the delay before a dead `Arc` host's values are released, until this guard is dropped.
///
/// Without one, the delay is under a second, and grows beyond about 100,000 hosts. With one, the
/// library's thread checks every host in each period, whatever that costs. It has the thread run
/// even after [`sweep_inline`](crate::sweep_inline).
///
/// ```
/// use assoc_core::{Key, Sweeper};
/// use std::sync::{Arc, mpsc};
/// use std::time::Duration;
///
/// static SENDER: Key<mpsc::Sender<()>> = Key::new();
///
/// let _sweeper = Sweeper::start(Duration::from_millis(10));
/// let (sender, receiver) = mpsc::channel();
/// SENDER.set(&Arc::new("short-lived"), Some(sender));
/// assert!(receiver.recv().is_err()); // the sender has been dropped
/// ```
#[derive(Debug)]
#[must_use = "the bound ends as soon as this guard is dropped"]
pub struct Sweeper(Duration);

impl Sweeper {
    /// Has the thread pause for no longer than `period`, or a millisecond if that is longer.
    pub fn start(period: Duration) -> Self {
        threads().periods.push(period);
        HAS_SWEEPERS.store(true, Relaxed);
        if SWEEP.sum(|queue| queue.len()) > 0 {
            wake();
        }
        Self(period)
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        let periods = &mut threads().periods;
        if let Some(at) = periods.iter().position(|&period| period == self.0) {
            periods.swap_remove(at);
        }
        HAS_SWEEPERS.store(!periods.is_empty(), Relaxed);
    }
}
