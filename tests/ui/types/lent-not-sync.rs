use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(lazy)]
    fn count(&self) -> &std::cell::Cell<u8> { 0.into() }
}

fn main() {}
