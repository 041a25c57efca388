use assoc_core::Key;

struct Duck;

static NAME: Key<u8> = Key::new();

fn main() {
    NAME.get(&Duck);
}
