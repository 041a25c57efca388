use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(assign)]
    fn born(&self) -> std::time::Instant;
}

fn main() {}
