use std::sync::Arc;

use assoc_core::{Object, category};

#[category(String)]
trait Loud {
    #[property(lazy)]
    fn shout(&self) -> &str { self.to_uppercase() }
}

fn main() {
    let (arc, mut object) = (Arc::new(String::new()), Object::new(String::new()));
    let shouts = [arc.shout(), object.shout()];
    drop(arc);
    Object::reset_all(&mut object);
    println!("{shouts:?}");
}
