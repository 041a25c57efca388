//! The single-threaded map from borrowed host to record. Nothing leaves it before it is dropped.

use std::cell::RefCell;

use hashbrown::HashTable;

use super::arena::Arena;
use super::list::Stack;
use super::map::hash_address;
use super::{BorrowedHosts, Identity, Record, Tether};
use crate::associations::Kind;
use crate::release::Fault;

/// Owns its records.
pub struct LocalMap {
    records: RefCell<HashTable<(usize, Record)>>,
    newest_first: RefCell<Stack>,
    arena: Arena,
}

impl BorrowedHosts for LocalMap {
    const EMPTY: Self = Self {
        records: RefCell::new(HashTable::new()),
        newest_first: RefCell::new(Stack::EMPTY),
        arena: Arena::new(),
    };

    #[inline(always)]
    fn find(&self, host: Identity) -> Option<Record> {
        // SAFETY: the reference ends here, and nothing in between borrows the cell mutably.
        let records = unsafe { self.records.try_borrow_unguarded() }.ok()?;
        let is_host =
            |&(address, record): &(usize, Record)| address == host.address && host.has_type_of(record);
        records.find(hash_address(host.address), is_host).map(|&(_, record)| record)
    }

    #[inline]
    fn insert<T: Tether, const STATIC: bool>(&self, tether: T, kind: &'static Kind) -> Record {
        let address = tether.address();
        let record = Record::new::<T, STATIC>(tether, kind, &self.arena);
        let rehash = |&(address, _): &(usize, Record)| hash_address(address);
        self.records.borrow_mut().insert_unique(hash_address(address), (address, record), rehash);
        self.newest_first.borrow_mut().push(record);
        record
    }

    fn len(&self) -> usize {
        self.records.borrow().len()
    }

    fn newest_first(&self) -> impl Iterator<Item = Record> {
        self.newest_first.borrow().peek_all()
    }
}

impl Drop for LocalMap {
    fn drop(&mut self) {
        let mut fault = Fault::default();
        for record in self.newest_first.take() {
            // SAFETY: the map is not shared or sent, and whatever borrowed it is gone.
            unsafe { record.destroy(&self.arena, &mut fault) };
        }
    }
}
