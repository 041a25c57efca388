use std::sync::Arc;

use assoc_core::category;

trait Bird {}

#[category(dyn Bird)]
trait Counted {
    #[property(assign)]
    fn hits(&self) -> u32;
}

fn hits(bird: Arc<dyn Bird + Send>) {
    bird.hits();
}

fn main() {}
