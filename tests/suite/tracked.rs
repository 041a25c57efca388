//! Probes of drops and panics.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, ThreadId};

/// Counts how many of its values are alive, and notices one that is dropped twice.
#[derive(Clone, Debug, Default)]
pub struct Census(Arc<AtomicUsize>);

impl Census {
    pub fn value(&self, id: u64) -> Tracked {
        self.0.fetch_add(1, SeqCst);
        Tracked { id, census: self.clone() }
    }

    pub fn alive(&self) -> usize {
        self.0.load(SeqCst)
    }
}

#[derive(Debug)]
pub struct Tracked {
    pub id: u64,
    census: Census,
}

impl Clone for Tracked {
    fn clone(&self) -> Self {
        self.census.value(self.id)
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        assert_ne!(self.census.0.fetch_sub(1, SeqCst), 0, "more drops than values");
    }
}

/// Runs a closure when it is dropped.
pub struct OnDrop(std::sync::Mutex<Option<Box<dyn FnOnce() + Send>>>);

pub fn on_drop(action: impl FnOnce() + Send + 'static) -> Arc<OnDrop> {
    Arc::new(OnDrop(Some(Box::new(action) as _).into()))
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0.get_mut().unwrap().take().unwrap()();
    }
}

/// Aborts if another thread drops it. A panic would not do: the library's thread catches those.
pub struct ThreadBound(ThreadId);

impl ThreadBound {
    pub fn new() -> Self {
        Self(thread::current().id())
    }
}

impl Drop for ThreadBound {
    fn drop(&mut self) {
        if self.0 != thread::current().id() {
            eprintln!("dropped by another thread");
            std::process::abort();
        }
    }
}

/// The message that `work` panics with.
#[track_caller]
pub fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).err().expect("no panic");
    payload
        .downcast::<String>()
        .map_or_else(|payload| payload.downcast::<&str>().unwrap().to_string(), |message| *message)
}
