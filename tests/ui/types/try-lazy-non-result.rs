use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(try_lazy)]
    fn size(&self) -> Option<u8> { None }
}

fn main() {}
