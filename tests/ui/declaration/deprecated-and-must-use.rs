use std::sync::Arc;

use assoc_core::category;

#[category(u8)]
trait Old {
    #[deprecated]
    #[must_use]
    #[property]
    fn old(&self) -> u8;
}

#[deny(warnings)]
fn caller(host: Arc<u8>) {
    host.old();
    host.replace_old(1);
}

fn main() {
    caller(Arc::new(0));
}
