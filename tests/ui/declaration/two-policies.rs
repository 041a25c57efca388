use std::sync::Arc;

use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(copy, retain)]
    fn a(&self) -> Arc<str>;
    #[property(atomic, nonatomic)]
    fn b(&self) -> u8;
    #[property(copy, copy)]
    fn c(&self) -> u8;
}

fn main() {}
