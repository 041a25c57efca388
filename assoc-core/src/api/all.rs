//! Functions on all of one host's properties, whoever declared them.

use std::marker::PhantomData;

use crate::associations::{Block, Kind, Paste};
use crate::hosts::{AnyHost, LocalObject, NotAPointerToAnObject, Object, Site};
use crate::pointer::Pointer;
use crate::release::{Fault, Garbage, release};

fn blocks<H: Site>(host: &H) -> Vec<Block> {
    let mut blocks = Vec::new();
    H::__assoc_list(host, &mut blocks);
    blocks
}

/// Drops values that came from an `H`, all of them even if some panic.
fn release_all<H: Site>(values: Vec<Box<dyn Garbage>>, fault: &mut Fault) {
    for value in values {
        // SAFETY: the values of a host that does not borrow really are `'static`.
        fault.catch(|| if H::__assoc_borrows() { drop(value) } else { unsafe { release(value) } });
    }
}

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
pub fn remove_all<H: Site + NotAPointerToAnObject<W>, W>(host: &H) {
    let mut old = Vec::new();
    for block in blocks(host) {
        // SAFETY: the fields are the block's own, and its host is borrowed until the values are gone.
        old.extend(block.kind().fields.iter().filter_map(|field| unsafe { (field.reset)(block.cells()) }));
    }
    release_all::<H>(old, &mut Fault::default());
}

/// Copies of the values of an `H`, not yet on any host.
struct Copies<H>(Vec<(&'static Kind, Paste)>, PhantomData<fn(H) -> H>);

impl<H: AnyHost> Copies<H> {
    fn of(host: &H) -> Self {
        let mut copies = Vec::new();
        for block in blocks(host) {
            // SAFETY: the fields are the block's own, and its host is borrowed.
            let pastes =
                block.kind().fields.iter().filter_map(|field| unsafe { (field.copy)(block.cells()) });
            copies.extend(pastes.map(|paste| (block.kind(), paste)));
        }
        Self(copies, PhantomData)
    }

    fn paste(self, host: &H) {
        let mut fault = Fault::default();
        let paste = |(kind, paste): (&'static Kind, Paste)| {
            // SAFETY: a host of this very type had cells of this kind, so this one may.
            paste(unsafe { H::__assoc_attach(host, kind, &mut fault) }.cells())
        };
        let old = self.0.into_iter().map(paste).collect();
        release_all::<H>(old, &mut fault);
    }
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
pub fn copy_all<H: AnyHost + NotAPointerToAnObject<W>, W>(from: &H, to: &H) {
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
    P: Pointer<Target: Clone> + AnyHost + NotAPointerToAnObject<W>,
{
    let copies = Copies::of(this);
    let target: *mut P::Target = P::make_mut(this);
    copies.paste(this);
    // SAFETY: `this` was the only handle, and is still borrowed. Pasting added one `Weak`, the
    // global table's pin, which is never upgraded and never touches the target.
    unsafe { &mut *target }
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
pub fn describe<H: Site + NotAPointerToAnObject<W>, W>(host: &H) -> Vec<String> {
    let mut names = Vec::new();
    for block in blocks(host) {
        // SAFETY: the fields are the block's own, and its host is borrowed.
        let set = block.kind().fields.iter().filter(|field| unsafe { (field.has_value)(block.cells()) });
        names.extend(set.map(|field| block.kind().name_of(field.name).to_string()));
    }
    names.sort_unstable();
    names
}

macro_rules! clone_with_properties {
    ($($object:ident)*) => {$(
        impl<T: Clone> Clone for $object<T> {
            fn clone(&self) -> Self {
                let clone = Self::new(T::clone(self));
                Copies::of(self).paste(&clone);
                clone
            }
        }
    )*};
}

clone_with_properties!(Object LocalObject);
