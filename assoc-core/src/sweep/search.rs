//! Finds the next link of a chain whose links are hidden inside other types.
//!
//! Hosts that own each other were mostly made together. So after a destructor has run, the search
//! looks at its host's segment, and then further and further to either side.

use super::queue::{Position, Queue};
use crate::policy::Threading;

/// How many segments any death may have checked.
const NEARBY: usize = 5;
/// How many more each find earns. Hosts that die of their own accord are too sparse to keep that up.
const REWARD: usize = 4;

#[derive(Default)]
pub(super) struct Search {
    /// Where hosts have died, and the search has yet to look around.
    origins: Vec<Position>,
    /// The nearest positions on each side that have not been checked.
    before: Option<Position>,
    after: Option<Position>,
    looks_before: bool,
    credit: usize,
    pub(super) last_origin: Option<Position>,
}

impl Search {
    /// One that goes on through as many as `credit` segments.
    pub(super) fn deep(origin: Position, credit: usize) -> Self {
        Self { origins: vec![origin], credit, ..Self::default() }
    }

    pub(super) fn note_death(&mut self, position: Position) {
        self.last_origin = Some(position);
        if self.origins.last() != Some(&position) {
            self.origins.push(position);
        }
    }

    pub(super) fn note_find(&mut self) {
        self.credit += REWARD;
        (self.before, self.after) = (None, None);
    }

    pub(super) fn is_over(&self) -> bool {
        self.origins.is_empty() && (self.credit == 0 || self.before.or(self.after).is_none())
    }

    /// The next segment to check, if this step has one.
    pub(super) fn step<T: Threading>(&mut self, queue: &Queue<T>) -> Option<Position> {
        if self.credit == 0 || self.before.or(self.after).is_none() {
            let origin = self.origins.pop()?;
            (self.before, self.after, self.looks_before) = (Some(origin), Some(origin), false);
            self.credit = self.credit.max(NEARBY);
        }
        self.looks_before = self.after.is_none() || (self.before.is_some() && !self.looks_before);
        let next = if self.looks_before {
            let next = self.before.and_then(|before| queue.at_or_before(before));
            self.before = next.map(|next| next - 1);
            next
        } else {
            self.after = self.after.and_then(|after| queue.after(after));
            self.after
        };
        self.credit -= usize::from(next.is_some());
        next
    }
}
