//! The library beside the maps that people write by hand. Figures are nanoseconds unless a row says.
//!
//! `cargo bench --bench peers -- WORD..` runs only what the words select: see `harness/filter.rs`.
//! `--list` names the cases without running them, and `--every-peer` shows the slower peers too.

/// Pairs the name of each contender, ours and these peers, with `$rows` for it.
macro_rules! contenders {
    ($rows:ident, $handle:ty, $threading:ident: $($peer:ident),*) => {
        &[
            ("macro", $rows::<$handle, crate::ours::Macro<crate::ours::$threading>>),
            ("Key", $rows::<$handle, crate::ours::Keys<crate::ours::$threading>>),
            $((crate::maps::$peer::NAME, $rows::<$handle, crate::maps::Maps<$handle, crate::maps::$peer>>),)*
        ]
    };
    ($rows:ident, $handle:ty) => {
        contenders!($rows, $handle, Shared: Dash, Papaya, Scc, WeakTable)
    };
}

mod access;
mod churn;
#[path = "../../tests/support/counting.rs"]
mod counting;
mod handles;
#[expect(dead_code, reason = "some kinds of row are for the other benchmark")]
#[path = "../harness/mod.rs"]
mod harness;
mod hosts;
mod in_place;
mod keys;
mod layout;
mod maps;
mod memory;
mod ours;
mod passes;
mod properties;
mod release;
mod scopes;

use std::process::ExitCode;

fn main() -> ExitCode {
    let groups = [
        access::groups(),
        churn::groups(),
        keys::groups(),
        in_place::groups(),
        scopes::groups(),
        handles::groups(),
        memory::groups(),
        release::groups(),
    ];
    harness::run(&groups.into_iter().flatten().collect::<Vec<_>>(), 1)
}
