use std::rc::Rc;

use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(retain)]
    fn color(&self) -> Option<Rc<str>>;
}

fn main() {}
