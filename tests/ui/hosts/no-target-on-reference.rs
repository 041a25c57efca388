use assoc_core::category;

#[category()]
trait Counted {
    #[property(assign)]
    fn hits(&self) -> u32;
}

fn hits(text: &str) {
    text.hits();
}

fn main() {}
