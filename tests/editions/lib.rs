//! One source, compiled in every edition against a renamed dependency, with every lint an error.

#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, missing_debug_implementations, rust_2018_idioms)]
#![deny(unused_qualifications, unused_results, unused_lifetimes, single_use_lifetimes, unreachable_pub)]
#![deny(clippy::pedantic)]

use std::fmt::Debug;
use std::rc::Rc;
use std::sync::Arc;

use renamed::category;

/// Coerces in this crate, so that the vtable is this crate's.
#[must_use]
#[inline(never)]
pub fn as_debug(host: Arc<u64>) -> Arc<dyn Debug> {
    host
}

fn observe(_: &str, _: u32) {}

/// Every policy.
#[category(str, crate = renamed)]
pub trait Public {
    /// Docs.
    #[property(assign, did_set = observe)]
    fn small(&self) -> u32;
    /// Docs.
    #[property(weak)]
    fn watched(&self) -> Option<Arc<str>>;
    /// Docs.
    #[property(nonatomic, retain)]
    fn shared(&self) -> Rc<str> {
        "none".into()
    }
    /// Docs.
    #[property]
    #[must_use]
    fn r#gen(&self) -> Option<u8>;
    /// Docs.
    #[property(lazy)]
    fn lent(&self) -> &str {
        self.to_uppercase()
    }
    /// Docs.
    ///
    /// # Errors
    ///
    /// If the text is not a number.
    #[property(try_lazy)]
    fn parsed(&self) -> Result<u8, std::num::ParseIntError> {
        self.parse()
    }
    /// Docs.
    #[deprecated = "use `small`"]
    #[property(assign)]
    fn old(&self) -> u8;
    #[doc(hidden)]
    #[property(assign)]
    fn hidden(&self) -> u8;
    /// Docs.
    fn doubled(&self) -> u32 {
        self.small() * 2
    }
}

/// A generic, scoped category.
#[category([T; N], scoped, crate = ::renamed)]
pub trait Scoped<'a, T: Sync, const N: usize> {
    /// Docs.
    #[property(assign, readonly)]
    fn chosen(&self) -> Option<&'a T>;
    /// Docs.
    #[property(lazy)]
    fn reversed(&self) -> &[&'a T] {
        self.get().iter().rev().collect()
    }
}

/// A category on one host.
#[category(host = Rc<Vec<T>>, nonatomic, crate = renamed)]
pub trait Exact<T> {
    /// Docs.
    #[property(lazy)]
    fn marks(&self) -> &std::cell::Cell<u8>;
    /// Docs.
    #[property(weak, readonly)]
    fn next(&self) -> Option<Rc<Vec<T>>>;
    /// Docs.
    fn close(&self) {
        self.set_next(Some(self.clone()));
    }
}

/// A category on a handle that borrows.
#[category(&'a str, handle, crate = renamed)]
pub trait Interned<'a> {
    /// Docs.
    #[property]
    fn synonyms(&self) -> Vec<&'a str>;
    /// Docs.
    #[property(lazy)]
    fn shout(&self) -> &str {
        self.to_uppercase()
    }
}

/// Only its getters are ever used.
#[category(crate = renamed)]
trait Private {
    #[property(assign)]
    fn unwritten(&self) -> u8;
    #[property]
    fn unmodified(&self) -> u8;
    #[property(readonly)]
    fn withheld(&self) -> u8;
    #[property(lazy)]
    fn unpeeked(&self) -> u8 {
        1
    }
}

/// Reads properties whose other accessors are never used.
#[must_use]
pub fn unwritten(host: &Arc<str>) -> u8 {
    host.unwritten() + host.unmodified() + host.withheld() + host.unpeeked()
}

#[test]
fn behaves_the_same_in_every_edition() {
    let host: Rc<str> = "7a".into();
    host.set_small(2);
    host.set_gen(Some(3));
    assert_eq!((host.doubled(), host.lent(), host.r#gen()), (4, "7A", Some(3)));
    assert!(host.parsed().is_err());
    assert_eq!(host.modify_gen(Option::take), Some(3));
    assert_eq!((host.inspect_shared(|shared| shared.len()), host.peek_lent()), (4, Some("7A")));

    let (pair, scope) = ([1, 2], renamed::Scope::new());
    assert_eq!(scope.of(&pair).reversed(), [&2, &1]);
    scope.of_handle("duck").modify_synonyms(|synonyms| synonyms.push("drake"));
    assert_eq!(scope.of_handle("duck").synonyms(), ["drake"]);
    drop(scope);
}
