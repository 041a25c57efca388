use assoc_core::{Key, policy};

static NAME: Key<String, policy::Assign> = Key::new();

fn main() {}
