use assoc_core::{LocalScope, category};

#[category(&'a str, handle)]
trait Counted<'a> {
    #[property(assign)]
    fn uses(&self) -> u32;
}

fn main() {
    let scope = LocalScope::new();
    {
        let word = "quack".to_owned();
        scope.of_handle(word.as_str()).set_uses(1);
    }
    scope.of_handle("quack").uses();
}
