use std::sync::Arc;

use assoc_core::category;

trait Bird {}

#[category(dyn Bird)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn count(bird: Arc<dyn Bird + Send>) {
    bird.count();
}

fn main() {}
