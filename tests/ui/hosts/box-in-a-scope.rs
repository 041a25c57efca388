use assoc_core::category;

struct Duck(u8);

#[category(Duck, scoped)]
trait Counted {
    #[property(assign)]
    fn hits(&self) -> u32;
}

fn main() {
    let boxed = Box::new(Duck(0));
    assoc_core::Scope::new().of(&boxed).hits();
}
