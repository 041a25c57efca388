use assoc_core::Scope;

struct Duck;

fn main() {
    Scope::new().of(&Duck);
}
