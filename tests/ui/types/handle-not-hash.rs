use assoc_core::category;

#[derive(Clone, PartialEq, Eq)]
struct Id(u32);

#[category(Id, handle)]
trait Visited {
    #[property(assign)]
    fn visits(&self) -> u32;
}

fn main() {}
