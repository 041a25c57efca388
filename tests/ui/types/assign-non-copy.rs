use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(assign)]
    fn color(&self) -> String;
}

fn main() {}
