use assoc_core::LocalObject;

fn send(_: impl Send) {}

fn main() {
    send(LocalObject::new(1));
}
