//! When a dead host's values go, and on which thread.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use assoc_core::{Key, Object, Sweeper, collect, policy, stats, sweep_inline};

use crate::isolate::{eventually, isolated, output_of};
use crate::mortals::{FEW, HOOK, VALUE, bystanders, on_release, peak, tagged};
use crate::scale::many;
use crate::tracked::{Census, ThreadBound, Tracked, on_drop};

static NOTE: Key<String> = Key::new();

/// As `on_release`, but returns once another thread is inside that destructor.
fn start_releasing(action: impl FnOnce() + Send + 'static) {
    let (sender, started) = mpsc::channel();
    on_release(move || (sender.send(()).unwrap(), action()).1);
    started.recv().unwrap();
}

#[test]
fn an_idle_program_releases_young_and_old_hosts_on_the_librarys_thread() {
    isolated(|| {
        let (sender, released) = mpsc::channel();
        let report = move || sender.send(thread::current().name().map(str::to_owned)).unwrap();
        let old = Arc::new(0);
        HOOK.set(&old, Some(on_drop(report.clone())));
        let _live = bystanders(5000);
        on_release(report);
        drop(old);
        assert_eq!(released.iter().flatten().collect::<Vec<_>>(), ["assoc-sweeper"; 2]);

        NOTE.set(&Arc::new(0), Some("plain".into()));
        eventually(|| stats().hosts == 5000);
    });
}

#[test]
fn destructors_that_want_the_writers_lock_hold_up_nothing() {
    static POOL: Mutex<usize> = Mutex::new(0);

    isolated(|| {
        let pool = POOL.lock().unwrap();
        (0..2000).for_each(|_| on_release(|| *POOL.lock().unwrap() += 1));
        assert_eq!(*pool, 0);
        drop(pool);
        eventually(|| *POOL.lock().unwrap() == 2000);
    });
}

#[test]
fn a_value_that_must_not_be_dropped_in_async_code_is_not() {
    static RUNTIME: Key<Arc<(tokio::runtime::Runtime, Tracked)>, policy::Retain> = Key::new();

    isolated(|| {
        let (census, runtime) =
            (Census::default(), || tokio::runtime::Builder::new_current_thread().build().unwrap());
        let values: Vec<_> = (0..50).map(|_| Arc::new((runtime(), census.value(0)))).collect();
        runtime()
            .block_on(async { values.into_iter().for_each(|value| RUNTIME.set(&Arc::new(0), Some(value))) });
        eventually(|| census.alive() == 0);
    });
}

#[test]
fn a_destructors_panic_is_reported_and_reaches_no_writer() {
    let output = output_of(|| {
        let census = Census::default();
        for value in (0..300).map(|_| census.value(7)) {
            on_release(move || panic!("bomb {}", { value }.id));
        }
        eventually(|| census.alive() == 0);
    });
    assert_eq!(output.matches("bomb 7").count(), 300);
}

#[test]
#[cfg(unix)]
fn the_dead_hold_few_descriptors_even_while_one_destructor_is_stuck() {
    static FILE: Key<Arc<std::fs::File>, policy::Retain> = Key::new();
    static LENT: Key<std::fs::File, policy::Lazy> = Key::new();

    isolated(|| {
        // SAFETY: the pointer is to a whole `rlimit`.
        assert_eq!(
            unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: 1024, rlim_max: 1024 }) },
            0
        );
        let open = || std::fs::File::open("/dev/null").unwrap();
        let churn = || {
            for _ in 0..many() / 2 {
                FILE.set(&Arc::new(0), Some(open().into()));
                LENT.get_or_init(&Arc::new(0), open);
            }
        };
        churn();
        let (_unstick, stuck) = mpsc::channel::<()>();
        start_releasing(move || _ = stuck.recv());
        churn();
    });
}

#[test]
fn slow_destructors_hold_a_writer_back_while_another_thread_collects() {
    isolated(|| {
        let (census, is_done) = (Census::default(), AtomicBool::new(false));
        thread::scope(|threads| {
            threads.spawn(|| eventually(|| (collect(), is_done.load(SeqCst)).1));
            let slow = |value| on_release(move || (thread::sleep(Duration::from_micros(20)), drop(value)).1);
            let peak = peak(&census, 5000, || slow(census.value(0)));
            is_done.store(true, SeqCst);
            assert!(peak <= FEW, "{peak}");
        });
    });
}

