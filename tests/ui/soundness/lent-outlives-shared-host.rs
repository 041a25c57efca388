use std::sync::Arc;

use assoc_core::{Scope, category};

#[category(String, scoped)]
trait Loud {
    #[property(lazy)]
    fn shout(&self) -> &str { self.to_uppercase() }
}

fn main() {
    let (scope, host) = (Scope::new(), Arc::new(String::new()));
    let shout = scope.of_shared(&host).shout();
    drop(host);
    println!("{shout}");
}
