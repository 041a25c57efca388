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

/// Bodies that are nested less deeply than this are only counted.
const SHALLOW: usize = 8;

/// One of the bodies that this thread is inside. It is chosen afresh each time that the depth doubles,
/// so finding a cycle costs the same at any depth.
#[derive(Clone, Copy)]
struct Landmark {
    cell: usize,
    reentries: u32,
    is_met: bool,
}

per_thread! {
    static DEPTH: Cell<usize> = Cell::new(0);
    static LANDMARK: Cell<Landmark> = Cell::new(Landmark { cell: 0, reentries: 0, is_met: false });
    /// The cell that this thread is watching, until it writes it.
    static WATCHED: Cell<usize> = Cell::new(0);
}

/// Held while a cell's body runs.
pub(crate) struct InBody {
    outer: Option<Landmark>,
}

impl InBody {
    #[inline]
    pub(crate) fn enter(cell: usize, name: Name) -> Self {
        let depth = DEPTH.with(Cell::get) + 1;
        let outer = (depth >= SHALLOW).then(|| Self::look_for_cycle(cell, name, depth));
        DEPTH.with(|own| own.set(depth));
        Self { outer }
    }

    fn look_for_cycle(cell: usize, name: Name, depth: usize) -> Landmark {
        let outer = LANDMARK.with(Cell::get);
        let inner = match outer {
            _ if cell == outer.cell => Landmark { cell, reentries: outer.reentries + 1, is_met: true },
            _ if !depth.is_power_of_two() => outer,
            Landmark { is_met: true, .. } => Landmark { is_met: false, ..outer },
            Landmark { is_met: false, .. } => Landmark { cell, reentries: 0, is_met: false },
        };
        assert!(inner.reentries < MAX_REENTRIES, "property `{name}` needs its own value: its body uses it");
        LANDMARK.with(|landmark| landmark.replace(inner))
    }
}

impl Drop for InBody {
    #[inline]
    fn drop(&mut self) {
        DEPTH.with(|depth| depth.set(depth.get() - 1));
        if let Some(outer) = self.outer {
            LANDMARK.with(|landmark| landmark.set(outer));
        }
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
