//! What lets a scope count and list its borrowed hosts.

use std::collections::HashSet;
use std::ptr::NonNull;
use std::sync::atomic::AtomicBool;

use foldhash::fast::FixedState;

use super::key::RawKey;
use super::plan::{CHUNK, SHARDS, shard_of};
use super::threading::Threading;
use crate::sync::Exclusive;

/// The sized, borrowed hosts of one type.
pub(super) struct Roster<F: Threading> {
    first: F::Lock<Journal>,
    /// Threads have a journal for each shard.
    others: Box<[F::Lock<Journal>]>,
    pub(super) has_lifetimes: AtomicBool,
}

impl<F: Threading> Roster<F> {
    pub(super) fn new() -> Self {
        let journal = || Exclusive::new(Journal::default());
        let others = (1..if F::ATOMIC { SHARDS } else { 1 }).map(|_| journal()).collect();
        Self { first: journal(), others, has_lifetimes: AtomicBool::new(false) }
    }

    #[inline(always)]
    pub(super) fn record(&self, host: NonNull<()>, key: &'static RawKey) {
        let shard = if F::ATOMIC { shard_of(host.addr().get()) } else { SHARDS };
        self.others.get(shard).unwrap_or(&self.first).lock().record(host, key);
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut(&[NonNull<()>])) {
        self.others.iter().chain([&self.first]).for_each(|journal| visit(journal.lock().distinct()));
    }
}

/// The hosts of one type, in the order of their first write under each key.
#[derive(Default)]
struct Journal {
    hosts: Vec<NonNull<()>>,
    /// The first `seen.len()` hosts, which have no repeats.
    seen: HashSet<NonNull<()>, FixedState>,
    first_key: Option<&'static RawKey>,
    is_shared_by_keys: bool,
}

impl Journal {
    #[inline]
    fn record(&mut self, host: NonNull<()>, key: &'static RawKey) {
        self.is_shared_by_keys |= !std::ptr::eq(*self.first_key.get_or_insert(key), key);
        if self.hosts.capacity() == 0 {
            self.hosts.reserve_exact(CHUNK);
        }
        self.hosts.push(host);
    }

    /// Repeats are removed only for those who ask.
    fn distinct(&mut self) -> &[NonNull<()>] {
        if self.is_shared_by_keys {
            let newer = self.hosts.split_off(self.seen.len());
            self.hosts.extend(newer.into_iter().filter(|&host| self.seen.insert(host)));
        }
        &self.hosts
    }
}
