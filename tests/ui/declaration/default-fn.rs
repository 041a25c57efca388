use assoc_core::category;

#[category(u8)]
trait Special {
    default fn special(&self) {}
}

fn main() {}
