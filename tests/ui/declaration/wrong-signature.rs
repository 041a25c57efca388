use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property]
    fn a(&self, value: u8) -> u8;
    #[property]
    fn b(&self);
    #[property]
    async fn c(&self) -> u8;
    #[property]
    fn d<T>(&self) -> T;
    #[property]
    unsafe fn e(&self) -> u8;
    #[property]
    pub fn f(&self) -> u8;
    #[property]
    fn g(&self) -> u8 where Self: Sized;
}

fn main() {}
