//! Functions on all of one host's properties, whoever declared them.

use crate::raw::{self, Copies};
use crate::{AnyHost, HasProperties, MakeMut, NotAPointerToAnObject};

/// Resets every property of `host` but lent `lazy` ones: `objc_removeAssociatedObjects`.
///
/// That includes other crates' properties. Each is reset atomically, but not all at one instant.
/// No `did_set` observer is called.
///
/// ```
/// use assoc_core::Key;
/// use std::sync::Arc;
///
/// static COLOR: Key<&str> = Key::new();
///
/// let duck = Arc::new("duck");
/// COLOR.set(&duck, Some("red"));
/// assoc_core::remove_all(&duck);
/// assert_eq!(COLOR.get(&duck), None);
/// ```
///
/// # Panics
///
/// If a value's destructor does, once every value has been released.
pub fn remove_all<H, W>(host: &H)
where
    H: HasProperties,
    H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
{
    raw::reset_all(host);
}

/// Copies every property that is set on `from` to `to`, as a read and a write would.
///
/// `lazy` ones are left out, because they are computed from their host. Properties that are unset
/// on `from` stay as they are on `to`. No `did_set` observer is called.
///
/// ```
/// use assoc_core::Key;
/// use std::sync::Arc;
///
/// static COLOR: Key<&str> = Key::new();
///
/// let (duck, duckling) = (Arc::new("duck"), Arc::new("duckling"));
/// COLOR.set(&duck, Some("red"));
/// assoc_core::copy_all(&duck, &duckling);
/// assert_eq!(COLOR.get(&duckling), Some("red"));
/// ```
///
/// # Panics
///
/// If a value's `Clone` does, before anything is written; or if a destructor does, afterwards.
pub fn copy_all<H, W>(from: &H, to: &H)
where
    H: AnyHost,
    H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
{
    Copies::of(from).paste(to);
}

/// [`Arc::make_mut`](std::sync::Arc::make_mut) or [`Rc::make_mut`](std::rc::Rc::make_mut) for a
/// host, whose properties std's functions would leave behind.
///
/// The properties are copied as by [`copy_all`], so `lazy` ones are computed afresh. A host that has
/// any gets a new allocation on each call, even if `this` is its only handle: make all your changes
/// through one call.
///
/// ```
/// use assoc_core::Key;
/// use std::sync::Arc;
///
/// static COLOR: Key<&str> = Key::new();
///
/// let mut duck = Arc::new("duck".to_owned());
/// COLOR.set(&duck, Some("red"));
/// assoc_core::make_mut(&mut duck).push_str("ling");
/// assert_eq!((duck.as_str(), COLOR.get(&duck)), ("duckling", Some("red")));
/// ```
///
/// # Panics
///
/// As [`copy_all`] does, or if the target's `Clone` does.
pub fn make_mut<P, W>(this: &mut P) -> &mut P::Target
where
    P: MakeMut,
    P: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
{
    raw::make_mut(this)
}

/// The full names of the properties that are set on `host`, sorted. It runs none of their code.
///
/// ```
/// use assoc_core::{Object, category};
///
/// #[category(u32)]
/// trait Labelled {
///     #[property]
///     fn label(&self) -> Option<String>;
/// }
///
/// let id = Object::new(7);
/// id.set_label(Some("seven".into()));
/// assert_eq!(assoc_core::describe(&id), [concat!(module_path!(), "::Labelled::label")]);
/// ```
#[must_use]
pub fn describe<H, W>(host: &H) -> Vec<String>
where
    H: HasProperties,
    H: NotAPointerToAnObject<W>, // for an `Arc<Object<_>>`, write `&*pointer`
{
    let mut names = raw::names(host);
    names.sort_unstable();
    names
}
