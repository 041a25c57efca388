use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(assign)]
    fn quacks(&self) -> u32;
}

fn count(duck: &Duck) -> u32 {
    duck.quacks()
}

fn main() {}
