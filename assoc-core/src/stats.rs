//! Counting the global table's hosts, to find leaks.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use crate::raw::{ARCS, rcs};

/// How many `Arc` and `Rc` hosts the global table holds, on all threads. See [`stats`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// All hosts, including dead ones that have not been swept.
    pub hosts: usize,
    /// For the full name of each category or key, the hosts that have had it stored. Each
    /// instantiation of a generic category counts.
    pub by_category: BTreeMap<String, usize>,
}

/// Counts the hosts in the global table. It reads no values.
///
/// A count that keeps growing after [`collect`](crate::collect) points to a value that owns its host.
///
/// ```
/// use assoc_core::Key;
/// use std::sync::Arc;
///
/// static OWNER: Key<Arc<u8>> = Key::named("OWNER");
///
/// let host = Arc::new(1);
/// OWNER.set(&host, Some(host.clone()));
/// drop(host);
/// assoc_core::collect();
/// assert_eq!(assoc_core::stats().by_category["OWNER"], 1);
/// ```
#[must_use]
pub fn stats() -> Stats {
    let mut rows = [ARCS.census(), rcs().census()].concat();
    // A wide category has several keys.
    rows.sort_unstable_by_key(|&(host, key)| (host, key.category()));
    rows.dedup_by_key(|&mut (host, key)| (host, key.category()));
    let mut counts = HashMap::new();
    for (_, key) in &rows {
        counts.entry(key.category()).or_insert((key.label, 0)).1 += 1;
    }
    let mut stats = Stats { hosts: rows.chunk_by(|a, b| a.0 == b.0).count(), ..Stats::default() };
    for (label, hosts) in counts.into_values() {
        *stats.by_category.entry(label.to_string()).or_default() += hosts;
    }
    stats
}

/// The total, then a line for each category.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "hosts: {}", self.hosts)?;
        self.by_category.iter().try_for_each(|(name, hosts)| write!(f, "\n  {name}: {hosts}"))
    }
}
