use assoc_core::LocalScope;

fn send(_: impl Send) {}

fn main() {
    send(LocalScope::new());
}
