//! The read index: a sharded radix map from a host's number to its record, read without a lock.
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
//! it read. An empty bucket needs no such check, because a directory is filled before it is used;
//! nor does a hit in an index that never recycles.

use std::alloc::Layout;
use std::iter;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Record;
use super::arena::Arena;
use super::directory::{Directory, Page, SLOTS};
use crate::associations::{Allocator, Kind};
use crate::hint::rarely;
use crate::sync::{AtomicPtr, AtomicUsize, UnsafeCell, array_of, const_fn};

/// Readers give up after this many leaves. It also ends a walk that a writer has led in a circle.
const MAX_CHAIN: usize = 8;
/// At this load, a run of neighbouring leaves has no collisions.
const BUCKETS_PER_LEAF: usize = if cfg!(assoc_loom) { 1 } else { 3 };

/// Keeps unrelated numbers apart.
pub(super) trait Class: Copy + PartialEq {
    /// Whether entries are ever removed. If not, a leaf keeps its page, and a hit needs no check.
    const RECYCLES: bool = false;
}

/// Only this index has `remove`, so a leaf that is recycled keeps its class.
impl Class for () {
    const RECYCLES: bool = true;
}

type Link<C> = AtomicPtr<Leaf<C>>;

#[repr(C)]
struct Leaf<C> {
    page: AtomicUsize,
    /// It never changes.
    class: C,
    next: Link<C>,
    usage: UnsafeCell<Usage>,
    slots: [AtomicPtr<*const Kind>; SLOTS],
}

impl<C: PartialEq> Leaf<C> {
    #[inline(always)]
    fn is<const SHARDS: usize>(&self, page: Page<SHARDS>, class: C) -> bool {
        self.page.load(Acquire) == page.0 && self.class == class
    }

    #[inline(always)]
    fn record(&self, number: usize) -> Option<Record> {
        Record::from_ptr(self.slots[number % SLOTS].load(Acquire))
    }
}

#[derive(Default)]
struct Usage {
    entries: u16,
    is_listed_idle: bool,
}

/// What only the holder of the lock sees.
struct Owned<C> {
    /// Has the leaves and every directory. Allocated one by one, leaves would lie among the hosts,
    /// spread them out, and so need more leaves.
    arena: Arena,
    leaves: Vec<NonNull<Leaf<C>>>,
    /// Leaves that have been empty. They stay in the directory until they are needed elsewhere.
    idle: Vec<NonNull<Leaf<C>>>,
}

/// Its owner supplies a lock for each shard. "The lock" below is that of the number's shard.
///
/// Each field is an array with a place for each shard, which a reader can address in one instruction.
#[repr(C)]
pub(super) struct Index<C, const SHARDS: usize> {
    directories: [AtomicPtr<Link<C>>; SHARDS],
    ended: [AtomicUsize; SHARDS],
    begun: [AtomicUsize; SHARDS],
    owned: [UnsafeCell<Option<Box<Owned<C>>>>; SHARDS],
}

// SAFETY: it owns its leaves, and holds records only as pointers.
unsafe impl<C: Send, const SHARDS: usize> Send for Index<C, SHARDS> {}
// SAFETY: whatever is not atomic is either immutable or touched only under the owner's lock.
unsafe impl<C: Send + Sync, const SHARDS: usize> Sync for Index<C, SHARDS> {}

impl<C: Class, const SHARDS: usize> Index<C, SHARDS> {
    const_fn! {
        pub(super) fn new() -> Self {
            Self {
                directories: array_of![AtomicPtr::new(ptr::null_mut()); SHARDS],
                ended: array_of![AtomicUsize::new(0); SHARDS],
                begun: array_of![AtomicUsize::new(0); SHARDS],
                owned: array_of![UnsafeCell::new(None); SHARDS],
            }
        }
    }

