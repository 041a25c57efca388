use assoc_core::category;

struct Duck(u8);

#[category(Duck)]
trait Counted {
    #[property(assign)]
    fn hits(&self) -> u32;
}

impl Duck {
    fn forget(&mut self) {
        self.reset_hits();
    }
}

fn main() {}
