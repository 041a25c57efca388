//! Has docs.
#![deny(missing_docs)]

/// Has docs.
#[assoc_core::category(u8)]
pub trait Documented {
    #[property]
    fn property(&self) -> u8;
    fn method(&self) {}
}

fn main() {}
