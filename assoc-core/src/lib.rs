//! Stored properties for types from other crates: Objective-C's associated objects, made safe.
//!
//! ```
//! use assoc_core::category;
//! use std::sync::Arc;
//!
//! #[category(String)]
//! trait Visited {
//!     #[property(assign)]
//!     fn visits(&self) -> u32;
//! }
//!
//! let page = Arc::new("index.html".to_owned());
//! page.update_visits(|n| n + 1);
//! assert_eq!(page.clone().visits(), 1);
//! ```
//!
//! - [`category`] is the reference for declaring properties. [`Key`] declares one without the macro.
//! - Properties live on a [`Host`], which gives a value an identity: an `Arc`, an `Rc`, or an [`Object`].
//!   A [`Scope`] or [`LocalScope`] keeps them for one pass, on borrowed values too.
//! - An `Arc`'s or `Rc`'s values are released some time after it dies. [`collect`] and [`Sweeper`]
//!   hurry that, and [`stats`] finds cycles.
//! - An `Arc` or `Rc` that has properties has a `Weak`, so use [`make_mut`] in place of std's.
//!
//! Each access to one property is atomic, and a read that sees a write also sees what its thread
//! did before. Nothing is atomic across two properties.

#![cfg_attr(assoc_loom, allow(dead_code))]

mod api;
#[expect(missing_docs, missing_debug_implementations, reason = "public only for the macro's output")]
mod associations;
#[expect(missing_docs, missing_debug_implementations, reason = "public only for the macro's output")]
mod cells;
mod hint;
mod hosts;
#[cfg(all(test, assoc_loom))]
mod models;
mod pointer;
mod receivers;
mod release;
mod sync;
#[expect(missing_debug_implementations, reason = "public only for the signatures of hidden functions")]
mod table;
mod threading;

pub use api::{Key, Stats, Sweeper, collect, copy_all, describe, make_mut, remove_all, stats};
#[doc = include_str!("category.md")]
pub use assoc_macros::category;
pub use cells::policy;
pub use hosts::{
    AnyHost, BasicScope, Borrowed, Host, LocalHost, LocalObject, LocalScope, Object, Scope, Shared, View,
};

/// What the macro's output calls. It is safe to call, but may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::api::{
        Access, DerefChain, Derefs, NoDeref, Unclaimed, any_argument, assert_unclaimed, depth,
    };
    pub use crate::associations::{CategoryKey, Field, Fields, KeyFamily};
    pub use crate::cells::{
        Absence, Category, DefaultValue, Lend, LentProperty, Once, OtherType, Outcome, Probe, Property, Slot,
    };
    pub use crate::hosts::{Flavor, Get, Handle, SharedHost};
    pub use crate::receivers::*;
    pub use std::boxed::Box;

    /// Imported beside a category that calls macros, in case one of them declares a property.
    pub mod stray {
        pub use assoc_macros::property;
    }
}
