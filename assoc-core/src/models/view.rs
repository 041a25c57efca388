//! A view's memory of its host's record.

use super::race;
use crate::{Key, Scope};

static NOTE: Key<u8> = Key::new();

#[test]
fn a_shared_view_publishes_the_record_that_it_remembers() {
    /// Both are in one leaf, so that no lookup needs the scope's lock, which loom cannot see.
    #[repr(align(2))]
    struct Pair(u8, u8);

    let new = || {
        let (pair, scope) = (Box::leak(Box::new(Pair(0, 0))), Box::leak(Box::new(Scope::new())));
        NOTE.set(&scope.of(&pair.0), Some(0));
        scope.of(&pair.1)
    };
    race(
        new,
        |view| NOTE.get(view),
        |view| NOTE.set(view, Some(1)),
        |_, read, ()| assert!(matches!(read, None | Some(1))),
    );
}
