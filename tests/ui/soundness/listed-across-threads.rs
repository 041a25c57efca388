use std::sync::Arc;

use assoc_core::Scope;

fn main() {
    Scope::new().hosts::<std::cell::Cell<u8>>();
    Scope::new().shared_hosts::<Arc<std::cell::Cell<u8>>>();
}
