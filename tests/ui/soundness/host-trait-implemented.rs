struct Duck;

struct Fake(Duck);

impl std::ops::Deref for Fake {
    type Target = Duck;

    fn deref(&self) -> &Duck {
        &self.0
    }
}

impl assoc_core::Host<Duck> for Fake {}

fn main() {}
