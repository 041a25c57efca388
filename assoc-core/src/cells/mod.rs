//! One value under one policy. Nothing here knows of hosts.

mod absence;
mod declaration;
mod latch;
mod once;
pub mod policy;
mod slot;
mod storage;
mod suits;
mod waiting;
mod word;

pub use absence::{Absence, DefaultValue, OtherType, Probe};
pub use declaration::{Category, Lend, LentProperty, Outcome, Property};
pub use once::Once;
pub(crate) use slot::Displaced;
pub use slot::Slot;
pub use suits::{Contents, Suits};
