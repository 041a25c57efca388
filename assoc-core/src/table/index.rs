//! One shard of the read index: a radix map from a host's number to its record, read without a lock.
//!
//! Neighbouring numbers share a *leaf*, an array in which each has a slot of its own, so a lookup
//! compares no keys in it. A small chained hash table, the *directory*, finds the leaf. Nothing is
//! freed before the index is dropped: an emptied leaf is recycled for other numbers instead.
//!
//! A reader looks only for a host that it borrows. That entry cannot be removed meanwhile, and any
//! earlier entry for its number was removed before the address could be reused.
//!
//! Orderings: whatever leads a reader to a record is stored with release and loaded with acquire.
//! Recycling a leaf and growing the directory are under a sequence lock: a reader that saw any of
//! their stores also sees `begun` ahead of the `ended` that it started with, and does not trust what
//! it read.

use std::alloc::Layout;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Record;
use super::arena::Arena;
use crate::associations::{Allocator, Kind, SPREAD};
use crate::sync::{AtomicPtr, AtomicUsize, UnsafeCell, array_of, const_fn};

/// More would make a lone host costly, and fewer would make the directory miss the cache.
pub(super) const SLOTS: usize = if cfg!(assoc_loom) { 2 } else { 64 };
/// Readers give up after this many leaves. It also ends a walk that a writer has led in a circle.
const MAX_CHAIN: usize = 8;
/// At this load, a run of neighbouring leaves has no collisions.
const BUCKETS_PER_LEAF: usize = if cfg!(assoc_loom) { 1 } else { 3 };

/// The index cannot tell: a chain is long, or is being changed.
struct Unsure;

/// Which leaf, of which of `SHARDS` shards, has a number's slot.
#[derive(Clone, Copy)]
pub(super) struct Page<const SHARDS: usize>(usize);

impl<const SHARDS: usize> Page<SHARDS> {
    #[inline(always)]
    pub(super) fn of(number: usize) -> Self {
        Self(number / SLOTS)
    }

    #[inline(always)]
    fn hash(self) -> usize {
        self.0.wrapping_mul(SPREAD)
    }

    #[inline(always)]
    pub(super) fn shard(self) -> usize {
        self.hash().checked_shr(usize::BITS - SHARDS.ilog2()).unwrap_or(0)
    }

    #[inline(always)]
    fn bucket(self, shift: usize) -> usize {
        self.hash() << SHARDS.ilog2() >> shift
    }
}

type Link<C> = AtomicPtr<Leaf<C>>;

#[repr(C)]
struct Leaf<C> {
    page: AtomicUsize,
    /// Numbers of different classes are unrelated. It never changes.
    class: C,
    next: Link<C>,
    usage: UnsafeCell<Usage>,
    slots: [AtomicPtr<*const Kind>; SLOTS],
}

#[derive(Default)]
struct Usage {
    entries: u16,
    is_listed_idle: bool,
}

/// What only the holder of the lock sees.
struct Owned<C> {
    /// Allocated one by one, leaves would lie among the hosts, spread them out, and so need more leaves.
    arena: Arena,
    leaves: Vec<NonNull<Leaf<C>>>,
    /// Leaves that have been empty. They stay in the directory until they are needed elsewhere.
    idle: Vec<NonNull<Leaf<C>>>,
    /// The last is current. Readers may still be in the others.
    directories: Vec<NonNull<[Link<C>]>>,
}

/// Its owner supplies a lock, which every `unsafe` method here requires.
#[repr(C)]
pub(super) struct Index<C, const SHARDS: usize> {
    ended: AtomicUsize,
    /// Stored after the directory and loaded before it, so it is never too small for it.
    shift: AtomicUsize,
    directory: AtomicPtr<Link<C>>,
    begun: AtomicUsize,
    owned: UnsafeCell<Owned<C>>,
}

// SAFETY: it owns its leaves, and holds records only as pointers.
unsafe impl<C: Send, const SHARDS: usize> Send for Index<C, SHARDS> {}
// SAFETY: whatever is not atomic is either immutable or touched only under the owner's lock.
unsafe impl<C: Send + Sync, const SHARDS: usize> Sync for Index<C, SHARDS> {}

