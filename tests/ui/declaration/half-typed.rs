use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property]
    fn quacks(&self) -> ;
}

fn main() {}
