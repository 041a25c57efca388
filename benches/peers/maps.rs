//! The peers: one map for each property, keyed by address and hashed with foldhash.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};

use dashmap::DashMap;
use foldhash::fast::FixedState;
use weak_table::PtrWeakKeyHashMap;

use crate::hosts::{ArcNode, Handle};
use crate::properties::{Common, Label, Other, Sole};

/// One kind of map.
pub trait Peer<H>: 'static {
    type Map<V: 'static>: Default;
    /// Whether its read path is enough cheaper to be worth trying first, when writing an atomic.
    const WRITES_THROUGH_READS: bool = true;

    fn read<V: 'static, R>(map: &Self::Map<V>, host: &H, read: impl FnOnce(&V) -> R) -> Option<R>;
    fn write<V: 'static>(map: &Self::Map<V>, host: &H, value: V);
    /// Only a map that does not pin its hosts has to be told of a death.
    fn bury<V: 'static>(_: &Self::Map<V>, _: &H) {}
}

macro_rules! peers {
    ($($peer:ident: $name:literal),*) => {$(
        pub enum $peer {}

        impl $peer {
            pub const NAME: &str = $name;
        }
    )*};
}

peers!(Dash: "DashMap", Papaya: "papaya", Scc: "scc", WeakTable: "weak-table", Local: "HashMap");

impl<H: Handle> Peer<H> for Dash {
    type Map<V: 'static> = DashMap<usize, V, FixedState>;

    #[inline(always)]
    fn read<V: 'static, R>(map: &Self::Map<V>, host: &H, read: impl FnOnce(&V) -> R) -> Option<R> {
        map.get(&host.address()).map(|value| read(&value))
    }

    #[inline(always)]
    fn write<V: 'static>(map: &Self::Map<V>, host: &H, value: V) {
        map.insert(host.address(), value);
    }

    fn bury<V: 'static>(map: &Self::Map<V>, host: &H) {
        map.remove(&host.address());
    }
}

impl<H: Handle> Peer<H> for Papaya {
    type Map<V: 'static> = papaya::HashMap<usize, V, FixedState>;

    #[inline(always)]
    fn read<V: 'static, R>(map: &Self::Map<V>, host: &H, read: impl FnOnce(&V) -> R) -> Option<R> {
        map.pin().get(&host.address()).map(read)
    }

    #[inline(always)]
    fn write<V: 'static>(map: &Self::Map<V>, host: &H, value: V) {
        map.pin().insert(host.address(), value);
    }

    fn bury<V: 'static>(map: &Self::Map<V>, host: &H) {
        map.pin().remove(&host.address());
    }
}

impl<H: Handle> Peer<H> for Scc {
    type Map<V: 'static> = scc::HashMap<usize, V, FixedState>;

    #[inline(always)]
    fn read<V: 'static, R>(map: &Self::Map<V>, host: &H, read: impl FnOnce(&V) -> R) -> Option<R> {
        map.read_sync(&host.address(), |_, value| read(value))
    }

    #[inline(always)]
    fn write<V: 'static>(map: &Self::Map<V>, host: &H, value: V) {
        map.upsert_sync(host.address(), value);
    }

    fn bury<V: 'static>(map: &Self::Map<V>, host: &H) {
        map.remove_sync(&host.address());
    }
}

impl<T: ?Sized + 'static> Peer<Arc<T>> for WeakTable {
    type Map<V: 'static> = Mutex<PtrWeakKeyHashMap<Weak<T>, V, FixedState>>;
    const WRITES_THROUGH_READS: bool = false;

    #[inline(always)]
    fn read<V: 'static, R>(map: &Self::Map<V>, host: &Arc<T>, read: impl FnOnce(&V) -> R) -> Option<R> {
        map.lock().unwrap().get(host).map(read)
    }

    #[inline(always)]
    fn write<V: 'static>(map: &Self::Map<V>, host: &Arc<T>, value: V) {
        map.lock().unwrap().insert(host.clone(), value);
    }
}

impl<H: Handle> Peer<H> for Local {
    type Map<V: 'static> = RefCell<HashMap<usize, V, FixedState>>;

    #[inline(always)]
    fn read<V: 'static, R>(map: &Self::Map<V>, host: &H, read: impl FnOnce(&V) -> R) -> Option<R> {
        map.borrow().get(&host.address()).map(read)
    }

    #[inline(always)]
    fn write<V: 'static>(map: &Self::Map<V>, host: &H, value: V) {
        map.borrow_mut().insert(host.address(), value);
    }

    fn bury<V: 'static>(map: &Self::Map<V>, host: &H) {
        map.borrow_mut().remove(&host.address());
    }
}

