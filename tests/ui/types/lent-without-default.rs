use assoc_core::category;

#[category(u8)]
trait Timed {
    #[property(lazy)]
    fn start(&self) -> &std::time::Instant;
}

fn main() {}
