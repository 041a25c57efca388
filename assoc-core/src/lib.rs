//! Stored properties for types from other crates.

#![cfg_attr(assoc_loom, allow(dead_code))]

mod api;
#[expect(missing_docs, missing_debug_implementations, reason = "public only for the macro's output")]
mod associations;
#[expect(missing_docs, missing_debug_implementations, reason = "public only for the macro's output")]
mod cells;
mod hosts;
#[cfg(all(test, assoc_loom))]
mod models;
mod pointer;
mod release;
mod sync;
#[expect(missing_debug_implementations, reason = "public only for the signatures of hidden functions")]
mod table;
mod threading;

pub use api::{Key, Stats, Sweeper, collect, copy_all, describe, make_mut, remove_all, stats};
pub use assoc_macros::category;
pub use cells::policy;
pub use hosts::{
    AnyHost, BasicScope, Borrowed, Host, LocalHost, LocalObject, LocalScope, Object, Scope, Shared, View,
};

/// What the macro's output calls. It is safe to call, but may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::api::{Access, Unclaimed, assert_unclaimed};
    pub use crate::associations::{CategoryKey, Field, Fields, KeyFamily};
    pub use crate::cells::{
        Absence, Category, DefaultValue, Lend, LentProperty, Once, OtherType, Outcome, Probe, Property, Slot,
    };
    pub use crate::hosts::{Flavor, Get, Handle, SharedHost};
    pub use crate::threading::Admits;
    pub use std::boxed::Box;
}