/// A map that no row fills allocates next to nothing.
pub struct Maps<H, P: Peer<H>> {
    /// An atomic, so that a write needs only the map's read path.
    count: P::Map<AtomicU64>,
    owner: P::Map<Arc<u64>>,
    label: P::Map<Label>,
    /// Boxed, because a value that is lent must not move when the map grows.
    score: P::Map<Box<u64>>,
    parent: P::Map<Weak<u64>>,
    bounds: P::Map<[u64; 4]>,
    depth: P::Map<u64>,
    parsed: P::Map<Box<u64>>,
}

impl<H, P: Peer<H>> Default for Maps<H, P> {
    fn default() -> Self {
        let (count, owner, label, score, parent, bounds, depth, parsed) = Default::default();
        Self { count, owner, label, score, parent, bounds, depth, parsed }
    }
}

impl<H, P: Peer<H>> Maps<H, P> {
    #[inline(always)]
    fn cached<V: 'static>(map: &P::Map<V>, host: &H, new: fn(u64) -> V, read: fn(&V) -> u64) -> u64 {
        P::read(map, host, read).unwrap_or_else(|| {
            P::write(map, host, new(7));
            7
        })
    }
}

impl<H: 'static, P: Peer<H>> Common<H> for Maps<H, P> {
    #[inline(always)]
    fn count(&self, host: &H) -> u64 {
        P::read(&self.count, host, |count| count.load(Relaxed)).unwrap_or(0)
    }

    #[inline(always)]
    fn set_count(&self, host: &H, value: u64) {
        if !P::WRITES_THROUGH_READS
            || P::read(&self.count, host, |count| count.store(value, Relaxed)).is_none()
        {
            P::write(&self.count, host, value.into());
        }
    }

    #[inline(always)]
    fn add_to_count(&self, host: &H) {
        P::read(&self.count, host, |count| count.fetch_add(1, Relaxed));
    }

    #[inline(always)]
    fn owner(&self, host: &H) -> Option<Arc<u64>> {
        P::read(&self.owner, host, Arc::clone)
    }

    #[inline(always)]
    fn set_owner(&self, host: &H, value: Arc<u64>) {
        P::write(&self.owner, host, value);
    }

    #[inline(always)]
    fn label(&self, host: &H) -> Option<Label> {
        P::read(&self.label, host, Label::clone)
    }

    #[inline(always)]
    fn set_label(&self, host: &H, value: Label) {
        P::write(&self.label, host, value);
    }

    #[inline(always)]
    fn score(&self, host: &H) -> u64 {
        Self::cached(&self.score, host, Box::new, |score| **score)
    }

    fn bury_count(&self, host: &H) {
        P::bury(&self.count, host);
    }
}

impl<H: 'static, P: Peer<H>> Other<H> for Maps<H, P> {
    #[inline(always)]
    fn parent(&self, host: &H) -> Option<Arc<u64>> {
        P::read(&self.parent, host, Weak::upgrade).flatten()
    }

    #[inline(always)]
    fn set_parent(&self, host: &H, value: Arc<u64>) {
        P::write(&self.parent, host, Arc::downgrade(&value));
    }

    #[inline(always)]
    fn bounds(&self, host: &H) -> [u64; 4] {
        P::read(&self.bounds, host, |bounds| *bounds).unwrap_or_default()
    }

    #[inline(always)]
    fn set_bounds(&self, host: &H, value: [u64; 4]) {
        P::write(&self.bounds, host, value);
    }

    #[inline(always)]
    fn depth(&self, host: &H) -> u64 {
        Self::cached(&self.depth, host, u64::from, |depth| *depth)
    }

    #[inline(always)]
    fn parsed(&self, host: &H) -> Result<u64, ()> {
        Ok(Self::cached(&self.parsed, host, Box::new, |parsed| **parsed))
    }
}

/// The map for a lone property.
pub struct OneMap<V: 'static, P: Peer<ArcNode>>(pub P::Map<V>);

impl<V, P: Peer<ArcNode>> Default for OneMap<V, P> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<V, P: Peer<ArcNode>> Sole<V> for OneMap<V, P> {
    #[inline(always)]
    fn put(&self, host: &ArcNode, value: V) {
        P::write(&self.0, host, value);
    }
}
