//! Makes trybuild build its programs rather than only check them, which a `const` assertion needs.

fn main() {
    assert_eq!(*assoc_core::Scope::new().of(&1), 1);
}
