//! Releasing dead hosts on request, or on a timer.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::release::Fault;
use crate::table::{Busy, global};

/// Releases the values of every `Arc` host that is dead, and of this thread's dead `Rc` hosts.
/// Returns how many hosts that was.
///
/// Memory stays bounded without it. Call it when a value must go *now*, or after a burst of hosts.
/// It follows chains, in which dropping one host's values kills another. It takes time in
/// proportion to all hosts, live ones too, and waits for any sweep on another thread. Called from a
/// destructor that a sweep is running, it does nothing.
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
/// If a value's destructor does, once all the others have been released.
pub fn collect() -> usize {
    global::collect(Busy::Wait, &mut Fault::default())
}

/// A thread that collects dead `Arc` hosts at intervals, until this guard is dropped.
///
/// Use one if values hold resources, and the program may stop making new hosts for a long time.
/// A destructor that panics there is reported by the panic hook, and the thread carries on.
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
/// assert!(receiver.recv().is_err()); // the sweeper has dropped the sender
/// ```
#[derive(Debug)]
#[must_use = "the sweeper stops as soon as this guard is dropped"]
pub struct Sweeper {
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Sweeper {
    /// Starts the thread, which waits for `period` before each collection.
    ///
    /// ```
    /// let sweeper = assoc_core::Sweeper::start(std::time::Duration::from_secs(60));
    /// drop(sweeper); // returns at once
    /// ```
    ///
    /// # Panics
    ///
    /// If the system cannot start a thread.
    #[track_caller]
    pub fn start(period: Duration) -> Self {
        let (stop, stopped) = mpsc::channel();
        let run = move || {
            while stopped.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                let mut fault = Fault::default();
                // Never waits: the other sweep may be dropping this very guard.
                global::collect(Busy::Skip, &mut fault);
                fault.dismiss();
            }
        };
        let thread = thread::Builder::new().name("assoc-sweeper".into()).spawn(run);
        Self { stop, thread: Some(thread.expect("cannot start the sweeper's thread")) }
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        // The guard may be a value that the sweeper itself is releasing.
        if let Some(thread) =
            self.thread.take().filter(|thread| thread.thread().id() != thread::current().id())
        {
            let _ = thread.join();
        }
    }
}
