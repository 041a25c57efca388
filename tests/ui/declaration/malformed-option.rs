use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property(setter = "paint")]
    fn a(&self) -> u8;
    #[property(did_set)]
    fn b(&self) -> u8;
    #[property(copy nonatomic)]
    fn c(&self) -> u8;
    #[property = "copy"]
    fn d(&self) -> u8;
    #[cfg_attr(all(), property)]
    fn e(&self) -> u8;
    #[property(1)]
    fn f(&self) -> u8;
}

fn main() {}
