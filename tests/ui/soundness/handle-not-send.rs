use assoc_core::Scope;
use std::rc::Rc;

fn main() {
    Scope::new().of_handle(Rc::new(7));
}
