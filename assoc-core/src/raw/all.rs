//! Acting on all of one host's cells at once.

use std::ffi::{CStr, OsStr};
use std::marker::PhantomData;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::column::{AnyRow, Paste};
use super::drops::{Garbage, release};
use super::host::{AnyHost, HasProperties, Request};
use super::tether::SharedPointer;
use crate::panics::FirstPanic;
use crate::sync::fence;

/// Drops values that came from an `H`, all of them even if some panic.
fn release_all<H: HasProperties>(values: Vec<Box<dyn Garbage>>, panic: &mut FirstPanic) {
    for value in values {
        // SAFETY: the values of a host that does not borrow really are `'static`.
        panic.catch(|| if H::__assoc_borrows() { drop(value) } else { unsafe { release(value) } });
    }
}

pub(crate) fn reset_all<H: HasProperties>(host: &H) {
    // As for one property's reset, which must not miss a body that has begun.
    fence(SeqCst);
    let (mut old, mut panic) = (Vec::new(), FirstPanic::default());
    for cell in H::__assoc_rows(host).into_iter().flat_map(AnyRow::cells) {
        panic.catch(|| old.extend((cell.column.reset)(cell)));
    }
    release_all::<H>(old, &mut panic);
}

/// Of the properties that are set.
pub(crate) fn names<H: HasProperties>(host: &H) -> Vec<String> {
    let cells = H::__assoc_rows(host).into_iter().flat_map(AnyRow::cells);
    cells.filter(|&cell| (cell.column.has_value)(cell)).map(|cell| cell.name().to_string()).collect()
}

/// Copies of the values of an `H`, each with its key and column, not yet on any host.
pub(crate) struct Copies<H>(Vec<(Request, usize, Paste)>, PhantomData<*mut H>);

impl<H: AnyHost> Copies<H> {
    pub(crate) fn of(host: &H) -> Self {
        let mut copies = Vec::new();
        for row in H::__assoc_rows(host) {
            let request = Request { key: row.key, schema: row.schema, is_static: true };
            copies.extend(
                row.cells()
                    .enumerate()
                    .filter_map(|(at, cell)| Some((request, at, (cell.column.copy)(cell)?))),
            );
        }
        Self(copies, PhantomData)
    }

    pub(crate) fn paste(self, host: &H) {
        if !self.0.is_empty() {
            crate::access::assert_writable(H::__assoc_identity(host));
        }
        let mut panic = FirstPanic::default();
        let paste = |(request, at, paste): (Request, usize, Paste)| {
            // SAFETY: a host of this very type had such a row, so this one may.
            let row = unsafe {
                let row = H::__assoc_attach(host, request, &mut panic);
                AnyRow::new(request.key, request.schema, row, H::__assoc_is_atomic())
            };
            paste(row.cells().nth(at).expect("one key has one schema"))
        };
        let old = self.0.into_iter().map(paste).collect();
        release_all::<H>(old, &mut panic);
    }
}

/// An `Arc` or `Rc` that std's `make_mut` accepts: of a `Clone` type, a slice of one, `str`, `CStr`,
/// `OsStr` or `Path`.
///
/// # Safety
///
/// The library has every implementation.
#[diagnostic::on_unimplemented(
    message = "`make_mut` cannot copy what a `{Self}` holds",
    label = "expected an `Arc` or `Rc` of a `Clone` type, a slice of one, `str`, `CStr`, `OsStr` or `Path`"
)]
pub unsafe trait MakeMut: SharedPointer + AnyHost {
    #[doc(hidden)]
    fn __assoc_make_mut(this: &mut Self) -> &mut Self::Target;
}

macro_rules! make_mut {
    ($([$($generics:tt)*] $target:ty),*) => {
        $(make_mut!(@for Arc [$($generics)*] $target); make_mut!(@for Rc [$($generics)*] $target);)*
    };
    (@for $pointer:ident [$($generics:tt)*] $target:ty) => {
        // SAFETY: it is std's function.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> MakeMut for $pointer<$target> {
            fn __assoc_make_mut(this: &mut Self) -> &mut $target {
                Self::make_mut(this)
            }
        }
    };
}

make_mut!([T: Clone] T, [T: Clone] [T], [] str, [] CStr, [] OsStr, [] Path);

pub(crate) fn make_mut<P: MakeMut>(this: &mut P) -> &mut P::Target {
    let copies = Copies::of(this);
    let target: *mut P::Target = P::__assoc_make_mut(this);
    copies.paste(this);
    // SAFETY: `this` was the only handle, and is still borrowed. Pasting added only tethers, which are
    // never upgraded and never touch the target.
    unsafe { &mut *target }
}
