use std::rc::Rc;
use std::sync::Arc;

use assoc_core::{Key, policy};

struct Duck;

static COLOR: Key<Rc<str>, policy::Retain, policy::Nonatomic> = Key::new();

fn main() {
    COLOR.get(&Arc::new(Duck));
}
