//! From a host's number to its associations, and the sweep that releases those of dead hosts.

mod arena;
mod barrier;
mod borrowed;
mod collect;
mod directory;
mod generations;
pub(crate) mod global;
mod index;
mod map;
mod queue;
mod reaper;
mod record;
mod sweep;
mod tether;

pub(crate) use borrowed::SCOPE_SHARDS;
pub use borrowed::{BorrowedHosts, LocalMap, SharedMap};
pub(crate) use collect::Busy;
use map::Map;
pub use record::Record;
pub(crate) use sweep::Table;
pub use tether::{Lent, Pin, Tether};

#[cfg(test)]
mod testing;
