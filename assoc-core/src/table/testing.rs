//! Records without hosts, for this layer's tests.

use std::ptr::NonNull;

use super::{Lent, Record};
use crate::associations::Heap;
use crate::{Key, policy};

pub(super) fn record(number: usize) -> Record {
    static KEY: Key<u32, policy::Assign> = Key::new();
    Record::new::<_, true>(Lent(NonNull::<u8>::dangling()), number, KEY.kind(), &Heap)
}
