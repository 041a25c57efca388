//! What keeps an `Arc`'s or `Rc`'s address from being reused, and notices that it has died.

use std::any::TypeId;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Deref;
use std::rc::{self, Rc};
use std::sync::{self, Arc};

use super::threading::{Atomic, Nonatomic, Threading};

/// `Arc<T>` or `Rc<T>`.
///
/// # Safety
///
/// The library has the only two implementations.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an `Arc` or an `Rc`",
    label = "expected `Arc<_>` or `Rc<_>`"
)]
pub unsafe trait SharedPointer: Deref + Clone {
    /// [`Atomic`] for an `Arc`, and [`Nonatomic`] for an `Rc`.
    type Threading: Threading;
    #[doc(hidden)]
    type Weak;

    #[doc(hidden)]
    fn __assoc_downgrade(this: &Self) -> Self::Weak;
    #[doc(hidden)]
    fn __assoc_upgrade(weak: &Self::Weak) -> Option<Self>;
    /// A relaxed load. Unlike an upgrade, it cannot end in the host's destructor.
    #[doc(hidden)]
    fn __assoc_is_dead(weak: &Self::Weak) -> bool;
    #[doc(hidden)]
    fn __assoc_address(weak: &Self::Weak) -> usize;
}

/// A shared host's identity: every handle to an allocation sees the same one, through any coercion.
#[inline(always)]
pub(crate) fn address_of(host: &impl SharedPointer) -> usize {
    std::ptr::from_ref(&**host).addr()
}

macro_rules! shared_pointer {
    ($($strong:ident $module:ident $threading:ident),*) => {$(
        // SAFETY: it is one of the two.
        unsafe impl<T: ?Sized> SharedPointer for $strong<T> {
            type Threading = $threading;
            type Weak = $module::Weak<T>;

            #[inline]
            fn __assoc_downgrade(this: &Self) -> Self::Weak {
                Self::downgrade(this)
            }

            fn __assoc_upgrade(weak: &Self::Weak) -> Option<Self> {
                weak.upgrade()
            }

            #[inline]
            fn __assoc_is_dead(weak: &Self::Weak) -> bool {
                let is_dead = weak.strong_count() == 0;
                #[cfg(assoc_tsan)]
                acquire_for_sanitizer(weak.as_ptr().addr() - 2 * size_of::<usize>());
                is_dead
            }

            #[inline]
            fn __assoc_address(weak: &Self::Weak) -> usize {
                weak.as_ptr().addr()
            }
        }
    )*};
}

shared_pointer!(Arc sync Atomic, Rc rc Nonatomic);

/// ThreadSanitizer ignores fences, so it is told of the one that follows a look at a strong count.
#[cfg(assoc_tsan)]
fn acquire_for_sanitizer(count: usize) {
    unsafe extern "C" {
        safe fn __tsan_acquire(address: usize);
    }
    __tsan_acquire(count);
}

/// A host of this many bytes is worth a sweep of its own.
const LARGE: usize = 16 << 10;

/// Room for a `Weak`, as two words: those travel in registers, where an array would not.
#[derive(Clone, Copy)]
#[repr(C)]
struct Room(MaybeUninit<*const ()>, MaybeUninit<*const ()>);

impl Room {
    /// It holds a `P::Weak`.
    #[inline(always)]
    unsafe fn weak<P: SharedPointer>(self) -> ManuallyDrop<P::Weak> {
        // SAFETY: passed on to the caller.
        unsafe { std::mem::transmute_copy(&self) }
    }
}

struct VTable {
    is_dead: unsafe fn(Room) -> bool,
    address: unsafe fn(Room) -> usize,
    drop: unsafe fn(Room),
    pointer_type: fn() -> TypeId,
    is_atomic: bool,
    is_large: bool,
    /// Whether the global table relies on it. Only that table lets go of such a one; a drop leaks it.
    is_anchor: bool,
}

