use std::sync::Arc;

use assoc_core::category;

struct Duck(u8);

#[category(host = Arc<Duck>)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn count(duck: &Duck) {
    duck.count();
    std::rc::Rc::new(Duck(0)).count();
}

fn main() {}
