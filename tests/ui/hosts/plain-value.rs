use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(assign)]
    fn quacks(&self) -> u32;
}

fn main() {
    Duck.quacks();
}
