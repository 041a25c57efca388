use assoc_core::{Scope, category};

#[category(String, scoped)]
trait Tree<'a> {
    #[property(assign)]
    fn parent(&self) -> Option<&'a String>;
    #[property(lazy)]
    fn shout(&self) -> &str { self.to_uppercase() }
}

fn main() {
    let host = String::new();
    let mut scope = Scope::new();
    let shout = scope.of(&host).shout();
    scope.clear();
    println!("{shout}");
}
