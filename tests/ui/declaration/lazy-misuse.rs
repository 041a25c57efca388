use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(lazy)]
    fn a(&self) -> u8;
    #[property(lazy, setter = put)]
    fn b(&self) -> u8 { 1 }
    #[property(lazy)]
    fn c(&self) -> &mut u8 { 1 }
    #[property(lazy)]
    fn d(&self) -> Option<&str> { None }
}

fn main() {}
