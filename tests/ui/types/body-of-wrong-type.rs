use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(assign)]
    fn quacks(&self) -> u32 { "none" }
    #[property(lazy)]
    fn shout(&self) -> &str { "quack" }
}

fn main() {}
