use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    fn quacks(&self) -> u32;
    const LEGS: u8;
    type Food;
    #[property]
    const WINGS: u8 = 2;
}

fn main() {}
