//! Compiles and runs every Rust block of the README and the manual, as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    hosts: "docs/hosts.md",
    internals: "docs/internals.md",
    objective_c: "docs/objective-c.md",
    performance: "docs/performance.md",
}
