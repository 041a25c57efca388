mod birds {
    pub struct Duck;

    #[assoc_core::category(Duck)]
    pub trait Counted {
        #[property(assign)]
        fn count(&self) -> u32;
    }
}

use birds::{Counted, Duck};

fn count(duck: &Duck) {
    duck.count();
}

fn main() {
    Duck.count();
}
