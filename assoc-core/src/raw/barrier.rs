//! Orders a dead `Arc`'s last uses before its release. `docs/internals.md` has the whole argument.
//!
//! Dropping the last `Arc` zeroes the count with release ordering, so an acquire fence would do.
//! But `Arc::try_unwrap` and `Arc::make_mut` zero it without, and `make_mut` revives the allocation
//! if it then sees the tether gone. Where the processor may reorder those accesses, a process-wide
//! barrier supplies the fence that the other thread left out.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicUsize, fence};
use std::time::Duration;

pub(super) const IS_NEEDED: bool = !cfg!(any(
    target_arch = "x86",
    target_arch = "x86_64",
    target_arch = "s390x",
    target_family = "wasm",
    miri
));

/// Where the system has no barrier or refuses it, this is thousands of times as long as a
/// processor can delay an access.
const GRACE: Duration = Duration::from_millis(1);

static STARTED: AtomicUsize = AtomicUsize::new(0);
static FINISHED: AtomicUsize = AtomicUsize::new(0);

/// A moment, after which a barrier may have to pass. One barrier serves all earlier tickets.
#[derive(Clone, Copy)]
pub(super) struct Ticket(usize);

impl Ticket {
    #[inline]
    pub(super) fn now(is_needed: bool) -> Self {
        Self(if is_needed { STARTED.fetch_add(0, AcqRel) } else { 0 })
    }

    pub(super) fn wait(self) {
        if FINISHED.load(Acquire) > self.0 {
            return;
        }
        let number = STARTED.fetch_add(1, AcqRel).wrapping_add(1);
        fence(SeqCst);
        if !interrupt_all_threads() {
            std::thread::sleep(GRACE);
        }
        fence(SeqCst);
        FINISHED.fetch_max(number, Release);
    }
}

/// Not Android, whose older versions kill a process for asking.
#[cfg(all(target_os = "linux", not(any(target_arch = "x86", target_arch = "x86_64"))))]
fn interrupt_all_threads() -> bool {
    use rustix::thread::MembarrierCommand::{PrivateExpedited, RegisterPrivateExpedited};
    use rustix::thread::membarrier;

    static IS_REGISTERED: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    *IS_REGISTERED.get_or_init(|| membarrier(RegisterPrivateExpedited).is_ok())
        && membarrier(PrivateExpedited).is_ok()
}

#[cfg(all(windows, not(any(target_arch = "x86", target_arch = "x86_64"))))]
fn interrupt_all_threads() -> bool {
    // SAFETY: it has no preconditions.
    unsafe { windows_sys::Win32::System::Threading::FlushProcessWriteBuffers() };
    true
}

/// Asking for a thread's registers makes it stop.
#[cfg(all(target_vendor = "apple", target_arch = "aarch64"))]
fn interrupt_all_threads() -> bool {
    use mach2::structs::arm_thread_state64_t as Registers;

    // SAFETY: each call gets buffers of the sizes that it is told. The list and its ports are ours to free.
    unsafe {
        let (task, mut threads, mut count) = (mach2::traps::mach_task_self(), std::ptr::null_mut(), 0);
        if mach2::task::task_threads(task, &raw mut threads, &raw mut count)
            != mach2::kern_return::KERN_SUCCESS
        {
            return false;
        }
        let list = std::slice::from_raw_parts(threads, count as usize);
        for &thread in list {
            let (mut state, mut len) = (Registers::new(), Registers::count());
            // It fails only for a thread that has ended.
            let flavor = mach2::thread_status::ARM_THREAD_STATE64;
            mach2::thread_act::thread_get_state(thread, flavor, (&raw mut state).cast(), &raw mut len);
            mach2::mach_port::mach_port_deallocate(task, thread);
        }
        mach2::vm::mach_vm_deallocate(task, threads.addr() as u64, size_of_val(list) as u64);
    }
    true
}

#[cfg(not(any(
    all(any(target_os = "linux", windows), not(any(target_arch = "x86", target_arch = "x86_64"))),
    all(target_vendor = "apple", target_arch = "aarch64")
)))]
fn interrupt_all_threads() -> bool {
    false
}
