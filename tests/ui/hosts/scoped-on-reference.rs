use assoc_core::category;

struct Duck(u8);

#[category(Duck, scoped)]
trait Counted {
    #[property(assign)]
    fn hits(&self) -> u32;
}

fn hits(duck: &Duck) {
    duck.hits();
}

fn main() {}
