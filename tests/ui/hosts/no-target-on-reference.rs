use assoc_core::category;

#[category()]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn count(text: &str) {
    text.count();
}

fn main() {}
