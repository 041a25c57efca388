//! What lets a scope count and list its borrowed hosts.

use std::collections::HashSet;
use std::ptr::NonNull;

use foldhash::fast::FixedState;

use super::key::RawKey;
use super::plan::CHUNK;

/// The hosts of one type, in the order of their first write under each key.
#[derive(Default)]
pub(super) struct Journal {
    hosts: Vec<NonNull<()>>,
    /// The first `seen.len()` hosts, which have no repeats.
    seen: HashSet<NonNull<()>, FixedState>,
    first_key: Option<&'static RawKey>,
    is_shared_by_keys: bool,
}

impl Journal {
    #[inline]
    pub(super) fn record(&mut self, host: NonNull<()>, key: &'static RawKey) {
        self.is_shared_by_keys |= !std::ptr::eq(*self.first_key.get_or_insert(key), key);
        if self.hosts.capacity() == 0 {
            self.hosts.reserve_exact(CHUNK);
        }
        self.hosts.push(host);
    }

    /// Repeats are removed only for those who ask.
    pub(super) fn distinct(&mut self) -> &[NonNull<()>] {
        if self.is_shared_by_keys {
            let newer = self.hosts.split_off(self.seen.len());
            self.hosts.extend(newer.into_iter().filter(|&host| self.seen.insert(host)));
        }
        &self.hosts
    }
}
