use assoc_core::category;

trait Sound {
    fn sound(&self) -> u8 {
        1
    }
}

impl Sound for u8 {}

#[category(u8)]
trait Noisy {
    #[property]
    fn sound(&self) -> u8;
}

fn main() {}
