//! One property's cell on one host, and all that can safely be done to it.
//!
//! Old values are handed back, so that no destructor runs under the latch. They travel by reference,
//! because in a debug build each move of a large value is another copy on the stack.

use std::ptr::NonNull;

use super::cell::{Bits, Cell, Head, Word};
use super::key::Name;
use super::latch::{Held, Mode};
use super::schema::{LentProperty, Property};
use super::storable::{Storable, Unlatched};
use super::threading::Shareable;
use super::waiting::holding;
use crate::hint::{out_of_line, rarely};

pub(crate) type Stored<'a, P> = <<P as Property>::Value<'a> as Storable<<P as Property>::Policy>>::Stored;

/// Identifies the state that a read saw.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    version: u64,
    bits: Bits,
}

/// That of a cell which has never been written.
impl Default for Stamp {
    #[inline]
    fn default() -> Self {
        Self { version: 0, bits: Bits::NULL }
    }
}

/// A cell, with what it takes to lock it.
pub(super) struct Lockable<'c, S> {
    cell: Cell<'c, S>,
    is_atomic: bool,
    name: Name,
}

impl<S> Clone for Lockable<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Lockable<'_, S> {}

impl<'c, S> Lockable<'c, S> {
    /// # Safety
    ///
    /// As for [`Cell::new`]. This thread may use the value; and no other may, unless `is_atomic`.
    #[inline(always)]
    pub(super) unsafe fn new(head: NonNull<Head>, is_atomic: bool, name: Name) -> Self {
        // SAFETY: passed on to the caller.
        Self { cell: unsafe { Cell::new(head) }, is_atomic, name }
    }

    #[inline(always)]
    fn lock(&self, mode: Mode) -> Held<'c> {
        self.cell.latch().lock(mode, self.is_atomic, self.name)
    }

    /// Moves the value out, and leaves the latch as it is.
    ///
    /// # Safety
    ///
    /// The cell is not a word, and nobody uses it again.
    pub(super) unsafe fn take_unlocked(&self) -> Option<S> {
        let mut value = None;
        // SAFETY: passed on to the caller.
        unsafe { self.cell.exchange(self.cell.latch().peek().is_set(), &mut value) };
        value
    }
}

/// The cell of a property that is read by value.
pub(crate) struct Slot<'c, 'a, P: Property>(pub(super) Lockable<'c, Stored<'a, P>>);

impl<'c, 'a, P: Property> Slot<'c, 'a, P> {
    #[inline(always)]
    pub(crate) fn is_word() -> bool {
        P::Value::unlatched() != Unlatched::Nothing
    }

    #[inline(always)]
    fn word(&self) -> Option<Word<'c, Stored<'a, P>>> {
        // SAFETY: by the contract of `Storable`, and because every method here tries the word first.
        Self::is_word().then(|| unsafe { self.0.cell.word(self.0.is_atomic) })
    }

    #[inline(always)]
    pub(crate) fn id(&self) -> usize {
        self.0.cell.latch().id()
    }

    #[inline(always)]
    pub(crate) fn name(&self) -> Name {
        self.0.name
    }

