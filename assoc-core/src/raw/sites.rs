//! Where `Arc`s, `Rc`s and objects keep their rows.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use super::chunk::RowRef;
use super::column::AnyRow;
use super::drops::release;
use super::entry::RowSet;
use super::host::{AnyHost, HasProperties, Identity, Request};
use super::key::RawKey;
use super::plan::Plan;
use super::schema::{Row, Schema};
use super::table::{ARCS, rcs};
use super::tether::{SharedPointer, address_of};
use super::threading::{Atomic, Nonatomic, Threading};
use super::trie::{Member, Trie, spread};
use crate::panics::FirstPanic;
use crate::sync::const_fn;
use crate::{LocalObject, Object, sweep};

/// std backs every default `Arc<str>`, `Arc<[T]>` and `Arc<CStr>` with one static.
#[inline(always)]
pub(super) fn identity_of<P: SharedPointer>(host: &P) -> Identity {
    static DEFAULTS: LazyLock<(Arc<str>, Arc<[u128]>)> = LazyLock::new(Default::default);
    let is_default = P::Threading::ATOMIC
        && size_of::<P>() > size_of::<usize>()
        && size_of_val::<P::Target>(host) <= 1
        && [address_of(&DEFAULTS.0), address_of(&DEFAULTS.1)].contains(&address_of(host));
    if is_default { Identity::EveryDefault } else { Identity::Own }
}

macro_rules! in_global_table {
    ($($pointer:ident: $table:expr, $rows:ident, $plan:path, $watch:path, [$($threading:ident),*];)*) => {$(
        // SAFETY: a tether keeps the address, and the rows are released only after the last handle.
        unsafe impl<T: ?Sized> HasProperties for $pointer<T> {
            #[inline(always)]
            unsafe fn __assoc_find(this: &Self, key: &RawKey, row_size: usize) -> Option<Row> {
                key.$rows.find(address_of(this), row_size, $plan, move |host| $table.find(host, key))
            }

            #[inline(always)]
            unsafe fn __assoc_attach(this: &Self, Request { key, schema, .. }: Request, panic: &mut FirstPanic) -> Row {
                #[inline(never)]
                unsafe fn attach<T: ?Sized>(host: &$pointer<T>, key: &'static RawKey, schema: &'static Schema, panic: &mut FirstPanic) -> RowRef {
                    // SAFETY: a key is static. The caller vouches for the schema and its threading.
                    let (row, newcomer) = unsafe { $table.attach(host, key.$rows.prepare(key, schema, $plan), || ()) };
                    if let Some(newcomer) = newcomer.filter(|_| identity_of(host) == Identity::Own) {
                        $watch(newcomer, panic);
                    }
                    row
                }
                // SAFETY: passed on to the caller.
                unsafe { attach(this, key, schema, panic) }.row_by(schema, $plan)
            }

            fn __assoc_rows(this: &Self) -> Vec<AnyRow<'_>> {
                // SAFETY: the host is borrowed, by a thread that may use its values.
                $table.rows_of(address_of(this)).0.iter().flat_map(RowSet::rows).map(|row| unsafe { row.erased(Self::__assoc_is_atomic()) }).collect()
            }

            #[inline(always)]
            fn __assoc_is_atomic() -> bool {
                <Self as SharedPointer>::Threading::ATOMIC
            }

            #[inline(always)]
            fn __assoc_identity(this: &Self) -> Identity {
                identity_of(this)
            }
        }

        // SAFETY: only an `Rc` is given `Nonatomic`, and only its own thread can release it.
        $(#[diagnostic::do_not_recommend] unsafe impl<T: ?Sized> AnyHost<$threading> for $pointer<T> {})*
    )*};
}

in_global_table! {
    Arc: ARCS, arcs, Plan::ARCS, sweep::watch_arc, [Atomic];
    Rc: rcs(), rcs, Plan::RCS, sweep::watch_rc, [Atomic, Nonatomic];
}

/// The head of an object's row under one key. The cells follow it.
struct Block {
    schema: &'static Schema,
    key: &'static RawKey,
}

impl Member for Block {
    fn tail_size(&self) -> usize {
        self.schema.row_size
    }

    #[inline]
    fn release_tail(&mut self, tail: NonNull<u8>, panic: &mut FirstPanic) {
        // SAFETY: the tail is this block's row, which its object is dropping.
        unsafe { AnyRow::new(self.key, self.schema, Row::alone(tail), false).release(panic) };
    }
}

/// An object's rows. `M` says whether they may leave their thread.
pub(crate) struct Blocks<M>(Trie<Block>, PhantomData<M>);

impl<M> Blocks<M> {
    const_fn! {
        pub(crate) fn new() -> Self {
            Self(Trie::new(), PhantomData)
        }
    }
}

/// Dropping a long chain of objects does not recurse without bound.
impl<M> Drop for Blocks<M> {
    #[inline]
    fn drop(&mut self) {
        if !self.0.is_empty() {
            // SAFETY: an object's values are `'static`.
            unsafe { release(std::mem::replace(&mut self.0, Trie::new())) };
        }
    }
}

macro_rules! in_own_blocks {
    ($($object:ident<$marker:ty>: $is_atomic:literal, [$($threading:ident),*];)*) => {$(
        // SAFETY: the object owns its rows, and frees them only through `&mut`.
        unsafe impl<T> HasProperties for $object<T> {
            #[inline(always)]
            unsafe fn __assoc_find(this: &Self, key: &RawKey, _: usize) -> Option<Row> {
                let blocks: &Blocks<$marker> = &this.properties;
                Some(Row::alone(blocks.0.find(|| spread(key.address()), |block| std::ptr::eq(block.key, key))?.1))
            }

            #[inline]
            unsafe fn __assoc_attach(this: &Self, Request { key, schema, .. }: Request, _: &mut FirstPanic) -> Row {
                let (blocks, hash) = (&this.properties.0, || spread(key.address()));
                let is_it = |block: &Block| std::ptr::eq(block.key, key);
                // SAFETY: the tail is new, and has room for a row.
                let init = |tail| unsafe { schema.init(Row::alone(tail)) };
                Row::alone(blocks.find(hash, is_it).unwrap_or_else(|| blocks.insert(hash, is_it, Block { schema, key }, init)).1)
            }

            fn __assoc_rows(this: &Self) -> Vec<AnyRow<'_>> {
                let mut rows = Vec::new();
                this.properties.0.for_each(|(block, tail)| {
                    // SAFETY: the tail is this block's row, and its object is borrowed.
                    rows.push(unsafe { AnyRow::new(block.key, block.schema, Row::alone(tail), $is_atomic) });
                });
                rows
            }

            #[inline(always)]
            fn __assoc_is_atomic() -> bool {
                $is_atomic
            }
        }

        // SAFETY: only a `LocalObject` is given `Nonatomic`, and its marker is neither `Send` nor `Sync`.
        $(#[diagnostic::do_not_recommend] unsafe impl<T> AnyHost<$threading> for $object<T> {})*
    )*};
}

in_own_blocks! {
    Object<()>: true, [Atomic];
    LocalObject<Rc<()>>: false, [Atomic, Nonatomic];
}
