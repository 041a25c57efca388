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
    let scope = Scope::new();
    {
        let parent = String::new();
        scope.of(&host).set_parent(Some(&parent));
    }
}
