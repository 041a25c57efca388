//! The compiler takes no message of ours here, so the name of the bound says what to do.

struct Duck;

#[assoc_core::category(Duck)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn main() {
    Duck.count();
}
