use assoc_core::{LocalScope, category};

#[category(u32, scoped)]
trait Visited {
    #[property(assign)]
    fn visits(&self) -> u32;
}

fn main() {
    LocalScope::new().of_handle(7_u32).visits();
}
