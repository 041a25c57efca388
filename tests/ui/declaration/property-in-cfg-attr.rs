use assoc_core::category;

#[category(u8)]
trait Flags {
    #[cfg_attr(unix, property)]
    fn seen(&self) -> bool;
}

fn main() {}
