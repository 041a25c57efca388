//! Records without hosts, for this layer's tests.

use std::ptr::NonNull;

use super::{Lent, Record, Tether};
use crate::associations::Heap;
use crate::{Key, policy};

pub(super) fn record(number: usize) -> Record {
    tethered(Lent(NonNull::<u8>::dangling()), number)
}

pub(super) fn tethered(tether: impl Tether + 'static, number: usize) -> Record {
    static KEY: Key<u32, policy::Assign> = Key::new();
    Record::new::<_, true>(tether, number, KEY.kind(), &Heap)
}
