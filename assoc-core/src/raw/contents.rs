//! What one key's rows hold, and what it takes to release them.

use super::key::RawKey;
use super::plan::Plan;
use super::schema::Schema;

/// The most that dropping a row's values may involve.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Burden {
    Nothing,
    Memory,
    UserCode,
}

/// What the rows are, fixed by the first of them.
pub(super) struct Contents {
    pub(super) key: &'static RawKey,
    pub(super) schema: &'static Schema,
    /// A bit for each column whose values may run user code when dropped.
    pub(super) runs_user_code: u8,
    pub(super) burden: Burden,
    pub(super) plan: Plan,
}

impl Contents {
    pub(super) fn new(key: &'static RawKey, schema: &'static Schema, plan: Plan) -> Self {
        let (mut runs_user_code, mut burden) = (0, Burden::Nothing);
        for (at, (column, _)) in schema.columns().enumerate().filter(|(_, (column, _))| column.needs_release)
        {
            runs_user_code |= u8::from(!(column.is_plain)()) << at;
            burden = if runs_user_code == 0 { Burden::Memory } else { Burden::UserCode };
        }
        Self { key, schema, runs_user_code, burden, plan }
    }
}
