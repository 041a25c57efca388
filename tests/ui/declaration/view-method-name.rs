use assoc_core::category;

#[category(u8, scoped)]
trait DuckExt {
    #[property]
    fn scope(&self) -> u8;
}

fn main() {}
