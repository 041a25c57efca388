use assoc_core::category;

struct Duck(u8);

#[category(host = std::sync::Arc<Duck>, nonatomic)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

fn main() {}
