//! The kinds of host.

use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use assoc_core::Object;

#[derive(Default)]
pub struct Node {
    pub field: AtomicU64,
}

pub type ArcNode = Arc<Node>;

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
