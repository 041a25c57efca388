//! One host's map from a key's address to that category's block of cells.

mod allocator;
mod block;
mod family;
mod field;
mod kind;
mod trie;

pub(crate) use allocator::{Allocator, Heap};
pub use block::Block;
pub use family::KeyFamily;
pub(crate) use field::Paste;
pub use field::{Field, Fields};
pub(crate) use kind::Label;
pub use kind::{CategoryKey, Kind};
pub(crate) use trie::{Associations, SPREAD};

#[cfg(all(test, assoc_loom))]
pub(crate) use trie::digit;