impl VTable {
    const fn new<P: SharedPointer>(is_large: bool, is_anchor: bool) -> Self {
        assert!(size_of::<P::Weak>() <= size_of::<Room>() && align_of::<P::Weak>() <= align_of::<Room>());
        // SAFETY: this vtable is given only to a room that holds a `P::Weak`.
        unsafe {
            Self {
                is_dead: |room| P::__assoc_is_dead(&room.weak::<P>()),
                address: |room| P::__assoc_address(&room.weak::<P>()),
                drop: |room| ManuallyDrop::drop(&mut room.weak::<P>()),
                pointer_type: typeid::of::<P>,
                is_atomic: P::Threading::ATOMIC,
                is_large,
                is_anchor,
            }
        }
    }
}

/// A `Weak` of any type. It may outlive what its host borrowed, since it never touches the host.
pub struct AnyWeak(Room, &'static VTable);

impl AnyWeak {
    pub(crate) fn new(host: &impl SharedPointer) -> Self {
        Self::with_role(host, false)
    }

    #[inline]
    fn with_role<P: SharedPointer>(host: &P, is_anchor: bool) -> Self {
        let vtables = const {
            &[
                [VTable::new::<P>(false, false), VTable::new::<P>(false, true)],
                [VTable::new::<P>(true, false), VTable::new::<P>(true, true)],
            ]
        };
        let mut room = Room(MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: `VTable::new` checks that it fits.
        unsafe { (&raw mut room).cast::<P::Weak>().write(P::__assoc_downgrade(host)) };
        Self(room, &vtables[usize::from(size_of_val::<P::Target>(host) >= LARGE)][usize::from(is_anchor)])
    }

    pub(super) fn is<P>(&self) -> bool {
        (self.1.pointer_type)() == typeid::of::<P>()
    }

    /// # Safety
    ///
    /// It was made from a `P`, lifetimes included, which this thread may have.
    pub(super) unsafe fn upgrade<P: SharedPointer>(&self) -> Option<P> {
        // SAFETY: passed on to the caller.
        P::__assoc_upgrade(&*unsafe { self.0.weak::<P>() })
    }
}

impl Drop for AnyWeak {
    #[inline(always)]
    fn drop(&mut self) {
        if !self.1.is_anchor {
            // SAFETY: the vtable is this room's own.
            unsafe { (self.1.drop)(self.0) };
        }
    }
}

/// A `Weak` to a host that the threads of `T` may look at.
pub(crate) struct Tether<T>(AnyWeak, PhantomData<T>);

// SAFETY: it is an `Arc`'s. Whatever the host's type, only the counts and the allocator are used.
unsafe impl Send for Tether<Atomic> {}

impl<T: Threading> Tether<T> {
    #[inline]
    pub(super) fn new<P: SharedPointer>(host: &P, is_anchor: bool) -> Self {
        assert!(P::Threading::ATOMIC || !T::ATOMIC, "an `Rc` stays on its thread");
        Self(AnyWeak::with_role(host, is_anchor), PhantomData)
    }

    pub(super) fn if_admitted(weak: AnyWeak) -> Option<Self> {
        (weak.1.is_atomic || !T::ATOMIC).then_some(Self(weak, PhantomData))
    }

    /// Once true, it stays true.
    #[inline]
    pub(crate) fn is_dead(&self) -> bool {
        // SAFETY: the vtable is this room's own.
        unsafe { (self.0.1.is_dead)(self.0.0) }
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        // SAFETY: the vtable is this room's own.
        unsafe { (self.0.1.address)(self.0.0) }
    }

    #[inline]
    pub(crate) fn is_large(&self) -> bool {
        self.0.1.is_large
    }

    /// Drops even an anchor.
    ///
    /// # Safety
    ///
    /// The global table has no entry for the host, and no row bears its id, unless another tether remains.
    #[inline]
    pub(super) unsafe fn cast_off(self) {
        let weak = ManuallyDrop::new(self.0);
        // SAFETY: the vtable is this room's own.
        unsafe { (weak.1.drop)(weak.0) };
    }
}
