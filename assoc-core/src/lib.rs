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
//!   A [`Scope`] or [`LocalScope`] keeps them for one pass, on borrowed values and handles too.
//! - An `Arc`'s values are released within a second of its death, with the help of one background
//!   thread, which [`sweep_inline`] refuses. An `Rc`'s go as its thread makes new hosts. [`collect`]
//!   releases both now, and [`stats`] finds cycles.
//!
//! Each access to one property is atomic, and a read that sees a write also sees what its thread
//! did before. Nothing is atomic across two properties.

#![deny(unsafe_code)]
#![cfg_attr(assoc_loom, allow(dead_code))]

#[expect(missing_docs, missing_debug_implementations, reason = "public only for the macro's output")]
mod absence;
#[expect(missing_docs, reason = "public only for the macro's output")]
mod access;
mod functions;
mod hint;
mod host;
mod key;
#[expect(missing_docs, reason = "public only for the macro's output")]
mod lend;
#[expect(missing_docs, missing_debug_implementations, reason = "public only for the macro's output")]
mod link;
mod object;
mod panics;
mod plain;
pub mod policy;
mod raw;
mod receivers;
mod reentry;
mod scope;
#[expect(missing_docs, reason = "public only for the macro's output")]
mod shadow;
mod stats;
mod sweep;
mod sync;
mod view;

#[doc = include_str!("category.md")]
pub use assoc_macros::category;
pub use functions::{copy_all, describe, make_mut, remove_all};
pub use host::{Host, LocalHost, NotAPointerToAnObject, SharedHost, WriteBeforeThePointer};
pub use key::Key;
pub use object::{LocalObject, Object};
pub use raw::{AnyHost, HasProperties, MakeMut, SharedPointer, View, ViewKind};
pub use scope::{BasicScope, LocalScope, Scope};
pub use stats::{Stats, stats};
pub use sweep::{Sweeper, collect, sweep_inline};
pub use view::{Borrowed, ByHandle, Shared};

/// What the macro's output calls. It is safe to call, but may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use std::boxed::Box;

    pub use crate::absence::{Absence, DefaultValue, OtherType, Probe};
    pub use crate::lend::{Lend, Outcome};
    pub use crate::link::Link;
    pub use crate::raw::{
        Access, Category, CategoryKey, ColumnOf, HandleFamily, KeyFamily, LentProperty, Property, Scoped,
        Static, disable_hints,
    };
    pub use crate::receivers::*;
    pub use crate::shadow::{DerefChain, Derefs, NoDeref, Unclaimed, any_argument, assert_unclaimed, depth};
    pub use crate::view::Get;

    /// Imported beside a category that calls macros, in case one of them declares a property.
    pub mod stray {
        pub use assoc_macros::property;
    }
}
