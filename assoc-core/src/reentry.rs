//! Turns code that would re-enter one property for ever into a panic with that property's name.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::raw::Name;
use crate::sync::per_thread;

/// Work stealing can re-enter a body that has no cycle, so a few times prove nothing.
const MAX_REENTRIES: u32 = 20;
/// Retries after which an update looks at who causes them.
pub(crate) const SUSPICIOUS_RETRIES: u32 = 100;
const MAX_OWN_RETRIES: u32 = 1000;

/// The bodies that this thread is inside. It remembers one cell, chosen afresh each time that the
/// depth doubles, so finding a cycle costs the same at any depth.
#[derive(Clone, Copy)]
struct Descent {
    depth: usize,
    landmark: usize,
    reentries: u32,
    has_met_landmark: bool,
}

per_thread! {
    static DESCENT: Cell<Descent> = Cell::new(Descent { depth: 0, landmark: 0, reentries: 0, has_met_landmark: false });
    /// The cell that this thread is watching, until it writes it.
    static WATCHED: Cell<usize> = Cell::new(0);
}

/// Held while a cell's body runs.
pub(crate) struct InBody(Descent);

impl InBody {
    #[inline]
    pub(crate) fn enter(cell: usize, name: Name) -> Self {
        let outer = DESCENT.with(Cell::get);
        let mut inner = Descent { depth: outer.depth + 1, ..outer };
        if cell == outer.landmark {
            (inner.reentries, inner.has_met_landmark) = (outer.reentries + 1, true);
            assert!(
                inner.reentries < MAX_REENTRIES,
                "property `{name}` needs its own value: its body uses it"
            );
        } else if inner.depth.is_power_of_two() {
            if !outer.has_met_landmark {
                (inner.landmark, inner.reentries) = (cell, 0);
            }
            inner.has_met_landmark = false;
        }
        DESCENT.with(|descent| descent.set(inner));
        Self(outer)
    }
}

impl Drop for InBody {
    #[inline]
    fn drop(&mut self) {
        DESCENT.with(|descent| descent.set(self.0));
    }
}

/// How many threads are watching a cell. It spares every other write a thread-local.
static WATCHERS: AtomicUsize = AtomicUsize::new(0);

#[inline(always)]
pub(crate) fn note_write(cell: usize) {
    if WATCHERS.load(Relaxed) != 0 {
        crate::hint::out_of_line(move || {
            WATCHED.with(|watched| (watched.get() == cell).then(|| watched.set(0)))
        });
    }
}

/// Counts the retries of one update that its own thread causes.
pub(crate) struct OwnWrites {
    cell: usize,
    count: u32,
    outer: usize,
}

impl OwnWrites {
    #[cold]
    pub(crate) fn watch(cell: usize) -> Self {
        WATCHERS.fetch_add(1, Relaxed);
        Self { cell, count: 0, outer: WATCHED.with(|watched| watched.replace(cell)) }
    }

    #[cold]
    pub(crate) fn retry(&mut self, name: Name) {
        self.count += u32::from(WATCHED.with(|watched| watched.replace(self.cell)) == 0);
        assert!(
            self.count < MAX_OWN_RETRIES,
            "the closure that updates property `{name}` writes it every time, so the update can never finish: return the new value instead"
        );
    }
}

impl Drop for OwnWrites {
    fn drop(&mut self) {
        WATCHED.with(|watched| watched.set(self.outer));
        WATCHERS.fetch_sub(1, Relaxed);
    }
}
