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

fn main() {}
