use assoc_core::category;

#[category(handle)]
trait Visited {
    #[property(assign)]
    fn visits(&self) -> u32;
}

fn main() {}
