//! Hosts that are identified by `Eq` and `Hash`. Each gets a number, which is its row under every key.
//!
//! No user code runs under a lock here, so a handle's traits may panic, or use the scope.

use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Release};

use foldhash::fast::RandomState;

use super::hints::{Hints, MAX_ROWS, Passes, UNBOUNDED};
use super::lock::Lock;
use super::numbered::{CHUNK, Chunks};
use super::versions::Versions;
use crate::panics::FirstPanic;
use crate::sync::AtomicUsize;

pub(super) struct Interner<H> {
    /// Seeded at random, because handles, unlike addresses, may come from a program's input.
    hasher: RandomState,
    hints: Versions<Hints>,
    handles: Chunks,
    len: AtomicUsize,
    /// With each handle's hash.
    writer: Lock<(Passes, Vec<u64>)>,
    is_local: bool,
    marker: PhantomData<*mut H>,
}

impl<H> Interner<H> {
    /// # Safety
    ///
    /// If `is_local`, only one thread uses it.
    pub(super) unsafe fn new(is_local: bool) -> Self {
        let (hasher, writer) = (RandomState::default(), Lock::new(Default::default()));
        let (handles, len) = (Chunks::new(), AtomicUsize::new(0));
        Self { hasher, hints: Versions::new(), handles, len, writer, is_local, marker: PhantomData }
    }

    /// # Safety
    ///
    /// The number's chunk has been published to this thread.
    #[inline(always)]
    unsafe fn place(&self, number: usize) -> *mut H {
        // SAFETY: passed on to the caller.
        unsafe { self.handles.get(number).unwrap_unchecked().cast::<H>().add(number % CHUNK).as_ptr() }
    }

    /// Those that are there now, in the order of their numbers.
    pub(super) fn iter(&self) -> impl Iterator<Item = &H> {
        // SAFETY: the length is published after the handle.
        (0..self.len()).map(|number| unsafe { &*self.place(number) })
    }
}

impl<H: Eq + Hash + Clone> Interner<H> {
    #[inline(always)]
    pub(super) fn find(&self, handle: &H) -> Option<usize> {
        self.search(self.hasher.hash_one(handle), handle)
    }

    #[inline(always)]
    fn search(&self, hash: u64, handle: &H) -> Option<usize> {
        // SAFETY: a hint is published after its handle.
        let check = move |number| (unsafe { &*self.place(number) } == handle).then_some(number);
        self.hints.get()?.find(hash, check)
    }

    #[inline]
    pub(super) fn intern(&self, handle: &H) -> usize {
        let hash = self.hasher.hash_one(handle);
        let (mut copy, mut rivals) = (None, 0);
        loop {
            if rivals > 0 {
                if let Some(number) = self.search(hash, handle) {
                    return number;
                }
            }
            copy = copy.or_else(|| Some(handle.clone()));
            // SAFETY: by the contract of `new`; `add` runs no user code.
            match unsafe {
                self.writer.with(self.is_local, |writer| self.add(writer, hash, rivals, &mut copy))
            } {
                Ok(number) => return number,
                Err(now) => rivals = now,
            }
        }
    }

    /// Adds the handle, unless more than `rivals` have its hash: the caller has compared only so many.
    #[inline]
    fn add(
        &self,
        writer: &mut (Passes, Vec<u64>),
        hash: u64,
        rivals: usize,
        handle: &mut Option<H>,
    ) -> Result<usize, usize> {
        let (passes, hashes) = writer;
        let hints = match self.hints.get() {
            Some(hints) if hashes.len() < hints.capacity() => hints,
            _ => self.grow(passes, hashes),
        };
        let mut now = 0;
        hints.find(hash, |number| {
            now += usize::from(hashes[number] == hash);
            None::<()>
        });
        let handle = handle.take_if(|_| now == rivals).ok_or(now)?;
        let number = hashes.len();
        if number % CHUNK == 0 {
            self.handles.set(number, NonNull::from(Box::leak(Box::<[H]>::new_uninit_slice(CHUNK))).cast());
        }
        // SAFETY: the chunk is there, and no reader knows of this number yet.
        unsafe { self.place(number).write(handle) };
        hashes.push(hash);
        self.len.store(hashes.len(), Release);
        hints.insert(passes, hash, Some(number));
        Ok(number)
    }

    #[cold]
    fn grow(&self, passes: &mut Passes, hashes: &[u64]) -> &Hints {
        assert!(
            hashes.len() < MAX_ROWS,
            "a scope takes at most {MAX_ROWS} handles or unsized hosts of one type"
        );
        let hints = Hints::new((2 * hashes.len()).clamp(64, MAX_ROWS), UNBOUNDED);
        *passes = Passes::default();
        for (number, &hash) in hashes.iter().enumerate() {
            hints.insert(passes, hash, Some(number));
        }
        self.hints.publish(hints)
    }
}

/// An interner of any type.
pub(super) trait AnyInterner {
    fn len(&self) -> usize;
}

impl<H> AnyInterner for Interner<H> {
    fn len(&self) -> usize {
        self.len.load(Acquire)
    }
}

impl<H> Drop for Interner<H> {
    fn drop(&mut self) {
        let (len, mut panic) = (self.len(), FirstPanic::default());
        for first in (0..len).step_by(CHUNK) {
            // SAFETY: the chunk came from a box, and its handles below the length are initialised.
            unsafe {
                let mut chunk = Box::from_raw(self.place(first).cast::<[MaybeUninit<H>; CHUNK]>());
                chunk
                    .iter_mut()
                    .take(len - first)
                    .for_each(|handle| panic.catch(|| handle.assume_init_drop()));
            }
        }
    }
}
