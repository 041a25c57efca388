use assoc_core::category;

struct Duck;

#[category(Duck)]
impl Duck {
    #[property]
    fn quacks(&self) -> u32 {
        0
    }
}

fn main() {
    Duck.quacks();
}
