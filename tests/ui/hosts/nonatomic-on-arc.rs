use std::rc::Rc;
use std::sync::Arc;

use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(nonatomic, retain)]
    fn color(&self) -> Option<Rc<str>>;
}

fn main() {
    Arc::new(Duck).color();
}
