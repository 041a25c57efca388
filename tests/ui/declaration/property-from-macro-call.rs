use std::sync::Arc;

use assoc_core::category;

macro_rules! flag {
    ($name:ident) => {
        #[property(assign)]
        fn $name(&self) -> bool;
    };
}

#[category(u8)]
trait Flags {
    flag!(seen);
}

fn main() {
    Arc::new(0_u8).seen();
}
