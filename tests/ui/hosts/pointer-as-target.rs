use std::sync::Arc;

use assoc_core::category;

struct Duck(u8);

#[category(Arc<Duck>)]
trait Counted {
    #[property(assign)]
    fn hits(&self) -> u32;
}

fn main() {
    Arc::new(Duck(0)).hits();
}
