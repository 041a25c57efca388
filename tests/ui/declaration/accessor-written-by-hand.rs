use std::sync::Arc;

use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property]
    fn quacks(&self) -> u32;
    fn set_quacks(&self, _: u32) {}
}

fn main() {
    Arc::new(Duck).set_quacks(1);
}
