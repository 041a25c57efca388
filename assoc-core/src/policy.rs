//! How a [`Key`](crate::Key) holds its value. The [`category`](crate::category) attribute has the
//! same choices as options.

pub use crate::raw::{Admits, Atomic, Nonatomic, Sendable, Shareable, Storable, Threading};

/// A policy under which a key can be written: [`Assign`], [`Weak`], [`Retain`] or [`Copy`](enum@Copy).
#[diagnostic::on_unimplemented(
    message = "a key with the policy `{Self}` cannot be written",
    note = "its value is computed: call `get_or_init`"
)]
pub trait Writable: ByValue {}

/// A policy under which a key is read by value: any but [`Lazy`].
pub trait ByValue: 'static {}

macro_rules! policies {
    ($($trait:ident: $($policy:ident)*;)*) => { $($(impl $trait for $policy {})*)* };
}

policies! {
    ByValue: Assign Weak Retain Copy Cached;
    Writable: Assign Weak Retain Copy;
}

/// The macro's `weak`, whose declared type is the `Option`.
#[doc(hidden)]
#[derive(Debug)]
pub enum WeakOption {}

/// Stores any `Copy` value as it is.
///
/// ```
/// use assoc_core::{Key, Object, policy};
///
/// static HITS: Key<u64, policy::Assign> = Key::new();
///
/// let page = Object::new("index.html");
/// assert_eq!(HITS.update(&page, |hits| Some(hits.unwrap_or(0) + 1)), Some(1));
/// ```
#[derive(Clone, core::marker::Copy, Debug)]
pub enum Assign {}

/// Refers to an `Arc` or `Rc` without keeping it alive.
///
/// ```
/// use assoc_core::{Key, Object, policy};
/// use std::sync::Arc;
///
/// static OWNER: Key<Arc<String>, policy::Weak> = Key::new();
///
/// let (duck, owner) = (Object::new("duck"), Arc::new("zoo".to_owned()));
/// OWNER.set(&duck, Some(owner.clone()));
/// assert!(OWNER.get(&duck).is_some());
/// drop(owner);
/// assert!(OWNER.get(&duck).is_none());
/// ```
#[derive(Clone, core::marker::Copy, Debug)]
pub enum Weak {}

/// Shares an `Arc` or `Rc`.
///
/// ```
/// use assoc_core::{Key, Object, policy};
/// use std::sync::Arc;
///
/// static POND: Key<Arc<str>, policy::Retain> = Key::new();
///
/// let (duck, pond) = (Object::new("duck"), Arc::<str>::from("mill pond"));
/// POND.set(&duck, Some(pond.clone()));
/// assert!(Arc::ptr_eq(&POND.get(&duck).unwrap(), &pond));
/// ```
#[derive(Clone, core::marker::Copy, Debug)]
pub enum Retain {}

/// Owns any `Clone` value, and clones it for each read. This is the default.
///
/// ```
/// use assoc_core::{Key, Object, policy};
///
/// static TAGS: Key<Vec<u8>, policy::Copy> = Key::new();
///
/// let duck = Object::new("duck");
/// TAGS.set(&duck, Some(vec![1]));
/// TAGS.get(&duck).unwrap().push(2);
/// assert_eq!(TAGS.get(&duck), Some(vec![1]));
/// ```
#[derive(Clone, core::marker::Copy, Debug)]
pub enum Copy {}

/// Computes a value once for each host, and lends it for as long as the host is borrowed.
///
/// ```
/// use assoc_core::{Key, Object, policy};
///
/// static SHOUT: Key<String, policy::Lazy> = Key::new();
///
/// let word = Object::new("quack");
/// let shout: &String = SHOUT.get_or_init(&word, || word.to_uppercase());
/// assert_eq!(shout, "QUACK");
/// ```
#[derive(Clone, core::marker::Copy, Debug)]
pub enum Lazy {}

/// `lazy` by value: caches any `Clone` value until it is reset.
///
/// ```
/// use assoc_core::{Key, Object, policy};
///
/// static WIDTH: Key<usize, policy::Cached> = Key::new();
///
/// let word = Object::new("quack");
/// assert_eq!(WIDTH.get_or_init(&word, || word.len()), 5);
/// WIDTH.reset(&word);
/// assert_eq!(WIDTH.get(&word), None);
/// ```
#[derive(Clone, core::marker::Copy, Debug)]
pub enum Cached {}
