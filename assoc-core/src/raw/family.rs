//! The kinds of host that a scope interns, and how it tells their types apart without their lifetimes.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// A handle's type, for each lifetime that a scope may have.
pub trait HandleFamily: 'static {
    type Handle<'a>: Eq + Hash + Clone + 'a;
}

/// The family of a `'static` handle.
pub struct Unchanging<H>(PhantomData<H>);

impl<H: Eq + Hash + Clone + 'static> HandleFamily for Unchanging<H> {
    type Handle<'a> = H;
}

/// A kind of host that is interned.
///
/// # Safety
///
/// In one scope, any two with one `id` may use each other's interner.
pub(super) unsafe trait Interned<'a> {
    type Handle: Eq + Hash + Clone + 'a;

    fn id() -> TypeId;
}

// SAFETY: unlike its handle's, the function's type says where the scope's lifetime goes. So the handles are equal.
unsafe impl<'a, Family: HandleFamily> Interned<'a> for Family {
    type Handle = Family::Handle<'a>;

    #[inline(always)]
    fn id() -> TypeId {
        TypeId::of::<for<'x> fn(&'x ()) -> Family::Handle<'x>>()
    }
}

/// Where an unsized host is.
pub(super) struct Extent<T: ?Sized> {
    pub(super) host: NonNull<T>,
    pub(super) size: usize,
}

// SAFETY: the types may differ in their lifetimes, but only the address and the size are compared.
unsafe impl<'a, T: ?Sized + 'a> Interned<'a> for Extent<T> {
    type Handle = Self;

    #[inline(always)]
    fn id() -> TypeId {
        typeid::of::<Self>()
    }
}

impl<T: ?Sized> Extent<T> {
    #[inline(always)]
    pub(super) fn of(host: &T) -> Self {
        Self { host: host.into(), size: size_of_val(host) }
    }
}

impl<T: ?Sized> Clone for Extent<T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

/// An empty host has no address of its own, so it equals nothing.
impl<T: ?Sized> PartialEq for Extent<T> {
    fn eq(&self, other: &Self) -> bool {
        self.size != 0 && (self.host.addr(), self.size) == (other.host.addr(), other.size)
    }
}

impl<T: ?Sized> Eq for Extent<T> {}

impl<T: ?Sized> Hash for Extent<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        static EMPTIES: AtomicU32 = AtomicU32::new(0);
        (self.host.addr(), if self.size == 0 { EMPTIES.fetch_add(1, Relaxed) as usize } else { self.size })
            .hash(state);
    }
}
