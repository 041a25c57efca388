//! One shard of the read index: a hash table from address to record that is read without a lock.
//!
//! Slots come in groups of seven. A group's control word has a tag byte for each slot and, in its
//! top byte, a count of the entries that found the group full and went on to the next. So a miss
//! usually reads one word, and removing an entry moves no other.
//!
//! The table doubles by adding a part as large as all the others, and frees nothing before it is
//! dropped. Only doubling moves entries. A reader that overlaps it says [`Lookup::Unsure`].
//!
//! A reader looks only for a host that it borrows. That entry cannot be removed meanwhile, and any
//! earlier entry for its address was removed before the address could be reused.
//!
//! Orderings:
//! - An entry's address is written last, with release. A reader that acquires it also sees the
//!   record, the tag and the counts, so its later lookups cannot miss.
//! - Doubling is a sequence lock. `next_mask` changes first, before a release fence, and a reader
//!   checks it after an acquire fence. `mask` changes last, with release.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Record;
use crate::associations::Kind;
use crate::sync::{AtomicPtr, AtomicU64, AtomicUsize, array_of, const_fn, fence};

const GROUP: usize = 7;
/// Readers give up after this many groups, which bounds their time whatever the addresses are.
const MAX_PROBES: usize = 8;
/// Enough for 20 billion hosts in each shard, whose entries alone would take 400 GB.
const PARTS: usize = if cfg!(assoc_loom) { 3 } else { 32 };

const ONES: u64 = 0x0001_0101_0101_0101;
const HIGH_BITS: u64 = ONES << 7;
const COUNT_SHIFT: u32 = 56;

pub(super) enum Lookup {
    Found(Record),
    Absent,
    /// Ask the map.
    Unsure,
}

struct Entry {
    address: AtomicUsize,
    record: AtomicPtr<*const Kind>,
}

type Entries = [Entry; GROUP];

/// Part 0 has groups 0 and 1, and part `n` has groups `1 << n` to `(2 << n) - 1`.
struct Part {
    controls: AtomicPtr<AtomicU64>,
    entries: AtomicPtr<Entries>,
}

#[repr(C, align(64))]
pub(super) struct Index {
    /// The number of groups less one, or zero while there are none.
    mask: AtomicUsize,
    next_mask: AtomicUsize,
    parts: [Part; PARTS],
    /// Last, to keep its writes off the readers' cache lines.
    len: AtomicUsize,
}

/// The hash's top seven bits, with the high bit set so that no tag is zero.
#[inline(always)]
fn tag(hash: usize) -> u64 {
    (hash >> (usize::BITS - 7)) as u64 | 0x80
}

/// The high bit of each tag byte that equals `tag`, and now and then of the byte above one.
#[inline(always)]
fn matching(control: u64, tag: u64) -> u64 {
    let difference = control ^ (tag * ONES);
    difference.wrapping_sub(ONES) & !difference & HIGH_BITS
}

#[inline(always)]
fn first_slot(matches: u64) -> usize {
    matches.trailing_zeros() as usize / 8
}

fn slots(mut matches: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (matches != 0).then(|| first_slot(matches));
        matches &= matches.wrapping_sub(1);
        slot
    })
}

fn part_len(part: usize) -> usize {
    1 << part.max(1)
}

fn leak<T>(len: usize, new: impl FnMut() -> T) -> *mut T {
    Box::into_raw(std::iter::repeat_with(new).take(len).collect::<Box<[T]>>()).cast()
}

impl Index {
    const_fn! {
        pub(super) fn new() -> Self {
            let parts = array_of![
                Part { controls: AtomicPtr::new(ptr::null_mut()), entries: AtomicPtr::new(ptr::null_mut()) };
                PARTS
            ];
            Self { mask: AtomicUsize::new(0), next_mask: AtomicUsize::new(0), parts, len: AtomicUsize::new(0) }
        }
    }

    /// # Safety
    ///
    /// `mask` is not zero, and is one whose parts this thread has acquired or made.
    #[inline(always)]
    unsafe fn group(&self, position: usize, mask: usize) -> (&AtomicU64, &Entries) {
        let group = position & mask;
        let part = (group | 1).ilog2() as usize;
        let offset = group ^ (1 << part);
        // SAFETY: every part under the mask exists, has `part_len` groups, and is never freed.
        unsafe {
            let part = self.parts.get_unchecked(part);
            (&*part.controls.load(Relaxed).add(offset), &*part.entries.load(Relaxed).add(offset))
        }
    }

    #[inline(always)]
    fn unless_doubled(&self, mask: usize, lookup: Lookup) -> Lookup {
        fence(Acquire);
        if self.next_mask.load(Relaxed) == mask { lookup } else { Lookup::Unsure }
    }

    #[inline(always)]
    fn read(entry: &Entry, address: usize) -> Option<Record> {
        (entry.address.load(Acquire) == address).then(|| Record::from_ptr(entry.record.load(Relaxed)))?
    }

    /// Tries the likeliest slot only, in few enough instructions to be inlined into every accessor.
    #[inline(always)]
    pub(super) fn glance(&self, hash: usize, address: usize) -> Lookup {
        let mask = self.mask.load(Acquire);
        if mask == 0 {
            return Lookup::Absent;
        }
        // SAFETY: the mask was just acquired.
        let (control, entries) = unsafe { self.group(hash, mask) };
        let control = control.load(Relaxed);
        let matches = matching(control, tag(hash));
        if matches == 0 {
            return if control >> COUNT_SHIFT == 0 {
                self.unless_doubled(mask, Lookup::Absent)
            } else {
                Lookup::Unsure
            };
        }
        match Self::read(&entries[first_slot(matches)], address) {
            Some(record) => self.unless_doubled(mask, Lookup::Found(record)),
            None => Lookup::Unsure,
        }
    }

