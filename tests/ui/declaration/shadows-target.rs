use assoc_core::category;

struct Duck;

impl Duck {
    fn name(&self) -> &str {
        "Ada"
    }

    fn set_age(&self, _: u8) {}

    fn fly(&self) {}

    fn dive(&self, _depth: u8) {}
}

#[category(Duck, shadows(swim))]
trait DuckExt {
    #[property]
    fn name(&self) -> String;
    #[property]
    fn age(&self) -> u8;
    fn fly(&self) {}
    fn dive(&self) {}
}

fn main() {}
