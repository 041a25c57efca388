//! One host's map from a key's address to that category's block of cells.

mod block;
mod family;
mod field;
mod kind;
mod trie;

pub use block::Block;
pub(crate) use block::{Allocator, Heap};
pub use family::KeyFamily;
pub(crate) use field::Paste;
pub use field::{Field, Fields};
pub(crate) use kind::Label;
pub use kind::{CategoryKey, Kind};
pub(crate) use trie::{Associations, SPREAD};

#[cfg(all(test, assoc_loom))]
pub(crate) use trie::digit;
