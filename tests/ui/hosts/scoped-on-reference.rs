use assoc_core::category;

struct Duck(u8);

#[category(Duck, scoped)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn count(duck: &Duck) {
    duck.count();
}

fn main() {}
