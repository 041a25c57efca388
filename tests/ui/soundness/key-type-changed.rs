use assoc_core::Key;

fn narrow(key: &'static Key<for<'x> fn(&'x u8)>) -> &'static Key<fn(&'static u8)> {
    key
}

fn main() {}
