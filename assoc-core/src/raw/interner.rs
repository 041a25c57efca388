//! Hosts that are identified by `Eq` and `Hash`. Each gets a number, which is its row under every key.
//!
//! No user code runs under a lock here, so a handle's traits may panic, or use the scope.

use std::hash::{BuildHasher, Hash};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use foldhash::fast::RandomState;

use super::column::AnyRow;
use super::hints::{Hints, MAX_ROWS, Passes};
use super::key::RawKey;
use super::lock::Lock;
use super::rows::{Cells, UNBOUNDED};
use super::schema::{Row, Schema};
use super::versions::Versions;
use crate::panics::FirstPanic;
use crate::sync::AtomicPtr;

pub(super) struct Interner<H> {
    /// Seeded at random, because handles, unlike addresses, may come from a program's input.
    hasher: RandomState,
    hints: Versions<Hints>,
    handles: boxcar::Vec<H>,
    /// With each handle's hash.
    writer: Lock<(Passes, Vec<u64>)>,
    is_local: bool,
}

impl<H> Interner<H> {
    /// # Safety
    ///
    /// If `is_local`, only one thread uses it.
    pub(super) unsafe fn new(is_local: bool) -> Self {
        let (hasher, writer) = (RandomState::default(), Lock::new(Default::default()));
        Self { hasher, hints: Versions::new(), handles: boxcar::Vec::new(), writer, is_local }
    }

    /// In the order of their numbers.
    pub(super) fn iter(&self) -> impl Iterator<Item = &H> {
        self.handles.iter().map(|(_, handle)| handle)
    }
}

impl<H: Eq + Hash + Clone> Interner<H> {
    #[inline(always)]
    pub(super) fn find(&self, handle: &H) -> Option<usize> {
        self.search(self.hasher.hash_one(handle), handle)
    }

    #[inline(always)]
    fn search(&self, hash: u64, handle: &H) -> Option<usize> {
        let check = |number| (self.handles.get(number)? == handle).then_some(number);
        self.hints.get()?.search(hash, UNBOUNDED, check).or_else(|| None)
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
        hints.search(hash, UNBOUNDED, |number| {
            now += usize::from(hashes[number] == hash);
            None::<()>
        });
        let handle = handle.take_if(|_| now == rivals).ok_or(now)?;
        hashes.push(hash);
        let number = self.handles.push(handle);
        hints.insert(passes, hash, Some(number), UNBOUNDED);
        Ok(number)
    }

    #[cold]
    fn grow(&self, passes: &mut Passes, hashes: &[u64]) -> &Hints {
        assert!(
            hashes.len() < MAX_ROWS,
            "a scope takes at most {MAX_ROWS} handles or unsized hosts of one type"
        );
        let hints;
        (hints, *passes) = Hints::new((4 * hashes.len()).clamp(32, MAX_ROWS));
        for (number, &hash) in hashes.iter().enumerate() {
            hints.insert(passes, hash, Some(number), UNBOUNDED);
        }
        self.hints.publish(hints);
        self.hints.get().expect("just published")
    }
}

/// An interner of any type.
pub(super) trait AnyInterner {
    fn len(&self) -> usize;
}

impl<H> AnyInterner for Interner<H> {
    fn len(&self) -> usize {
        self.handles.count()
    }
}

impl<H> Drop for Interner<H> {
    fn drop(&mut self) {
        if std::mem::needs_drop::<H>() {
            let mut panic = FirstPanic::default();
            std::mem::take(&mut self.handles).into_iter().for_each(|handle| panic.catch(|| drop(handle)));
        }
    }
}

const CHUNK: usize = 32;

/// One key's rows for the numbers of one interner. A chunk is all unset cells when it is published.
pub(super) struct NumberedRows {
    key: &'static RawKey,
    schema: &'static Schema,
    chunks: Versions<Box<[AtomicPtr<u8>]>>,
    owned: parking_lot::Mutex<Vec<Cells>>,
}

impl NumberedRows {
    pub(super) fn new(key: &'static RawKey, schema: &'static Schema) -> Self {
        Self { key, schema, chunks: Versions::new(), owned: parking_lot::Mutex::default() }
    }

    /// `row_size` is the schema's.
    #[inline(always)]
    pub(super) fn find(&self, number: usize, row_size: usize) -> Option<Row> {
        let cells = NonNull::new(self.chunks.get()?.get(number / CHUNK)?.load(Acquire))?;
        Some(Row::in_blocks(cells, number % CHUNK, row_size))
    }

    #[cold]
    pub(super) fn insert(&self, number: usize) -> Row {
        let (mut owned, row_size, at) = (self.owned.lock(), self.schema.row_size, number / CHUNK);
        if let Some(row) = self.find(number, row_size) {
            return row;
        }
        let old = self.chunks.get().map_or(&[][..], |chunks| chunks);
        if at >= old.len() {
            let copy = |at| {
                AtomicPtr::new(old.get(at).map_or(ptr::null_mut(), |old: &AtomicPtr<u8>| old.load(Relaxed)))
            };
            self.chunks.publish((0..2 * (at + 1)).map(copy).collect());
        }
        let cells = Cells::new(self.schema, CHUNK);
        // SAFETY: the cells are new.
        (0..CHUNK).for_each(|slot| unsafe { self.schema.init(Row::in_blocks(cells.0, slot, row_size)) });
        self.chunks.get().expect("published above")[at].store(cells.0.as_ptr(), Release);
        let row = Row::in_blocks(cells.0, number % CHUNK, row_size);
        owned.push(cells);
        row
    }
}

impl Drop for NumberedRows {
    fn drop(&mut self) {
        let (mut panic, needs_release) =
            (FirstPanic::default(), self.schema.columns().any(|(column, _)| column.needs_release));
        for cells in self.owned.get_mut().iter().filter(|_| needs_release) {
            for row in (0..CHUNK).map(|slot| Row::in_blocks(cells.0, slot, self.schema.row_size)) {
                // SAFETY: nothing borrows the rows, and their scope may drop their values here.
                unsafe { AnyRow::new(self.key, self.schema, row, false).release(&mut panic) };
            }
        }
    }
}
