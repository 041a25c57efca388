use assoc_core::category;
use std::cell::Cell;
use std::sync::Arc;

#[category(str)]
trait Counted {
    #[property]
    fn count(&self) -> Cell<u32>;
}

fn main() {
    Arc::<str>::from("text").inspect_count(Cell::get);
}
