use assoc_core::category;

struct Duck;

#[category(Duck)]
unsafe trait DuckExt {
    #[property]
    fn quacks(&self) -> u32;
}

fn main() {}
