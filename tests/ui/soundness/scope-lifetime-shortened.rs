use assoc_core::Scope;

fn shorten<'s, 'long: 'short, 'short>(scope: &'s Scope<'long>) -> &'s Scope<'short> {
    scope
}

fn main() {}
