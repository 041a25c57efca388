use assoc_core::category;

#[category(String)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn count(text: &String) {
    text.set_count(1);
}

fn main() {}
