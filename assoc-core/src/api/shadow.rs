//! The check that a category's method does not hide one of the target's own.
//!
//! The macro gives the target a constant of each method's name, through a trait. `<Target>::name`
//! finds an inherent method first, so it is that constant only if the name is free.

/// The type of those constants.
#[derive(Clone, Copy, Debug)]
pub struct Unclaimed;

#[diagnostic::on_unimplemented(
    message = "the target already has a method of this name, and the category would take its calls over",
    label = "hides the target's own method",
    note = "rename it, or if that is what you want, list it: `#[category(Target, shadows(name))]`"
)]
pub trait IsUnclaimed {}

#[diagnostic::do_not_recommend]
impl IsUnclaimed for Unclaimed {}

/// Compiles only for one of those constants.
pub fn assert_unclaimed(_: impl IsUnclaimed) {}
