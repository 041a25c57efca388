use assoc_core::{Key, Scope};

static NOTE: Key<&str> = Key::new();

fn main() {
    let text = String::new();
    NOTE.set(&Scope::new().of(&1), Some(&text));
}
