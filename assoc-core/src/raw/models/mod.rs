//! loom runs the shipped code of every lock-free part, in all its interleavings. `scripts/loom` runs these.
//!
//! loom also reports any access to a cell that is not ordered after the last write, which is how a
//! missing acquire or release shows.

mod cells;
mod rows;

use loom::cell::UnsafeCell;
use loom::sync::Arc;
use loom::thread;

/// Runs two closures on what `new` makes, each on its own thread, and then `check` on their results.
pub(crate) fn race<S: 'static, A: 'static, B>(
    new: impl Fn() -> S + Send + Sync + 'static,
    first: fn(&S) -> A,
    second: impl Fn(&S) -> B + Send + Sync + 'static,
    check: impl Fn(&S, A, B) + Send + Sync + 'static,
) {
    loom::model(move || {
        let shared = Arc::new(new());
        let theirs = shared.clone();
        let other = thread::spawn(move || first(&theirs));
        let ours = second(&shared);
        check(&shared, other.join().unwrap(), ours);
    });
}

/// Plain data that one thread writes, and then publishes through the code under test.
#[derive(Default)]
struct Message(UnsafeCell<bool>);

impl Message {
    fn write(&self) {
        // SAFETY: loom checks it.
        self.0.with_mut(|written| unsafe { *written = true });
    }

    fn expect(&self) {
        // SAFETY: loom checks it.
        assert!(self.0.with(|written| unsafe { *written }));
    }
}
