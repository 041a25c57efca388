use std::sync::Arc;

use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property]
    fn a(&mut self) -> u8;
    #[property]
    fn b(self) -> u8;
    #[property]
    fn c(self: Arc<Self>) -> u8;
    #[property]
    fn d() -> u8;
}

fn main() {}
