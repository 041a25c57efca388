use assoc_core::{LocalScope, category};

#[category(u32, handle)]
trait Visited {
    #[property(assign)]
    fn visits(&self) -> u32;
}

fn main() {
    LocalScope::new().of(&7_u32).visits();
}
