use assoc_core::{Key, LocalScope};

static NOTE: Key<u8> = Key::new();

fn main() {
    let text = "text".to_owned();
    let scope = LocalScope::new();
    NOTE.set(&scope.of_handle(text.as_str()), Some(1));
}