    #[inline(always)]
    fn directory(&self, page: Page<SHARDS>) -> Option<Directory<'_, Leaf<C>>> {
        // SAFETY: only `grow` stores here, and its directories live as long as `self`.
        unsafe { Directory::from_word(self.directories[page.shard()].load(Acquire)) }
    }

    #[inline(always)]
    fn follow(link: &Link<C>) -> Option<&Leaf<C>> {
        // SAFETY: a leaf lives as long as the index, which every link is part of.
        unsafe { link.load(Acquire).as_ref() }
    }

    /// The leaves of the page's bucket. Without the lock, all but the first may be wrong or endless.
    #[inline(always)]
    fn chain(&self, page: Page<SHARDS>) -> impl Iterator<Item = &Leaf<C>> {
        let mut link = self.directory(page).map(|directory| directory.bucket(page));
        iter::from_fn(move || Self::follow(link?).inspect(|leaf| link = Some(&leaf.next)))
    }

    /// The caller holds the lock.
    #[inline(always)]
    fn leaf(&self, page: Page<SHARDS>, class: C) -> Option<&Leaf<C>> {
        self.chain(page).find(|leaf| leaf.is(page, class))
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
        let page = Page::of(number);
        let ended = C::RECYCLES.then(|| self.ended[page.shard()].load(Acquire));
        let Some(leaf) = self.chain(page).next() else {
            rarely();
            return None;
        };
        if leaf.is(page, class) {
            let record = leaf.record(number);
            if ended.is_none_or(|ended| self.is_unchanged_since(page, ended)) {
                return record;
            }
        }
        self.find_slowly(number, class, authority)
    }

    #[inline(always)]
    fn is_unchanged_since(&self, page: Page<SHARDS>, ended: usize) -> bool {
        self.begun[page.shard()].load(Relaxed) == ended
    }

    #[cold]
    #[inline(never)]
    fn find_slowly(
        &self,
        number: usize,
        class: C,
        authority: impl FnOnce(usize, C) -> Option<Record>,
    ) -> Option<Record> {
        let page = Page::of(number);
        let ended = self.ended[page.shard()].load(Acquire);
        let mut chain = self.chain(page);
        let leaf = chain.by_ref().take(MAX_CHAIN).find(|leaf| leaf.is(page, class));
        let record = leaf.and_then(|leaf| leaf.record(number));
        let is_sure = (leaf.is_some() || chain.next().is_none()) && self.is_unchanged_since(page, ended);
        if is_sure { record } else { authority(number, class) }
    }

    /// Always answers. The caller holds the lock.
    pub(super) fn get(&self, number: usize, class: C) -> Option<Record> {
        self.leaf(Page::of(number), class)?.record(number)
    }

    /// The number's record, which is `new()` if it had none.
    ///
    /// # Safety
    ///
    /// The caller holds the lock.
    #[inline]
    pub(super) unsafe fn get_or_insert(
        &self,
        number: usize,
        class: C,
        new: impl FnOnce() -> Record,
    ) -> Record {
        let page = Page::of(number);
        // SAFETY: passed on to the caller.
        let leaf = self.leaf(page, class).unwrap_or_else(|| unsafe { self.add_leaf(page, class) });
        leaf.record(number).unwrap_or_else(|| {
            let record = new();
            // SAFETY: the lock gives this thread every leaf's `usage`.
            leaf.usage.with_mut(|usage| unsafe { (*usage).entries += 1 });
            leaf.slots[number % SLOTS].store(record.as_ptr(), Release);
            record
        })
    }

    /// # Safety
    ///
    /// The caller holds the lock, and has no other such reference.
    #[expect(clippy::mut_from_ref, reason = "the lock is elsewhere")]
    unsafe fn owned(&self, page: Page<SHARDS>) -> &mut Owned<C> {
        let new = || Box::new(Owned { arena: Arena::new(), leaves: Vec::new(), idle: Vec::new() });
        // SAFETY: passed on to the caller.
        self.owned[page.shard()].with_mut(|owned| unsafe { &mut *owned }).get_or_insert_with(new)
    }

    #[cold]
    unsafe fn add_leaf(&self, page: Page<SHARDS>, class: C) -> &Leaf<C> {
        // SAFETY: the caller holds the lock.
        let owned = unsafe { self.owned(page) };
        while let Some(pointer) = owned.idle.pop() {
            // SAFETY: the leaf lives as long as `self`, and the caller holds the lock.
            let (leaf, usage) =
                unsafe { (pointer.as_ref(), pointer.as_ref().usage.with_mut(|usage| &mut *usage)) };
            usage.is_listed_idle = false;
            if let (0, Some(directory)) = (usage.entries, self.directory(page)) {
                self.restructure(page, || {
                    Self::unlink(directory, leaf);
                    leaf.page.store(page.0, Release);
                    Self::link(directory, leaf);
                });
                return leaf;
            }
        }
        let buckets = (owned.leaves.len() + 1) * BUCKETS_PER_LEAF;
        let directory = self.directory(page).filter(|directory| directory.len() >= buckets);
        let directory = directory.unwrap_or_else(|| self.grow(page, owned, buckets));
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
        Self::link(directory, leaf);
        leaf
    }

    /// Readers may still be in the old directory, which stays as it is.
    fn grow(&self, page: Page<SHARDS>, owned: &Owned<C>, buckets: usize) -> Directory<'_, Leaf<C>> {
        // SAFETY: the arena lives as long as `self`.
        let directory = unsafe { Directory::new(buckets, &owned.arena) };
        self.restructure(page, || {
            // SAFETY: so do the leaves.
            owned.leaves.iter().for_each(|leaf| Self::link(directory, unsafe { leaf.as_ref() }));
            self.directories[page.shard()].store(directory.to_word(), Release);
        });
        directory
    }

    fn restructure(&self, page: Page<SHARDS>, change: impl FnOnce()) {
        let count = self.begun[page.shard()].load(Relaxed).wrapping_add(1);
        self.begun[page.shard()].store(count, Relaxed);
        change();
        self.ended[page.shard()].store(count, Release);
    }

    fn link(directory: Directory<'_, Leaf<C>>, leaf: &Leaf<C>) {
        let bucket = directory.bucket(Page::<SHARDS>(leaf.page.load(Relaxed)));
        leaf.next.store(bucket.load(Relaxed), Release);
        bucket.store(ptr::from_ref(leaf).cast_mut(), Release);
    }

    fn unlink(directory: Directory<'_, Leaf<C>>, leaf: &Leaf<C>) {
        let mut link = directory.bucket(Page::<SHARDS>(leaf.page.load(Relaxed)));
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
        let page = Page::of(number);
        let leaf = self.leaf(page, ()).expect("an entry has a leaf");
        leaf.slots[number % SLOTS].store(ptr::null_mut(), Relaxed);
        // SAFETY: the lock gives this thread `owned` and every leaf's `usage`.
        unsafe {
            let usage = leaf.usage.with_mut(|usage| &mut *usage);
            usage.entries -= 1;
            if usage.entries == 0 && !std::mem::replace(&mut usage.is_listed_idle, true) {
                self.owned(page).idle.push(leaf.into());
            }
        }
    }
}

#[cfg(all(test, assoc_loom))]
mod models;
