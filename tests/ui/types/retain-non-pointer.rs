use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(retain)]
    fn color(&self) -> Option<String>;
}

fn main() {}
