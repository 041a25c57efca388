//! The compiler takes no message of ours here, so the name of the bound says what to do.

mod birds {
    pub struct Duck(pub u8);

    #[assoc_core::category(Duck)]
    pub trait Plain {
        #[property(assign)]
        fn plain(&self) -> u32;
    }

    #[assoc_core::category(Duck, scoped)]
    pub trait Scoped {
        #[property(assign)]
        fn scoped(&self) -> u32;
    }
}

use birds::{Duck, Plain, Scoped};

fn read(duck: &Duck) {
    duck.plain();
    duck.scoped();
}

fn main() {}