#[test]
fn collect_waits_for_a_destructor_in_flight() {
    static FINISHED: AtomicBool = AtomicBool::new(false);

    isolated(|| {
        start_releasing(|| (thread::sleep(Duration::from_millis(50)), FINISHED.store(true, SeqCst)).1);
        collect();
        assert!(FINISHED.load(SeqCst));
    });
}

#[test]
fn collect_in_a_body_does_not_wait_for_a_destructor_that_needs_its_value() {
    static LENT: Key<u32, policy::Lazy> = Key::new();

    isolated(|| {
        for is_in_flight in [true, false] {
            let (host, (sender, read)) = (Arc::new(Object::new(0)), mpsc::channel());
            let theirs = host.clone();
            let reader = move || sender.send(*LENT.get_or_init(&*theirs, || 0)).unwrap();
            LENT.get_or_init(&*host, || {
                if is_in_flight {
                    start_releasing(reader)
                } else {
                    on_release(reader)
                }
                collect();
                7
            });
            assert_eq!(read.recv(), Ok(7));
        }
    });
}

#[test]
fn a_stuck_collect_stops_no_other_sweep() {
    isolated(|| {
        sweep_inline();
        let (census, meeting) = (Census::default(), Arc::new(Barrier::new(2)));
        let theirs = meeting.clone();
        on_release(move || _ = (theirs.wait(), theirs.wait()));
        let collector = thread::spawn(collect);
        meeting.wait();
        assert!(peak(&census, 5000, || drop(tagged(&census))) <= FEW);
        meeting.wait();
        collector.join().unwrap();
    });
}

#[test]
fn a_sweeper_has_the_thread_run_even_after_sweep_inline() {
    isolated(|| {
        sweep_inline();
        let _sweeper = Sweeper::start(Duration::from_millis(1));
        start_releasing(|| {});
    });
}

#[test]
fn an_rc_in_a_threads_own_thread_local_is_released_when_that_exits() {
    thread_local!(static KEPT: RefCell<Option<Rc<u8>>> = const { RefCell::new(None) });

    isolated(|| {
        let census = Census::default();
        for is_registered_first in [true, false] {
            let value = census.value(0);
            let keep = move || {
                if is_registered_first {
                    KEPT.set(None);
                }
                let host = Rc::new(0);
                VALUE.set(&host, Some(value));
                KEPT.set(Some(host));
            };
            thread::spawn(keep).join().unwrap();
            assert_eq!((census.alive(), stats().hosts), (0, 0));
        }
    });
}

#[test]
fn an_rc_hosts_values_are_dropped_by_its_own_thread() {
    isolated(|| {
        static LOCAL: Key<Rc<(ThreadBound, Tracked)>, policy::Retain, policy::Nonatomic> = Key::new();
        let census = Census::default();
        let theirs = census.clone();
        let owner = thread::spawn(move || {
            for _ in 0..20_000 {
                LOCAL.set(&Rc::new(0), Some(Rc::new((ThreadBound::new(), theirs.value(0)))));
            }
        });
        while !owner.is_finished() {
            NOTE.set(&Arc::new(0), Some(stats().to_string()));
            collect();
        }
        owner.join().unwrap();
        assert_eq!(census.alive(), 0);
    });
}

#[test]
fn rc_hosts_that_destructors_make_at_a_threads_exit_are_released_too() {
    isolated(|| {
        let census = Census::default();
        let value = census.value(0);
        let tag_another = move || VALUE.set(&Rc::new(0), Some(value));
        thread::spawn(|| HOOK.set(&Rc::new(0), Some(on_drop(tag_another)))).join().unwrap();
        assert_eq!(census.alive(), 0);
    });
}

#[test]
fn a_sweepers_guard_may_itself_be_a_value() {
    isolated(|| {
        static GUARD: Key<Arc<(Sweeper, mpsc::Sender<()>)>, policy::Retain> = Key::new();
        for is_collected_here in [true, false] {
            let (sender, released) = mpsc::channel();
            GUARD.set(&Arc::new(0), Some(Arc::new((Sweeper::start(Duration::ZERO), sender))));
            is_collected_here.then(collect);
            assert!(released.recv().is_err());
        }
    });
}
