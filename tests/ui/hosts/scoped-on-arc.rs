use std::sync::Arc;

use assoc_core::category;

#[category(String, scoped)]
trait Depth {
    #[property(assign)]
    fn depth(&self) -> u32;
}

fn main() {
    Arc::new(String::new()).depth();
}
