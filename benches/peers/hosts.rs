//! The kinds of host, and what every contender must be able to do to one.

use std::borrow::Cow;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use assoc_core::Object;

#[derive(Default)]
pub struct Node {
    pub field: AtomicU64,
}

pub trait Shape: Send + Sync {}
impl Shape for Node {}

/// What a program holds in order to reach a host.
pub trait Handle: Clone + 'static {
    type Host: Deref;

    fn new() -> Self;
    fn host(&self) -> &Self::Host;

    #[inline(always)]
    fn address(&self) -> usize {
        std::ptr::from_ref(&**self.host()).addr()
    }
}

macro_rules! handle {
    ($($handle:ty => $host:ty, $new:expr;)*) => {$(
        impl Handle for $handle {
            type Host = $host;

            fn new() -> Self {
                $new
            }

            #[inline(always)]
            fn host(&self) -> &$host {
                self
            }
        }
    )*};
}

handle! {
    Arc<Node> => Self, Arc::default();
    Arc<dyn Shape> => Self, Arc::new(Node::default());
    Rc<Node> => Self, Rc::default();
    &'static Object<Node> => Object<Node>, Box::leak(Box::default());
}

/// A `copy` value whose clone does not allocate, so that the table is timed and not the allocator.
pub type Label = Cow<'static, str>;

/// The four properties that most rows use.
pub trait Common<H>: Default {
    fn count(&self, host: &H) -> u64;
    fn set_count(&self, host: &H, value: u64);
    fn add_to_count(&self, host: &H);
    fn owner(&self, host: &H) -> Option<Arc<u64>>;
    fn set_owner(&self, host: &H, value: Arc<u64>);
    fn label(&self, host: &H) -> Option<Label>;
    fn set_label(&self, host: &H, value: Label);
    /// Reads through a lent reference.
    fn score(&self, host: &H) -> u64;
}

/// Four more, for the other policies.
pub trait Other<H>: Default {
    fn parent(&self, host: &H) -> Option<Arc<u64>>;
    fn set_parent(&self, host: &H, value: Arc<u64>);
    fn bounds(&self, host: &H) -> [u64; 4];
    fn set_bounds(&self, host: &H, value: [u64; 4]);
    fn depth(&self, host: &H) -> u64;
    fn parsed(&self, host: &H) -> Result<u64, ()>;
}
