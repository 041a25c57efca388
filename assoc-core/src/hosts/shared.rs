//! `Arc` and `Rc` as hosts, in the global table.

use std::rc::Rc;
use std::sync::Arc;

use super::{AnyHost, Host, LocalHost, SharedHost, Site, Unscoped};
use crate::associations::{Block, Kind};
use crate::release::Fault;
use crate::table::global;
use crate::threading::{Atomic, Nonatomic};

macro_rules! shared_host {
    ($pointer:ident: $($threading:ident),*) => {
        // SAFETY: a record is pinned to its allocation, and is released only after the last handle.
        unsafe impl<T: ?Sized> Site for $pointer<T> {
            #[inline(always)]
            fn __assoc_find(this: &Self, kind: &Kind) -> Option<Block> {
                global::find(this)?.find(kind)
            }

            fn __assoc_list(this: &Self, blocks: &mut Vec<Block>) {
                if let Some(record) = global::find(this) {
                    record.list(blocks);
                }
            }
        }

        $(
            // SAFETY: only an `Rc` is given `Nonatomic`, and only its own thread sweeps it.
            #[diagnostic::do_not_recommend]
            unsafe impl<T: ?Sized> AnyHost<$threading> for $pointer<T> {
                #[inline]
                unsafe fn __assoc_attach(this: &Self, kind: &'static Kind, fault: &mut Fault) -> Block {
                    global::find_or_insert(this, kind, fault).find_or_insert(kind)
                }
            }
        )*

        // SAFETY: not a view.
        unsafe impl<T: ?Sized> Unscoped for $pointer<T> {}
        impl<T: ?Sized> Host<T> for $pointer<T> {}
        impl<T: ?Sized> SharedHost for $pointer<T> {}
    };
}

shared_host!(Arc: Atomic);
shared_host!(Rc: Atomic, Nonatomic);

impl<T: ?Sized> LocalHost<T> for Rc<T> {}
