use std::sync::Arc;

use assoc_core::{Scope, category};

#[category(String, scoped)]
trait Tree<'a> {
    #[property(assign)]
    fn parent(&self) -> Option<&'a String>;
    #[property(lazy)]
    fn shout(&self) -> &str { self.to_uppercase() }
}

fn main() {
    let text = Arc::new(String::new());
    Scope::new().of_shared(&text).parent();
}
