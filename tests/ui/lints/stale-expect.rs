#![deny(warnings)]

#[assoc_core::category(u8)]
pub trait Expecting {
    #[expect(unused_variables, unused_mut, reason = "only one of these is true")]
    fn double(&self, mut n: u8) -> u8 {
        n * 2
    }
}

fn main() {}
