use assoc_core::{Scope, category};

#[category(u8, scoped)]
trait Depth {
    #[property(nonatomic)]
    fn depth(&self) -> u32;
}

fn main() {
    Scope::new().of(&1_u8).depth();
}
