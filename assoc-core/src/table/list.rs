//! Stacks of records, linked through the records themselves. A record is in one at a time.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Record;
use crate::associations::Kind;
use crate::sync::{AtomicPtr, const_fn};

/// Iterating pops, so it yields the newest record first.
#[derive(Default)]
pub(crate) struct Stack(Option<Record>);

impl Stack {
    pub(super) const EMPTY: Self = Self(None);

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub(super) fn push(&mut self, record: Record) {
        record.set_next(self.0.replace(record));
    }

    /// Puts `other`, whose lowest record is `bottom`, on top.
    pub(super) fn push_all(&mut self, other: Self, bottom: Record) {
        bottom.set_next(std::mem::replace(&mut self.0, other.0));
    }

    /// Visits the records without popping them.
    pub(super) fn peek_all(&self) -> impl Iterator<Item = Record> + use<> {
        Self(self.0)
    }
}

impl Iterator for Stack {
    type Item = Record;

    #[inline]
    fn next(&mut self) -> Option<Record> {
        let top = self.0?;
        self.0 = top.next();
        Some(top)
    }
}

/// A stack that any thread may push to. Pushing releases the record, and taking acquires it.
pub(crate) struct Inbox(AtomicPtr<*const Kind>);

impl Inbox {
    const_fn! {
        pub(crate) fn new() -> Self {
            Self(AtomicPtr::new(ptr::null_mut()))
        }
    }

    #[inline]
    pub(crate) fn push(&self, record: Record) {
        let _ = self.0.fetch_update(Release, Relaxed, |top| {
            record.set_next(Record::from_ptr(top));
            Some(Record::as_ptr(Some(record)))
        });
    }

    #[inline]
    pub(crate) fn take(&self) -> Stack {
        Stack(Record::from_ptr(self.0.swap(ptr::null_mut(), Acquire)))
    }

    /// Only for an inbox that nobody takes from meanwhile.
    pub(crate) fn peek_all(&self) -> Stack {
        Stack(Record::from_ptr(self.0.load(Acquire)))
    }
}