impl<C: Copy + PartialEq, const SHARDS: usize> Index<C, SHARDS> {
    const_fn! {
        pub(super) fn new() -> Self {
            Self {
                ended: AtomicUsize::new(0),
                shift: AtomicUsize::new(0),
                directory: AtomicPtr::new(ptr::null_mut()),
                begun: AtomicUsize::new(0),
                owned: UnsafeCell::new(Owned {
                    arena: Arena::new(),
                    leaves: Vec::new(),
                    idle: Vec::new(),
                    directories: Vec::new(),
                }),
            }
        }
    }

    #[inline(always)]
    fn bucket(&self, page: Page<SHARDS>) -> Option<&Link<C>> {
        let shift = self.shift.load(Acquire);
        // SAFETY: the directory has at least `1 << (BITS - shift)` buckets, and lives as long as `self`.
        (shift != 0).then(|| unsafe { &*self.directory.load(Acquire).add(page.bucket(shift)) })
    }

    #[inline(always)]
    fn follow(link: &Link<C>) -> Option<&Leaf<C>> {
        // SAFETY: a leaf lives as long as the index, which every link is part of.
        unsafe { link.load(Acquire).as_ref() }
    }

    /// The page's leaf, if it is among the first `limit` of its chain; unless the chain is longer.
    #[inline(always)]
    fn leaf(&self, page: Page<SHARDS>, class: C, limit: usize) -> Result<Option<&Leaf<C>>, Unsure> {
        let Some(mut link) = self.bucket(page) else { return Ok(None) };
        for _ in 0..limit {
            match Self::follow(link) {
                Some(leaf) if leaf.page.load(Acquire) != page.0 || leaf.class != class => link = &leaf.next,
                leaf => return Ok(leaf),
            }
        }
        Err(Unsure)
    }

    #[inline(always)]
    fn lookup(&self, number: usize, class: C, limit: usize) -> Result<Option<Record>, Unsure> {
        let ended = self.ended.load(Acquire);
        let leaf = self.leaf(Page::of(number), class, limit)?;
        let record = leaf.and_then(|leaf| Record::from_ptr(leaf.slots[number % SLOTS].load(Acquire)));
        if self.begun.load(Relaxed) == ended { Ok(record) } else { Err(Unsure) }
    }

    /// Takes no lock. If the index cannot tell, `authority` answers.
    ///
    /// The first leaf of a chain is tried in few enough instructions to inline into every accessor.
    #[inline(always)]
    pub(super) fn find(
        &self,
        number: usize,
        class: C,
        authority: impl FnOnce(usize, C) -> Option<Record>,
    ) -> Option<Record> {
        self.lookup(number, class, 1).unwrap_or_else(|Unsure| self.find_slowly(number, class, authority))
    }

    #[cold]
    #[inline(never)]
    fn find_slowly(
        &self,
        number: usize,
        class: C,
        authority: impl FnOnce(usize, C) -> Option<Record>,
    ) -> Option<Record> {
        self.lookup(number, class, MAX_CHAIN).unwrap_or_else(|Unsure| authority(number, class))
    }

    /// Always answers. The caller holds the lock.
    #[inline]
    pub(super) fn get(&self, number: usize, class: C) -> Option<Record> {
        self.lookup(number, class, usize::MAX)
            .unwrap_or_else(|Unsure| unreachable!("the lock excludes writers"))
    }

    /// # Safety
    ///
    /// The caller holds the lock, and the number has no entry.
    #[inline]
    pub(super) unsafe fn insert(&self, number: usize, class: C, record: Record) {
        let page = Page::of(number);
        // SAFETY: the lock gives this thread `owned` and every leaf's `usage`.
        unsafe {
            let leaf = match self.leaf(page, class, usize::MAX) {
                Ok(Some(leaf)) => leaf,
                _ => self.owned.with_mut(|owned| self.add_leaf(&mut *owned, page, class)),
            };
            leaf.usage.with_mut(|usage| (*usage).entries += 1);
            leaf.slots[number % SLOTS].store(record.as_ptr(), Release);
        }
    }

