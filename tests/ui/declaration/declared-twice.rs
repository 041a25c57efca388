use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property]
    fn quacks(&self) -> u32;
    #[property]
    fn quacks(&self) -> u32;
}

fn main() {}
