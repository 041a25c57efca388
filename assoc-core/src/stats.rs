//! Counting the global table's hosts, to find leaks.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use crate::raw::{ARCS, RawKey, rcs};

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
    let mut stats = Stats::default();
    let (mut counts, mut categories) = (HashMap::new(), Vec::new());
    let mut count = |keys: &mut dyn Iterator<Item = &'static RawKey>| {
        stats.hosts += 1;
        // A wide category has several keys.
        categories.extend(keys.map(|key| (key.category(), key.label)));
        categories.sort_unstable_by_key(|&(category, _)| category);
        categories.dedup_by_key(|&mut (category, _)| category);
        categories
            .drain(..)
            .for_each(|(category, label)| counts.entry(category).or_insert((label, 0)).1 += 1);
    };
    ARCS.for_each(&mut count);
    rcs().for_each(&mut count);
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
