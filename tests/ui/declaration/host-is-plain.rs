use assoc_core::category;

struct Duck(u8);

#[category(host = Duck)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn main() {}
