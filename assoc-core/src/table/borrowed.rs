//! The records of hosts that a scope borrows, which need no sweep: the interface, and its concurrent form.

use std::sync::OnceLock;

use super::list::Inbox;
use super::{Identity, Map, Record, Tether};
use crate::associations::{Heap, Kind};
use crate::release::Fault;

/// Fewer than the global table has, because a scope should be cheap to make.
pub(crate) const SCOPE_SHARDS: usize = 8;

/// Owns records, and destroys them only when it is dropped.
pub trait BorrowedHosts {
    const EMPTY: Self;

    fn find(&self, host: Identity) -> Option<Record>;
    /// For a host that `find` has just missed. `STATIC` is as for [`Record::new`].
    fn insert<T: Tether, const STATIC: bool>(&self, tether: T, kind: &'static Kind) -> Record;
    fn len(&self) -> usize;
    fn newest_first(&self) -> impl Iterator<Item = Record>;
}

/// Allocates nothing while it is empty.
pub struct SharedMap(OnceLock<Box<Filled>>);

struct Filled {
    map: Map<SCOPE_SHARDS>,
    records: Inbox,
}

impl BorrowedHosts for SharedMap {
    const EMPTY: Self = Self(OnceLock::new());

    #[inline(always)]
    fn find(&self, host: Identity) -> Option<Record> {
        self.0.get()?.map.find(host)
    }

    #[inline]
    fn insert<T: Tether, const STATIC: bool>(&self, tether: T, kind: &'static Kind) -> Record {
        let filled = self.0.get_or_init(|| Box::new(Filled { map: Map::new(), records: Inbox::new() }));
        let record = Record::new::<T, STATIC>(tether, kind, &Heap);
        filled.map.insert(record).err().unwrap_or_else(|| {
            filled.records.push(record);
            record
        })
    }

    fn len(&self) -> usize {
        self.0.get().map_or(0, |filled| filled.map.len())
    }

    fn newest_first(&self) -> impl Iterator<Item = Record> {
        self.0.get().into_iter().flat_map(|filled| filled.records.peek_all())
    }
}

impl Drop for Filled {
    fn drop(&mut self) {
        let mut fault = Fault::default();
        for record in self.records.take() {
            // SAFETY: nothing borrows the scope, its values are `Send`, and the map is done with its records.
            unsafe { record.destroy(&Heap, &mut fault) };
        }
    }
}
