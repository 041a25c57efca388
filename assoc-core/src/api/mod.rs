//! What users and the macro's output call.

#[expect(missing_docs, missing_debug_implementations, reason = "public only for the macro's output")]
mod access;
mod all;
mod key;
#[expect(missing_docs, reason = "public only for the macro's output")]
mod shadow;
mod single;
mod stats;
mod sweeper;

pub use access::Access;
pub use all::{copy_all, describe, make_mut, remove_all};
pub use key::Key;
pub use shadow::{DerefChain, Derefs, NoDeref, Unclaimed, any_argument, assert_unclaimed, depth};
pub use stats::{Stats, stats};
pub use sweeper::{Sweeper, collect};
