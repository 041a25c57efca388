mod birds {
    pub struct Duck;

    #[assoc_core::category(Duck)]
    pub trait Counted {
        #[property(assign)]
        fn hits(&self) -> u32;
    }
}

use birds::{Counted, Duck};

fn hits(duck: &Duck) {
    duck.hits();
}

fn main() {
    Duck.hits();
}
