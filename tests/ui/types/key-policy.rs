use assoc_core::{Key, policy};

static NAME: Key<String, policy::Assign> = Key::new();

fn main() {
    NAME.get(&std::sync::Arc::new(0));
}
