use assoc_core::category;

#[category("String")]
trait DuckExt {
    #[property(assign)]
    fn quacks(&self) -> u32;
}

fn main() {}
