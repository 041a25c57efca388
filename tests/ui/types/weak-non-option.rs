use std::sync::Arc;

use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(weak)]
    fn keeper(&self) -> Arc<u8>;
}

fn main() {}
