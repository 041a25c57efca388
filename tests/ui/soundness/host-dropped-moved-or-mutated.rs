use assoc_core::{Scope, category};

#[category(String, scoped)]
trait Depth {
    #[property(assign)]
    fn depth(&self) -> u32;
}

fn main() {
    let (dropped, moved, mut mutated) = (String::new(), String::new(), String::new());
    let scope = Scope::new();
    scope.of(&dropped).set_depth(1);
    scope.of(&moved).set_depth(1);
    scope.of(&mutated).set_depth(1);
    drop(dropped);
    let _elsewhere = Box::new(moved);
    mutated.push('a');
}
