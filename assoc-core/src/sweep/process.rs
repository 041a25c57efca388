//! What happens to dead `Arc` hosts when the process exits or forks.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{MutexGuard, Once};
use std::time::{Duration, Instant};

use super::backlog::State;
use super::global::SWEEP;
use super::thread::{self, Threads};
use super::{Driver, ORDERED};
use crate::panics::FirstPanic;
use crate::policy::Atomic;
use crate::raw::{self, ARCS};
use crate::sync::per_thread;

const EXIT_PATIENCE: Duration = Duration::from_secs(1);
/// How long a fork waits for a destructor that the library's thread is running.
const FORK_PATIENCE: Duration = Duration::from_millis(200);

#[inline]
pub(super) fn install_hooks() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(raw::install_process_hooks);
}

fn has_destructors() -> bool {
    SWEEP.queues[ORDERED].lock().len() > 0 || !SWEEP.backlog.lock().is_idle()
}

/// Repeats `attempt`, which is told when it has its last chance.
fn within<R>(patience: Duration, attempt: impl Fn(bool) -> Option<R>) -> R {
    let start = Instant::now();
    loop {
        match attempt(start.elapsed() >= patience) {
            Some(result) => return result,
            None => std::thread::sleep(Duration::from_micros(100)),
        }
    }
}

/// Releases the hosts that are already dead. By now this thread's thread-locals are gone, and it may
/// hold locks, so that is done on a new one.
pub(crate) fn at_exit() {
    static IS_RELEASED: AtomicBool = AtomicBool::new(false);

    fn release() {
        let mut panic = FirstPanic::default();
        SWEEP.collect(&ARCS, None, &mut panic);
        panic.dismiss();
        IS_RELEASED.store(true, Release);
    }

    // A destructor, or the hook for its panic, may be what is exiting.
    SWEEP.backlog.lock().abandon_own_job();
    if !has_destructors() {
        return;
    }
    if thread::is_refused() {
        release();
    } else if raw::spawn(release) {
        within(EXIT_PATIENCE, |is_late| (is_late || IS_RELEASED.load(Acquire)).then_some(()));
    }
}

type Locks = (MutexGuard<'static, Threads>, MutexGuard<'static, State<Atomic>>);

per_thread! {
    static HELD_FOR_FORK: Cell<ManuallyDrop<Option<Locks>>> = Cell::new(ManuallyDrop::new(None));
}

/// Brings the library's thread to rest, so that the child inherits none of its locks. Hosts that are
/// dead go to the backlog, so that the child can leave them to the parent.
pub(crate) fn before_fork() {
    if has_destructors() {
        SWEEP.seal();
        SWEEP.turn(&ARCS, Driver::Finder, &mut FirstPanic::default()).scan();
    }
    let threads = within(FORK_PATIENCE, |is_late| {
        SWEEP.is_forking.store(true, Relaxed);
        Some(thread::threads()).filter(|threads| is_late || threads.asleep == threads.running)
    });
    HELD_FOR_FORK.with(|held| held.set(ManuallyDrop::new(Some((threads, SWEEP.backlog.lock())))));
}

pub(crate) fn after_fork(is_child: bool) {
    let locks = ManuallyDrop::into_inner(HELD_FOR_FORK.with(Cell::take));
    SWEEP.is_forking.store(false, Relaxed);
    if let (Some((mut threads, mut backlog)), true) = (locks, is_child) {
        threads.forget_all();
        backlog.forget_all();
        SWEEP.backlog.publish(&mut backlog);
    }
}
