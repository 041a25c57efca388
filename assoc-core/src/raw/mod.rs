//! All of the crate's unsafe code. What this module exports is sound for any caller.
//!
//! `docs/internals.md` has a diagram of the memory, and the invariants that the arguments here cite.

#![allow(unsafe_code)]
#![allow(missing_docs, missing_debug_implementations, reason = "much is public only for the macro's output")]

mod access;
mod all;
mod barrier;
mod cell;
mod chunk;
mod column;
mod contents;
mod direct;
mod drops;
mod entry;
mod family;
mod hints;
mod host;
mod index;
mod interner;
mod key;
mod latch;
mod lock;
mod memo;
#[cfg(all(test, assoc_loom))]
mod models;
mod numbered;
mod os;
mod plan;
mod prefetch;
mod release;
mod roster;
mod rows;
mod schema;
mod scope;
mod shard;
mod sites;
mod slot;
mod storable;
mod store;
mod table;
mod tether;
mod threading;
mod trie;
mod versions;
mod views;
mod waiting;

pub use access::Access;
pub use all::MakeMut;
pub(crate) use all::{Copies, make_mut, names, reset_all};
pub(crate) use contents::Burden;
pub use family::HandleFamily;
pub(crate) use host::Identity;
pub use host::{AnyHost, HasProperties};
pub use key::{CategoryKey, KeyFamily};
pub(crate) use key::{Label, Name};
pub(crate) use lock::Kept;
pub(crate) use os::{install_process_hooks, spawn, with_own_sweep};
pub(crate) use plan::{SHARDS, shard_of};
pub(crate) use release::{Dead, Remains};
pub use schema::{Category, ColumnOf, LentProperty, Property, Scoped, Static};
pub(crate) use scope::{HasLifetimes, ScopeRows};
pub use shard::disable_hints;
pub(crate) use sites::Blocks;
pub(crate) use slot::{Editor, Slot, Stamp, Stored};
pub use storable::Storable;
pub(crate) use storable::is_primitive;
pub(crate) use table::{ARCS, Keep, Newcomer, Table, rcs};
pub use tether::SharedPointer;
pub(crate) use tether::{AnyWeak, Tether};
pub use threading::{Admits, Atomic, Nonatomic, Sendable, Shareable, Threading};
pub(crate) use views::is_zero_sized;
pub use views::{View, ViewKind};
pub(crate) use waiting::{holds_any, is_awaited};
