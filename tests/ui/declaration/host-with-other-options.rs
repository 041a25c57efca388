use assoc_core::category;

#[category(u8, host = Arc<u8>)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

#[category(host = Arc<u8>, scoped)]
trait Scoped {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn main() {}
