//! The library's behaviour, through its public interface.

#[path = "../support/counting.rs"]
mod counting;
mod every_host;
mod isolate;
mod mortals;
mod scale;
mod tracked;

mod audit;
mod barriers;
mod chains;
mod declarations;
mod functions;
mod generic_code;
mod handles;
mod identity;
mod in_place;
mod in_place_threads;
mod large_values;
mod lent_defaults;
mod local_categories;
mod many_keys;
mod memory;
mod model;
mod named_hosts;
mod objects;
mod plain_traits;
mod policies;
mod process;
mod readonly;
mod reentry;
mod release;
mod runaways;
mod scopes;
mod soak;
mod takeovers;
mod threads;
mod unsized_hosts;
mod untouched_hosts;
mod values;
