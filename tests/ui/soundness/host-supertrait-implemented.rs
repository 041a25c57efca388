struct Fake;

impl assoc_core::AnyHost for Fake {}

fn main() {}
