//! The system allocator, which also counts the whole process's bytes while asked to.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicUsize};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// How many measurements are under way. With none, an allocation writes nothing shared.
static MEASURING: AtomicUsize = AtomicUsize::new(0);
static BYTES: AtomicIsize = AtomicIsize::new(0);
static HAS_STARTED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// The main thread, unless it measures. In a test it is the harness's, and allocates when it likes.
    static IS_IGNORED: Cell<bool> = const { Cell::new(false) };
}

struct Counting;

fn count(bytes: isize) {
    if !HAS_STARTED.load(Relaxed) {
        HAS_STARTED.store(true, Relaxed);
        IS_IGNORED.set(true);
    }
    if MEASURING.load(Relaxed) > 0 && !IS_IGNORED.get() {
        BYTES.fetch_add(bytes, Relaxed);
    }
}

// SAFETY: forwards to the system allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(memory, layout) }
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(memory, layout, size) }
    }
}

/// The bytes that all threads requested, less those that they freed, while `work` ran. Calls may nest.
/// A test that uses this needs a process of its own.
pub fn bytes_kept_by(work: impl FnOnce()) -> isize {
    IS_IGNORED.set(false);
    MEASURING.fetch_add(1, SeqCst);
    let before = BYTES.load(SeqCst);
    work();
    MEASURING.fetch_sub(1, SeqCst);
    BYTES.load(SeqCst) - before
}
