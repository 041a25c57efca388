//! The library's thread as the process sees it: its life, signals, exit and fork.

#![cfg(target_os = "linux")]

use std::io::{BufWriter, Stdout, Write, stdout};
use std::rc::Rc;
use std::sync::{Arc, Mutex, mpsc};
use std::{fs, process, thread};

use assoc_core::{Key, Object, Scope, collect, policy, sweep_inline};

use crate::isolate::{PASSED, eventually, isolated, output_of};
use crate::mortals::{HOOK, bystanders, on_release, tagged};
use crate::tracked::{Census, on_drop};

static NOTE: Key<String> = Key::new();

/// The status of each of the library's threads.
fn sweepers() -> Vec<String> {
    let tasks = fs::read_dir("/proc/self/task").unwrap();
    let statuses = tasks.filter_map(|task| fs::read_to_string(task.ok()?.path().join("status")).ok());
    statuses.filter(|status| status.contains("assoc-sweeper")).collect()
}

fn thread_count() -> usize {
    fs::read_dir("/proc/self/task").unwrap().count()
}

/// A host whose value holds `text` until it is dropped.
fn with_unflushed(text: &str) -> Arc<u8> {
    static LOG: Key<Mutex<BufWriter<Stdout>>, policy::Lazy> = Key::new();
    let host = Arc::new(0);
    writeln!(LOG.get_or_init(&host, || BufWriter::new(stdout()).into()).lock().unwrap(), "{text}").unwrap();
    host
}

#[test]
fn the_thread_runs_only_while_there_are_arc_hosts() {
    isolated(|| {
        let (before, scope, note) = (thread_count(), Scope::new(), || Some("note".to_owned()));
        NOTE.set(&Object::new(0), note());
        NOTE.set(&Rc::new(0), note());
        NOTE.set(&scope.of_shared(&Arc::new(0)), note());
        assert_eq!(NOTE.get(&Arc::new(0)), None);
        collect();
        assert_eq!(thread_count(), before);
        for _ in 0..2 {
            let host = Arc::new(0);
            NOTE.set(&host, note());
            eventually(|| sweepers().len() == 1);
            drop(host);
            eventually(|| sweepers().is_empty());
        }
    });
}

#[test]
fn sweep_inline_starts_no_thread() {
    isolated(|| {
        sweep_inline();
        let before = thread_count();
        let _hosts = bystanders(1000);
        assert_eq!(thread_count(), before);
    });
}

#[test]
fn the_thread_takes_no_signal_and_its_starter_still_does() {
    fn blocks_sigterm() -> bool {
        let mut mask = std::mem::MaybeUninit::zeroed();
        // SAFETY: the pointer is to a whole set, and nothing is changed.
        unsafe {
            libc::pthread_sigmask(libc::SIG_BLOCK, std::ptr::null(), mask.as_mut_ptr());
            libc::sigismember(mask.as_ptr(), libc::SIGTERM) == 1
        }
    }

    isolated(|| {
        let (sender, theirs) = mpsc::channel();
        on_release(move || sender.send(blocks_sigterm()).unwrap());
        assert_eq!((blocks_sigterm(), theirs.recv()), (false, Ok(true)));
    });
}

#[test]
fn exit_releases_the_dead_and_not_the_live() {
    let output = output_of(|| {
        std::mem::forget(with_unflushed("still live"));
        with_unflushed("already dead");
    });
    assert!(output.contains("already dead") && !output.contains("still live"), "{output}");
}

#[test]
fn exit_releases_the_dead_with_no_thread_too() {
    assert!(output_of(|| _ = (sweep_inline(), with_unflushed("already dead"))).contains("already dead"));
}

#[test]
fn exit_does_not_wait_for_ever_for_a_destructor() {
    isolated(|| on_release(|| eventually(|| false)));
}

#[test]
fn a_panic_hook_may_exit_while_a_sweep_runs_a_destructor() {
    let output = output_of(|| {
        std::panic::set_hook(Box::new(|_| process::exit(PASSED)));
        let log = with_unflushed("flushed");
        on_release(move || panic!("{:?}", drop(log)));
        loop {
            thread::park();
        }
    });
    assert!(output.contains("flushed"), "{output}");
}

#[test]
fn a_panic_hook_may_exit_while_an_rc_sweep_runs_a_destructor() {
    isolated(|| {
        std::panic::set_hook(Box::new(|_| process::exit(PASSED)));
        HOOK.set(&Rc::new(0), Some(on_drop(|| panic!())));
        collect();
        process::abort();
    });
}

#[test]
fn a_forked_child_sweeps_its_own_hosts_and_flushes_none_of_its_parents() {
    let output = output_of(|| {
        let census = Census::default();
        for _ in 0..10 {
            (0..300).for_each(|_| drop(tagged(&Census::default())));
            with_unflushed("before the fork");
            // SAFETY: no other thread of this test holds a lock that the child takes.
            let child = unsafe { libc::fork() };
            if child == 0 {
                (0..1000).for_each(|_| drop(tagged(&census)));
                eventually(|| census.alive() == 0);
                with_unflushed("in the child");
                process::exit(0);
            }
            let mut status = -1;
            // SAFETY: the pointer is to a local.
            assert_eq!((unsafe { libc::waitpid(child, &raw mut status, 0) }, status), (child, 0));
        }
    });
    assert_eq!(
        ["before the fork", "in the child"].map(|text| output.matches(text).count()),
        [10, 10],
        "{output}"
    );
}
