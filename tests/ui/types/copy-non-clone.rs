use assoc_core::category;

struct Duck;

#[category(Duck)]
trait DuckExt {
    #[property]
    fn log(&self) -> std::sync::Mutex<u8>;
}

fn main() {}
