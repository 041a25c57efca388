use std::sync::Arc;

use assoc_core::category;

struct Duck(u8);

#[category(host = Arc<Duck>)]
trait Counted {
    #[property(assign)]
    fn hits(&self) -> u32;
}

fn hits(duck: &Duck) {
    duck.hits();
    std::rc::Rc::new(Duck(0)).hits();
}

fn main() {}