    /// The first record at `address` that `accept` takes.
    #[inline]
    pub(super) fn search(&self, hash: usize, address: usize, accept: impl Fn(Record) -> bool) -> Lookup {
        let mask = self.mask.load(Acquire);
        if mask == 0 {
            return Lookup::Absent;
        }
        for probe in 0..MAX_PROBES {
            // SAFETY: the mask was just acquired.
            let (control, entries) = unsafe { self.group(hash.wrapping_add(probe), mask) };
            let control = control.load(Relaxed);
            for record in
                slots(matching(control, tag(hash))).filter_map(|slot| Self::read(&entries[slot], address))
            {
                match self.unless_doubled(mask, Lookup::Found(record)) {
                    Lookup::Found(record) if !accept(record) => {}
                    lookup => return lookup,
                }
            }
            if control >> COUNT_SHIFT == 0 {
                return self.unless_doubled(mask, Lookup::Absent);
            }
        }
        Lookup::Unsure
    }

    /// # Safety
    ///
    /// The caller holds the lock that orders every `insert` and `remove` on this shard.
    #[inline]
    pub(super) unsafe fn insert(&self, address: usize, record: Record, hash: impl Fn(usize) -> usize) {
        let (len, mut mask) = (self.len.load(Relaxed), self.mask.load(Relaxed));
        // SAFETY: passed on to the caller, whose lock also acquired the mask.
        unsafe {
            if mask == 0 || len >= (mask + 1) * GROUP * 3 / 4 {
                mask = self.double(mask, &hash);
            }
            self.place(mask, hash(address), address, Record::as_ptr(Some(record)));
        }
        self.len.store(len + 1, Relaxed);
    }

    /// # Safety
    ///
    /// As for `insert` and `group`.
    #[inline]
    unsafe fn place(&self, mask: usize, hash: usize, address: usize, record: *mut *const Kind) {
        for probe in 0.. {
            // SAFETY: passed on to the caller.
            let (control, entries) = unsafe { self.group(hash.wrapping_add(probe), mask) };
            let word = control.load(Relaxed);
            if let Some(slot) = slots(!word & HIGH_BITS).next() {
                control.store(word | tag(hash) << (slot * 8), Relaxed);
                entries[slot].record.store(record, Relaxed);
                return entries[slot].address.store(address, Release);
            }
            control.store(word.checked_add(1 << COUNT_SHIFT).unwrap_or(word), Relaxed);
        }
    }

    /// # Safety
    ///
    /// As for `insert`. The record is in the index, and no reader looks for it any more.
    #[inline]
    pub(super) unsafe fn remove(&self, hash: usize, record: Record) {
        self.len.store(self.len.load(Relaxed) - 1, Relaxed);
        let mask = self.mask.load(Relaxed);
        for probe in 0.. {
            // SAFETY: there is an entry, so the mask is not zero, and the lock acquired it.
            let (control, entries) = unsafe { self.group(hash.wrapping_add(probe), mask) };
            let word = control.load(Relaxed);
            let holds_record =
                |slot: &usize| entries[*slot].record.load(Relaxed) == Record::as_ptr(Some(record));
            if let Some(slot) = slots(matching(word, tag(hash))).find(holds_record) {
                entries[slot].address.store(0, Relaxed);
                return control.store(word & !(0xff << (slot * 8)), Relaxed);
            }
            // A count that has reached its limit is no longer exact, so it stays there.
            if word >> COUNT_SHIFT != 0xff {
                control.store(word - (1 << COUNT_SHIFT), Relaxed);
            }
        }
    }

    /// # Safety
    ///
    /// As for `insert`. `old_mask` is the current one.
    #[cold]
    unsafe fn double(&self, old_mask: usize, hash: impl Fn(usize) -> usize) -> usize {
        let (part, mask) = (old_mask.count_ones() as usize, old_mask << 1 | 1);
        let vacant = || Entry { address: AtomicUsize::new(0), record: AtomicPtr::new(ptr::null_mut()) };
        self.parts[part].controls.store(leak(part_len(part), || AtomicU64::new(0)), Relaxed);
        self.parts[part].entries.store(leak(part_len(part), || std::array::from_fn(|_| vacant())), Relaxed);
        let mut moving = Vec::with_capacity(self.len.load(Relaxed));

        self.next_mask.store(mask, Relaxed);
        fence(Release);
        for position in 0..=old_mask {
            // SAFETY: this thread has made the last part under the mask, and acquired the others.
            let (control, entries) = unsafe { self.group(position, mask) };
            for entry in slots(control.load(Relaxed) & HIGH_BITS).map(|slot| &entries[slot]) {
                moving.push((entry.address.load(Relaxed), entry.record.load(Relaxed)));
                entry.address.store(0, Relaxed);
            }
            control.store(0, Relaxed);
        }
        for (address, record) in moving {
            // SAFETY: likewise.
            unsafe { self.place(mask, hash(address), address, record) };
        }
        self.mask.store(mask, Release);
        mask
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        for (number, part) in
            self.parts.iter().enumerate().take(self.mask.load(Relaxed).count_ones() as usize)
        {
            let len = part_len(number);
            // SAFETY: `double` leaked boxes of this length, and nobody can read them any more.
            unsafe {
                drop(Box::from_raw(ptr::slice_from_raw_parts_mut(part.controls.load(Relaxed), len)));
                drop(Box::from_raw(ptr::slice_from_raw_parts_mut(part.entries.load(Relaxed), len)));
            }
        }
    }
}
