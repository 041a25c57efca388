use std::rc::Rc;

use assoc_core::Scope;

fn main() {
    Scope::new().of_shared(&Rc::new(1));
}
