use assoc_core::category;

#[category(String)]
trait Counted {
    #[property(assign)]
    fn hits(&self) -> u32;
}

fn hits(text: &String) {
    text.set_hits(1);
}

fn main() {}
