use std::sync::Arc;

use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(asign)]
    fn quacks(&self) -> u32;
}

fn main() {
    let duck = Arc::new(Duck);
    duck.set_quacks(duck.quacks() + 1);
}
