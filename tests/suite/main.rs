//! The library's behaviour, through its public interface.

#[path = "../support/counting.rs"]
mod counting;
mod isolate;
#[path = "../support/tracked.rs"]
mod tracked;

mod audit;
mod declarations;
mod functions;
mod identity;
mod memory;
mod model;
mod policies;
mod reentry;
mod scopes;
mod threads;
mod values;
