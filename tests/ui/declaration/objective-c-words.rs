use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(strong)]
    fn a(&self) -> u8;
    #[property(nullable)]
    fn b(&self) -> u8;
    #[property(readwrite)]
    fn c(&self) -> u8;
    #[property(unsafe_unretained)]
    fn d(&self) -> u8;
    #[property(getter = is_e)]
    fn e(&self) -> u8;
}

fn main() {}