    /// Only `remove` makes leaves idle, and it exists only where there is one class.
    #[cold]
    unsafe fn add_leaf(&self, owned: &mut Owned<C>, page: Page<SHARDS>, class: C) -> &Leaf<C> {
        while let Some(pointer) = owned.idle.pop() {
            // SAFETY: the leaf lives as long as `self`, and the caller holds the lock.
            let (leaf, usage) =
                unsafe { (pointer.as_ref(), pointer.as_ref().usage.with_mut(|usage| &mut *usage)) };
            usage.is_listed_idle = false;
            if usage.entries == 0 {
                self.restructure(|| {
                    self.unlink(leaf);
                    leaf.page.store(page.0, Release);
                    self.link(leaf);
                });
                return leaf;
            }
        }
        if owned.directories.last().map_or(0, |directory| directory.len())
            < (owned.leaves.len() + 1) * BUCKETS_PER_LEAF
        {
            self.grow(owned);
        }
        let pointer = owned.arena.allocate(Layout::new::<Leaf<C>>()).cast();
        // SAFETY: the memory is fresh, fits a leaf, and lives as long as `self`.
        let leaf = unsafe {
            pointer.write(Leaf {
                page: AtomicUsize::new(page.0),
                class,
                next: AtomicPtr::new(ptr::null_mut()),
                usage: UnsafeCell::new(Usage::default()),
                slots: array_of![AtomicPtr::new(ptr::null_mut()); SLOTS],
            });
            pointer.as_ref()
        };
        owned.leaves.push(pointer);
        self.link(leaf);
        leaf
    }

    fn grow(&self, owned: &mut Owned<C>) {
        let len = ((owned.leaves.len() + 1) * BUCKETS_PER_LEAF).next_power_of_two().max(2);
        let buckets = std::iter::repeat_with(|| AtomicPtr::new(ptr::null_mut())).take(len);
        let directory = NonNull::from(Box::leak(buckets.collect()));
        owned.directories.push(directory);
        self.restructure(|| {
            self.directory.store(directory.cast().as_ptr(), Release);
            self.shift.store((usize::BITS - len.ilog2()) as usize, Release);
            // SAFETY: the leaves live as long as `self`.
            owned.leaves.iter().for_each(|leaf| self.link(unsafe { leaf.as_ref() }));
        });
    }

    fn restructure(&self, change: impl FnOnce()) {
        let count = self.begun.load(Relaxed).wrapping_add(1);
        self.begun.store(count, Relaxed);
        change();
        self.ended.store(count, Release);
    }

    fn home(&self, leaf: &Leaf<C>) -> &Link<C> {
        self.bucket(Page(leaf.page.load(Relaxed))).expect("a directory is made before the first leaf")
    }

    fn link(&self, leaf: &Leaf<C>) {
        let bucket = self.home(leaf);
        leaf.next.store(bucket.load(Relaxed), Release);
        bucket.store(ptr::from_ref(leaf).cast_mut(), Release);
    }

    fn unlink(&self, leaf: &Leaf<C>) {
        let mut link = self.home(leaf);
        while let Some(other) = Self::follow(link).filter(|other| !ptr::eq(*other, leaf)) {
            link = &other.next;
        }
        link.store(leaf.next.load(Relaxed), Release);
    }
}

impl<const SHARDS: usize> Index<(), SHARDS> {
    /// # Safety
    ///
    /// The caller holds the lock. The number has an entry, and no reader looks for it any more.
    #[inline]
    pub(super) unsafe fn remove(&self, number: usize) {
        let Ok(Some(leaf)) = self.leaf(Page::of(number), (), usize::MAX) else {
            unreachable!("an entry has a leaf")
        };
        leaf.slots[number % SLOTS].store(ptr::null_mut(), Relaxed);
        // SAFETY: the lock gives this thread `owned` and every leaf's `usage`.
        unsafe {
            let usage = leaf.usage.with_mut(|usage| &mut *usage);
            usage.entries -= 1;
            if usage.entries == 0 && !std::mem::replace(&mut usage.is_listed_idle, true) {
                self.owned.with_mut(|owned| (*owned).idle.push(leaf.into()));
            }
        }
    }
}

impl<C> Drop for Owned<C> {
    fn drop(&mut self) {
        for directory in &self.directories {
            // SAFETY: it was leaked from a box, and nobody can read the index any more.
            drop(unsafe { Box::from_raw(directory.as_ptr()) });
        }
    }
}

#[cfg(all(test, assoc_loom))]
mod models;
