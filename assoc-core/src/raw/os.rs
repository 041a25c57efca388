//! What the sweep needs of the operating system: a quiet thread, and hooks for exits and forks.

use std::ptr::NonNull;

use super::threading::Nonatomic;
use crate::sweep::{self, Kind, Sweep};

fn spawn_with_std(run: fn()) -> bool {
    std::thread::Builder::new().name("assoc-sweeper".into()).spawn(run).is_ok()
}

/// Starts a named thread, and says whether it could.
#[cfg(not(all(unix, not(miri))))]
pub(crate) fn spawn(run: fn()) -> bool {
    !cfg!(miri) && spawn_with_std(run)
}

/// Starts a named thread, and says whether it could.
///
/// It has all signals blocked, so that it takes none that the program waits for. And it is started
/// from a bare thread, so that it inherits no test's output capture, and needs none of the caller's
/// thread-locals, which are gone at exit.
#[cfg(all(unix, not(miri)))]
pub(crate) fn spawn(run: fn()) -> bool {
    use std::mem::MaybeUninit;

    extern "C" fn start(task: *mut libc::c_void) -> *mut libc::c_void {
        // SAFETY: it is the pair below, which nothing else uses until this thread has been joined.
        let (run, has_started) = unsafe { &mut *task.cast::<(fn(), bool)>() };
        *has_started = spawn_with_std(*run);
        task
    }

    let (mut task, mut thread) = ((run, false), MaybeUninit::uninit());
    let (mut all, mut old) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: each pointer is to a local of the right type, and is read only after a call has written it.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), old.as_mut_ptr());
        if libc::pthread_create(thread.as_mut_ptr(), std::ptr::null(), start, (&raw mut task).cast()) == 0 {
            libc::pthread_join(thread.assume_init(), std::ptr::null_mut());
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, old.as_ptr(), std::ptr::null_mut());
    }
    task.1
}

pub(crate) fn install_process_hooks() {
    #[cfg(all(any(unix, windows), not(miri)))]
    {
        extern "C" fn at_exit() {
            sweep::at_exit();
        }
        // SAFETY: it takes any function.
        unsafe { libc::atexit(at_exit) };
    }
    #[cfg(all(unix, not(miri), not(target_os = "emscripten")))]
    {
        extern "C" fn before() {
            sweep::before_fork();
        }
        extern "C" fn after<const IS_CHILD: bool>() {
            sweep::after_fork(IS_CHILD);
        }
        // SAFETY: it takes any functions.
        unsafe { libc::pthread_atfork(Some(before), Some(after::<false>), Some(after::<true>)) };
    }
}

/// One thread's sweep of its `Rc` hosts, and how often its exit has been put off.
type Own = (Sweep<Nonatomic>, std::cell::Cell<u8>);

/// Passes `work` this thread's sweep, if it has one or `may_make` one.
#[inline(always)]
pub(crate) fn with_own_sweep<R>(may_make: bool, work: impl FnOnce(&Sweep<Nonatomic>) -> R) -> Option<R> {
    let own = slot::get().or_else(|| may_make.then(make_own))?;
    // SAFETY: only `finish` frees it, as the thread exits, and no call of this is under way then.
    Some(work(unsafe { &own.as_ref().0 }))
}

#[cold]
fn make_own() -> NonNull<Own> {
    let own = NonNull::from(Box::leak(Box::new((Sweep::new(Kind::Rcs), 0.into()))));
    slot::set(Some(own));
    // Fails once the thread's exit has begun.
    _ = GUARD.try_with(|guard| guard.0.set(Some(own)));
    own
}

thread_local! {
    static GUARD: Guard = const { Guard(std::cell::Cell::new(None)) };
}

/// Runs among the program's own thread-locals, and on the main thread too.
struct Guard(std::cell::Cell<Option<NonNull<Own>>>);

impl Drop for Guard {
    fn drop(&mut self) {
        if cfg!(unix) {
            with_own_sweep(false, sweep::finish_thread);
        } else if let Some(own) = self.0.get() {
            // SAFETY: nothing else finishes it on these systems.
            unsafe { finish(own, 0) };
        }
    }
}

/// Releases the dead. While any host is live, it stays in the slot for up to `delays` more calls.
/// After that such hosts are leaked, because another destructor may yet use them.
///
/// # Safety
///
/// It is this thread's, which is exiting.
unsafe fn finish(own: NonNull<Own>, delays: u8) {
    slot::set(Some(own));
    // SAFETY: passed on to the caller. It came from a box, and leaves the slot before it is freed.
    unsafe {
        let (sweep, delayed) = own.as_ref();
        if !sweep::finish_thread(sweep) || delayed.replace(delayed.get() + 1) >= delays {
            slot::set(None);
            drop(Box::from_raw(own.as_ptr()));
        }
    }
}

/// A POSIX key. Its destructor runs after native thread-locals', which may hold the last handles of
/// hosts; where there are none of those, it runs in rounds with std's own keys.
#[cfg(unix)]
mod slot {
    use std::ptr::{self, NonNull};
    use std::sync::LazyLock;

    use super::Own;

    /// POSIX promises four rounds, and std's `thread::current` fails in the last ones.
    const DELAYS: u8 = 1;

    static KEY: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
        unsafe extern "C" fn finish(own: *mut libc::c_void) {
            // SAFETY: the system passes what `set` stored, never null, as that thread exits.
            unsafe { super::finish(NonNull::new_unchecked(own.cast()), DELAYS) };
        }
        let mut key = 0;
        // SAFETY: the pointer is to a local.
        let error = unsafe { libc::pthread_key_create(&raw mut key, Some(finish)) };
        assert_eq!(error, 0, "no thread-local key is left");
        key
    });

    #[inline]
    pub(super) fn get() -> Option<NonNull<Own>> {
        // SAFETY: the key has been created.
        NonNull::new(unsafe { libc::pthread_getspecific(*KEY) }.cast())
    }

    pub(super) fn set(own: Option<NonNull<Own>>) {
        // SAFETY: the key has been created.
        unsafe {
            libc::pthread_setspecific(*KEY, own.map_or(ptr::null(), |own| own.as_ptr().cast_const().cast()))
        };
    }
}

#[cfg(not(unix))]
mod slot {
    use std::cell::Cell;
    use std::ptr::NonNull;

    use super::Own;

    thread_local! {
        static OWN: Cell<Option<NonNull<Own>>> = const { Cell::new(None) };
    }

    #[inline]
    pub(super) fn get() -> Option<NonNull<Own>> {
        OWN.get()
    }

    pub(super) fn set(own: Option<NonNull<Own>>) {
        OWN.set(own);
    }
}
