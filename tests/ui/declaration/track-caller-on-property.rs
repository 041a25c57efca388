use assoc_core::category;

#[category(u8)]
trait Born {
    #[track_caller]
    #[property(lazy)]
    fn line(&self) -> u32 {
        std::panic::Location::caller().line()
    }
}

fn main() {}
