use assoc_core::category;

struct Duck;

fn changed(_: &Duck, _: String) {}

#[category(Duck)]
trait DuckExt {
    #[property(assign, did_set = changed)]
    fn quacks(&self) -> u32;
}

fn main() {}
