mod meter {
    #[assoc_core::category(u8)]
    pub trait Counted {
        #[property(assign, readonly)]
        fn hits(&self) -> u32;
    }
}

pub use meter::{Counted, CountedMut};

fn forge(host: &dyn Counted<Target = u8>) {
    host.set_hits(1);
}

fn main() {}
