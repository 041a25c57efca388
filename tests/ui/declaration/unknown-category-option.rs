use std::sync::Arc;

use assoc_core::category;

struct Duck;

#[category(Duck, scope, readonly)]
trait DuckExt {
    #[property(assign)]
    fn quacks(&self) -> u32;
    fn twice(&self) -> u32 {
        self.quacks() * 2
    }
}

fn main() {
    Arc::new(Duck).twice();
}