    /// Passes `look` the value, and its stamp. `look` may clone the value, but not share it further
    /// unless `mode` is `Read`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn look<R>(
        &self,
        mode: Mode,
        runs_user_code: bool,
        look: impl FnOnce(Option<&Stored<'a, P>>, Stamp) -> R,
    ) -> R {
        if let Some(word) = self.word() {
            return self.look_at_word(word, look);
        }
        let state = self.0.cell.latch().peek();
        if state.is_vacant() {
            rarely();
            return look(None, Stamp { version: state.version(), bits: Bits::NULL });
        }
        let held = self.0.lock(mode);
        let stamp = Stamp { version: held.state.version(), bits: Bits::NULL };
        if !held.state.is_set() {
            rarely();
            drop(held);
            return look(None, stamp);
        }
        // SAFETY: the value is set. The latch excludes writers, and other readers unless it is `Sync`.
        let value = unsafe { self.0.cell.value(false).as_ref() };
        if runs_user_code {
            holding(held.claim(), || look(Some(value), stamp))
        } else {
            look(Some(value), stamp)
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn look_at_word<R>(
        &self,
        word: Word<'c, Stored<'a, P>>,
        look: impl FnOnce(Option<&Stored<'a, P>>, Stamp) -> R,
    ) -> R {
        let (value, stamp) = match word.load() {
            (Some(value), bits) => (Some(value), Stamp { version: 0, bits }),
            (None, _) => {
                rarely();
                self.load_null(word)
            }
        };
        look(value.as_ref(), stamp)
    }

    #[inline(always)]
    fn load_null(&self, word: Word<'c, Stored<'a, P>>) -> (Option<Stored<'a, P>>, Stamp) {
        let state = self.0.cell.latch().peek();
        if state.is_vacant() {
            return (None, Stamp { version: state.version(), bits: Bits::NULL });
        }
        let cell = self.0;
        out_of_line(move || {
            let held = cell.lock(Mode::Swap);
            let mut value = None;
            let bits = word.load_held(&held, &mut value);
            (value, Stamp { version: held.state.version(), bits })
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn read(&self) -> Option<P::Value<'a>> {
        self.look(Mode::Clone, P::Value::LOAD_RUNS_USER_CODE, |value, _| Storable::load(value?))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn read_stamped(&self, stamp: &mut Option<Stamp>) -> Option<P::Value<'a>> {
        self.look(Mode::Clone, P::Value::LOAD_RUNS_USER_CODE, |value, seen| {
            *stamp = Some(seen);
            Storable::load(value?)
        })
    }

    #[inline]
    pub(crate) fn is_set(&self) -> bool {
        if Self::is_word() { self.read().is_some() } else { self.0.cell.latch().peek().is_set() }
    }

    /// For a quick look that keeps the value on this thread.
    pub(super) fn glance<R>(&self, look: impl FnOnce(Option<&P::Value<'a>>) -> R) -> Option<R> {
        self.look(Mode::Clone, true, |value, _| value.map(|value| look(Storable::peek(value))))
    }

    /// Lends the value to `look`, beside any other readers.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn inspect<R>(&self, look: impl FnOnce(Option<&P::Value<'a>>) -> R) -> R
    where
        P::Value<'a>: Shareable<P::Threading>,
    {
        self.look(Mode::Read, true, |value, _| look(value.and_then(Storable::peek)))
    }

    /// Like `swap`, but it need not hand back an old value that has no destructor.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn store(&self, value: &mut Option<Stored<'a, P>>) {
        if let (Some(word), Some(new)) = (self.word(), &*value) {
            if word.try_store(new) {
                return;
            }
            rarely();
        }
        self.swap(value);
    }

    /// Swaps `value` with the cell's.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn swap(&self, value: &mut Option<Stored<'a, P>>) {
        self.swap_locked(None, value);
    }

    /// The same, if the cell is still as the read that gave `stamp` found it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn swap_if(&self, stamp: Stamp, value: &mut Option<Stored<'a, P>>) -> bool {
        let word = self.word().filter(|_| P::Value::unlatched() == Unlatched::Updates);
        match word.and_then(|word| word.try_swap_if(stamp.bits, value)) {
            Some(has_swapped) => has_swapped,
            None => self.swap_locked(Some(stamp), value),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn swap_locked(&self, stamp: Option<Stamp>, value: &mut Option<Stored<'a, P>>) -> bool {
        let mut held = self.0.lock(Mode::Swap);
        if stamp.is_some_and(|stamp| stamp.bits == Bits::NULL && stamp.version != held.state.version()) {
            return false;
        }
        match self.word() {
            Some(word) => word.swap_held(&mut held, stamp.map(|stamp| stamp.bits), value),
            None => {
                Editor::<P> { cell: self.0.cell, held: &mut held, copy: None }.swap(value);
                true
            }
        }
    }

    /// Lends the cell to `change`, while every other access waits.
    ///
    /// A word's `store` does not wait. If one comes first, the change counts as overwritten by it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn modify<R>(&self, change: impl FnOnce(&mut Editor<'_, 'c, 'a, P>) -> R) -> R {
        const { assert!(P::Value::IS_EDITABLE, "only a `copy` property can be changed in place") };
        let mut held = self.0.lock(Mode::Write);
        let (claim, mut copy) = (held.claim(), None);
        let word = self.word().map(|word| (word.load_held(&held, &mut copy), word));
        let mut editor =
            Editor { cell: self.0.cell, held: &mut held, copy: word.is_some().then_some(&mut copy) };
        let result = holding(claim, || change(&mut editor));
        if let Some((bits, word)) = word {
            word.swap_held(&mut held, Some(bits), &mut copy);
        }
        result
    }
}

/// A slot under its exclusive latch.
pub(crate) struct Editor<'e, 'c, 'a, P: Property> {
    cell: Cell<'c, Stored<'a, P>>,
    held: &'e mut Held<'c>,
    /// What is edited in place of a word.
    copy: Option<&'e mut Option<Stored<'a, P>>>,
}

impl<'a, P: Property> Editor<'_, '_, 'a, P> {
    #[inline(always)]
    pub(crate) fn value(&mut self) -> Option<&mut Stored<'a, P>> {
        if let Some(copy) = &mut self.copy {
            return copy.as_mut();
        }
        self.held.state.is_set().then(|| {
            self.held.record_write(true);
            // SAFETY: the value is set, and the latch excludes every other access.
            unsafe { self.cell.value(true).as_mut() }
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn swap(&mut self, value: &mut Option<Stored<'a, P>>) {
        if let Some(copy) = &mut self.copy {
            return std::mem::swap(*copy, value);
        }
        let was_set = self.held.state.is_set();
        self.held.record_write(value.is_some());
        // SAFETY: the latch excludes every other access, and says whether there is a value.
        unsafe { self.cell.exchange(was_set, value) }
    }
}

/// The cell of a property that lends its value: written once, under the latch, and then read without it.
pub(crate) struct Once<'c, 'a, P: LentProperty>(pub(super) Lockable<'c, P::Value<'a>>);

impl<'c, 'a, P: LentProperty> Once<'c, 'a, P> {
    #[inline(always)]
    pub(crate) fn get(&self) -> Option<&'c P::Value<'a>> {
        // SAFETY: the value is set, is never written again, and is `Sync` if other threads can reach it.
        self.0.cell.latch().peek().is_set().then(|| unsafe { self.0.cell.value(false).as_ref() })
    }

    /// Other threads wait while `init` runs. If it fails or panics, the next one tries.
    pub(crate) fn get_or_try_init<E>(
        &self,
        init: impl FnOnce() -> Result<P::Value<'a>, E>,
    ) -> Result<&'c P::Value<'a>, E> {
        let mut held = self.0.lock(Mode::Write);
        // SAFETY: while the cell is unset nobody reads it, and the latch excludes other writers.
        // After that, as in `get`.
        unsafe {
            if !held.state.is_set() {
                self.0.cell.exchange(false, &mut Some(holding(held.claim(), init)?));
                held.record_write(true);
            }
            Ok(self.0.cell.value(false).as_ref())
        }
    }
}
