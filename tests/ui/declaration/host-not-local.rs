use std::sync::Arc;

use assoc_core::category;

struct Duck(u8);

#[category(host = Arc<Duck>, nonatomic)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn main() {}
