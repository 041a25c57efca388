//! What every contender must be able to do to a host.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::hosts::ArcNode;

/// A `copy` value whose clone does not allocate, so that the table is timed and not the allocator.
pub type Label = Cow<'static, str>;

/// The four properties that most rows use.
pub trait Common<H>: Default + 'static {
    fn count(&self, host: &H) -> u64;
    fn set_count(&self, host: &H, value: u64);
    fn add_to_count(&self, host: &H);
    fn owner(&self, host: &H) -> Option<Arc<u64>>;
    fn set_owner(&self, host: &H, value: Arc<u64>);
    fn label(&self, host: &H) -> Option<Label>;
    fn set_label(&self, host: &H, value: Label);
    /// Reads through a lent reference.
    fn score(&self, host: &H) -> u64;
    /// Called before the death of a host that has only a count.
    fn bury_count(&self, _: &H) {}

    /// Gives a host all four.
    fn tag(&self, host: &H, owner: &Arc<u64>) {
        self.set_count(host, 1);
        self.set_owner(host, owner.clone());
        self.set_label(host, "label".into());
        self.score(host);
    }

    /// Leaked, because nothing is gained by tearing it down.
    fn tagging(hosts: &[H]) -> &'static Self {
        let (store, owner) = (Box::leak(Box::<Self>::default()), Arc::new(1));
        hosts.iter().for_each(|host| store.tag(host, &owner));
        store
    }
}

/// Four more, for the other policies.
pub trait Other<H>: Default + 'static {
    fn parent(&self, host: &H) -> Option<Arc<u64>>;
    fn set_parent(&self, host: &H, value: Arc<u64>);
    fn bounds(&self, host: &H) -> [u64; 4];
    fn set_bounds(&self, host: &H, value: [u64; 4]);
    fn depth(&self, host: &H) -> u64;
    fn parsed(&self, host: &H) -> Result<u64, ()>;
}

/// A property that is its host's only one, so that no other's type affects how it is released.
pub trait Sole<V>: Default {
    fn put(&self, host: &ArcNode, value: V);
}

/// A value with a user's destructor, which counts its runs.
#[derive(Clone)]
pub struct Guard(pub &'static AtomicUsize);

impl Guard {
    pub fn new() -> Self {
        Self(Box::leak(Box::default()))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}
