//! The things that have an identity, and so can have properties.

mod object;
mod scope;
mod shared;
mod traits;
mod view;

pub use object::{LocalObject, Object};
pub use scope::{BasicScope, Flavor, LocalScope, Scope};
pub use traits::{AnyHost, Host, LocalHost, NotAPointerToAnObject, SharedHost, Site, Unscoped};
pub use view::{Borrowed, Get, Handle, Shared, View};
