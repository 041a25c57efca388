use assoc_core::{Object, category};

#[category(u8)]
trait Named {
    #[property]
    fn name(&self) -> String;
}

fn main() {
    let host = Object::new(0);
    let _read = host.inspect_name(|name| name);
    let _changed = host.modify_name(|name| name);
}
