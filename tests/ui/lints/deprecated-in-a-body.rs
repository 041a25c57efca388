#![deny(deprecated)]

#[deprecated]
fn retired() {}

#[assoc_core::category(u8)]
pub trait Ageing {
    #[deprecated]
    #[property]
    fn old(&self) -> u8;

    fn current(&self) {
        retired();
    }
}

#[assoc_core::category(u8, scoped)]
#[deprecated]
pub trait Aged {
    #[property(assign, readonly)]
    fn age(&self) -> u8;

    fn grow(&self) {
        self.set_age(self.age() + 1);
        retired();
    }
}

fn main() {}
