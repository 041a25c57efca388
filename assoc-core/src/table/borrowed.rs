//! The records of hosts that a scope borrows. None dies before the scope, so an index is enough.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::OnceLock;

use parking_lot::{Mutex, MutexGuard};

use super::arena::Arena;
use super::directory::Page;
use super::index::{Class, Index};
use super::record::ErasedType;
use super::{Lent, Record};
use crate::associations::Kind;
use crate::release::Fault;

/// Fewer than the global table has, because a scope should be cheap to make.
pub(crate) const SCOPE_SHARDS: usize = 8;

impl Class for ErasedType {}

/// Two values of one type are at least their size apart, so their numbers differ.
#[inline(always)]
fn number<T>(host: NonNull<T>) -> usize {
    host.addr().get() >> size_of::<T>().ilog2()
}

/// Owns records, and destroys them only when it is dropped. A host is not zero-sized.
pub trait BorrowedHosts: Default {
    fn find<T>(&self, host: NonNull<T>) -> Option<Record>;
    /// `STATIC` is as for [`Record::new`].
    fn find_or_insert<T, const STATIC: bool>(&self, host: NonNull<T>, kind: &'static Kind) -> Record;
    /// Calls `visit` on each shard's records, oldest first. It must not use the scope.
    fn for_each_shard(&self, visit: impl FnMut(&[Record]));
}

/// What a shard's lock protects, together with the right to write its index.
struct Records {
    oldest_first: Vec<Record>,
    arena: Arena,
}

impl Records {
    const fn new() -> Self {
        Self { oldest_first: Vec::new(), arena: Arena::new() }
    }

    /// # Safety
    ///
    /// These are the records of the host's shard of that index.
    #[inline]
    unsafe fn find_or_insert<T, const STATIC: bool, const SHARDS: usize>(
        &mut self,
        index: &Index<ErasedType, SHARDS>,
        host: NonNull<T>,
        kind: &'static Kind,
    ) -> Record {
        let (number, class) = (number(host), ErasedType::of::<Lent<T>>());
        let new = || {
            let record = Record::new::<_, STATIC>(Lent(host), number, kind, &self.arena);
            self.oldest_first.push(record);
            record
        };
        // SAFETY: `&mut self` is the index's lock.
        unsafe { index.get_or_insert(number, class, new) }
    }
}

impl Drop for Records {
    fn drop(&mut self) {
        let mut fault = Fault::default();
        for record in &self.oldest_first {
            // SAFETY: nothing borrows the scope, and it is on a thread that may have its values.
            unsafe { record.destroy(&self.arena, &mut fault) };
        }
    }
}

/// For one thread. It is neither `Send` nor `Sync`.
pub struct LocalMap {
    index: Index<ErasedType, 1>,
    records: RefCell<Records>,
    local: PhantomData<*const ()>,
}

impl Default for LocalMap {
    fn default() -> Self {
        Self { index: Index::new(), records: RefCell::new(Records::new()), local: PhantomData }
    }
}

impl BorrowedHosts for LocalMap {
    #[inline(always)]
    fn find<T>(&self, host: NonNull<T>) -> Option<Record> {
        self.index
            .find(number(host), ErasedType::of::<Lent<T>>(), |number, class| self.index.get(number, class))
    }

    #[inline]
    fn find_or_insert<T, const STATIC: bool>(&self, host: NonNull<T>, kind: &'static Kind) -> Record {
        // SAFETY: there is only one shard.
        unsafe { self.records.borrow_mut().find_or_insert::<T, STATIC, 1>(&self.index, host, kind) }
    }

    fn for_each_shard(&self, mut visit: impl FnMut(&[Record])) {
        visit(&self.records.borrow().oldest_first);
    }
}

/// For many threads. It allocates nothing while it is empty.
#[derive(Default)]
pub struct SharedMap(OnceLock<Box<Shards>>);

struct Shards {
    index: Index<ErasedType, SCOPE_SHARDS>,
    records: [Mutex<Records>; SCOPE_SHARDS],
}

impl Shards {
    fn new() -> Box<Self> {
        Box::new(Self { index: Index::new(), records: [const { Mutex::new(Records::new()) }; SCOPE_SHARDS] })
    }

    #[inline]
    fn lock(&self, number: usize) -> MutexGuard<'_, Records> {
        self.records[Page::<SCOPE_SHARDS>::of(number).shard()].lock()
    }
}

impl BorrowedHosts for SharedMap {
    #[inline(always)]
    fn find<T>(&self, host: NonNull<T>) -> Option<Record> {
        let shards = self.0.get()?;
        shards.index.find(number(host), ErasedType::of::<Lent<T>>(), |number, class| {
            let _records = shards.lock(number);
            shards.index.get(number, class)
        })
    }

    #[inline]
    fn find_or_insert<T, const STATIC: bool>(&self, host: NonNull<T>, kind: &'static Kind) -> Record {
        let shards = self.0.get_or_init(Shards::new);
        // SAFETY: these are the records of the host's shard.
        unsafe {
            shards.lock(number(host)).find_or_insert::<T, STATIC, SCOPE_SHARDS>(&shards.index, host, kind)
        }
    }

    fn for_each_shard(&self, mut visit: impl FnMut(&[Record])) {
        let shards = self.0.get().into_iter().flat_map(|shards| &shards.records);
        shards.for_each(|records| visit(&records.lock().oldest_first));
    }
}
