//! The library's behaviour, through its public interface.

#[path = "../support/counting.rs"]
mod counting;
mod isolate;
#[path = "../support/tracked.rs"]
mod tracked;

mod audit;
mod barriers;
mod chains;
mod declarations;
mod functions;
mod identity;
mod lent_defaults;
mod local_categories;
mod memory;
mod model;
mod named_hosts;
mod plain_traits;
mod policies;
mod process;
mod readonly;
mod reentry;
mod release;
mod scopes;
mod takeovers;
mod threads;
mod values;
