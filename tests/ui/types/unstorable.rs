use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt<'x> {
    #[property]
    fn a(&self) -> &str;
    #[property]
    fn b(&self) -> Option<Box<Self>>;
    #[property]
    fn c(&self) -> impl Clone;
    #[property]
    fn d(&self) -> &'x str;
}

fn main() {}
