use std::sync::Arc;

use assoc_core::Object;

struct Duck;

fn main() {
    assoc_core::remove_all(&Arc::new(Object::new(Duck)));
}
