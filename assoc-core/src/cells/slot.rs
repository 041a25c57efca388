//! The cell of every property that is read by value.
//!
//! A value is normally touched only under the latch. A small `Copy` value lives in an atomic word
//! instead, and once the latch says that it is set, reads and writes go straight to the word.
//! A write that saw "set" just before a reset may land after it. That is the same as landing just
//! before, because a reset returns nothing; so such a cell stores its `None` like any other value.
//!
//! Old values are handed back, so that no destructor runs under the latch.

use std::mem::ManuallyDrop;

use super::latch::{Held, Version};
use super::storage::{Bits, Storage};
use super::suits::Unlatched;
use super::word::Word;
use super::{Absence, Property, Suits};
use crate::hint::rarely;
use crate::threading::Atomic;

type Stored<'a, P> = <<P as Property>::Value<'a> as Suits<<P as Property>::Policy>>::Stored;

/// One optional value.
///
/// Its shape keeps an error in a property's type from being repeated: neither the check for `Sized`
/// nor the drop check looks into the storage.
pub struct Slot<'a, P: Property>(ManuallyDrop<Storage<Stored<'a, P>>>, ());

// SAFETY: the bounds on `Property::Value` make an atomic property's stored value `Send`.
unsafe impl<P: Property<Threading = Atomic>> Send for Slot<'_, P> {}
// SAFETY: as for a mutex: a value is borrowed by one thread at a time, or copied atomically.
unsafe impl<P: Property<Threading = Atomic>> Sync for Slot<'_, P> {}

impl<P: Property> Default for Slot<'_, P> {
    #[inline]
    fn default() -> Self {
        Self(ManuallyDrop::new(Storage::new()), ())
    }
}

impl<P: Property> Drop for Slot<'_, P> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is its only drop, and its last use.
        unsafe { ManuallyDrop::drop(&mut self.0) }
    }
}

/// Identifies the write whose value a read saw.
#[derive(Clone, Copy)]
pub(crate) struct Stamp(Seen);

#[derive(Clone, Copy)]
enum Seen {
    Version(Version),
    Word(Bits),
}

/// A slot that is set: either its latch, or the bits of its word.
pub(crate) struct Reading<'s, 'a, P: Property> {
    slot: &'s Slot<'a, P>,
    held: Option<Held<'s>>,
    bits: Bits,
}

impl<'a, P: Property> Reading<'_, 'a, P> {
    #[inline(always)]
    fn inspect<R>(&self, look: impl FnOnce(&Stored<'a, P>) -> R) -> R {
        match self.slot.word() {
            // SAFETY: the latch was set, which acquired the first store to the word.
            Some(word) => look(&unsafe { word.value(self.bits) }),
            // SAFETY: the value is set, and the latch excludes writers.
            None => look(unsafe { self.slot.0.get() }),
        }
    }

    /// Builds the value in the caller's own place: moving a fresh clone stalls the processor.
    #[inline(always)]
    pub(crate) fn into_value(self) -> P::Value<'a> {
        match &self.held {
            Some(held) if <P::Value<'a>>::LOAD_RUNS_USER_CODE => {
                held.run_user_code(|| self.inspect(Suits::load))
            }
            _ => self.inspect(Suits::load),
        }
    }
}

/// What a write leaves to be dropped.
pub(crate) struct Displaced<'a, P: Property> {
    old: Option<Stored<'a, P>>,
    spare: Option<P::Value<'a>>,
}

impl<'a, P: Property> Displaced<'a, P> {
    /// The value that was overwritten, if the slot was set.
    #[inline]
    pub(crate) fn take_old(&mut self) -> Option<P::Value<'a>> {
        self.old.take().map(Suits::unstore)
    }

    /// Passes on each part by itself, which is cheaper than moving them together.
    #[inline(always)]
    pub(crate) fn split(self) -> (Option<impl Sized + 'a>, Option<P::Value<'a>>) {
        (self.old, self.spare)
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.old.is_none() && self.spare.is_none()
    }
}

impl<'a, P: Property> Slot<'a, P> {
    /// Whether writing `value` means the same as unsetting the property.
    #[inline(always)]
    pub(crate) fn is_blank(value: &P::Value<'a>) -> bool {
        matches!(P::absence(), Absence::None(is_none) if is_none(value))
    }

    #[inline(always)]
    fn unlatched() -> Unlatched {
        if Storage::<Stored<'a, P>>::FITS_WORD { P::Value::unlatched() } else { Unlatched::Nothing }
    }

    #[inline(always)]
    fn word(&self) -> Option<Word<'_, Stored<'a, P>>> {
        // SAFETY: by the contract of `Suits`, the value is `Copy` and this test is constant, and
        // every access in this module tries the word first.
        (Self::unlatched() != Unlatched::Nothing).then(|| unsafe { Word::new(&self.0) })
    }

    /// The word, if a write may go straight to it.
    #[inline(always)]
    fn writable_word(&self) -> Option<Word<'_, Stored<'a, P>>> {
        let word = self.word().filter(|_| Self::unlatched() == Unlatched::ReadsAndWrites)?;
        if !self.is_set() {
            rarely();
            return None;
        }
        Some(word)
    }

    #[inline(always)]
    fn lock(&self) -> Held<'_> {
        self.0.latch.lock::<P::Threading>(&P::NAME)
    }

    /// The stored value, if there is one, and the right to look at it.
    #[inline(always)]
    pub(crate) fn read(&self) -> Option<Reading<'_, 'a, P>> {
        let peek = self.0.latch.peek();
        if let Some(word) = self.word() {
            let is_set = peek.is_set() || (!peek.is_vacant() && self.is_set_after_write());
            return is_set.then(|| Reading { slot: self, held: None, bits: word.load() });
        }
        let held = (!peek.is_vacant()).then(|| self.lock()).filter(Held::is_set)?;
        Some(Reading { slot: self, held: Some(held), bits: Bits::uninit() })
    }

    /// Another reader may have seen the word of a write that is still under way, so wait for it.
    #[cold]
    fn is_set_after_write(&self) -> bool {
        self.lock().is_set()
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Option<P::Value<'a>> {
        self.read().map(Reading::into_value)
    }

    #[inline(always)]
    pub(crate) fn get_stamped(&self) -> Option<(P::Value<'a>, Stamp)> {
        let reading = self.read()?;
        let seen =
            reading.held.as_ref().map_or(Seen::Word(reading.bits), |held| Seen::Version(held.version()));
        Some((reading.into_value(), Stamp(seen)))
    }

    #[inline]
    pub(crate) fn is_set(&self) -> bool {
        self.0.latch.peek().is_set()
    }

    /// Whether the slot is set to other than a blank. Runs no user code.
    pub(crate) fn has_value(&self) -> bool {
        match self.word() {
            Some(_) => self.get().is_some_and(|value| !Self::is_blank(&value)),
            None => self.is_set(),
        }
    }

    pub(crate) fn owned_host(&self) -> Option<usize> {
        self.read()?.inspect(P::Value::owned_host)
    }

    /// Like `swap`, but the old value need not be among what it returns.
    #[inline(always)]
    pub(crate) fn set(&self, value: P::Value<'a>) -> Displaced<'a, P> {
        let Some(word) = self.writable_word() else { return self.swap(value) };
        let (new, spare) = value.store();
        word.store(new);
        Displaced { old: None, spare }
    }

    #[inline(always)]
    pub(crate) fn swap(&self, value: P::Value<'a>) -> Displaced<'a, P> {
        let (new, spare) = Self::lower(value);
        Displaced { old: self.exchange(&mut self.lock(), new), spare }
    }

    #[inline]
    pub(crate) fn reset(&self) -> Displaced<'a, P> {
        let is_vacant = self.0.latch.peek().is_vacant();
        Displaced { old: if is_vacant { None } else { self.exchange(&mut self.lock(), None) }, spare: None }
    }

    /// Writes only if the slot is as a read found it: stamped, or unset for `None`.
    #[inline(always)]
    pub(crate) fn swap_if(&self, expected: Option<Stamp>, value: P::Value<'a>) -> Option<Displaced<'a, P>> {
        let (new, spare) = Self::lower(value);
        let old = match (expected, self.word()) {
            (Some(Stamp(Seen::Word(bits))), Some(word)) => self.swap_word_if(&word, bits, new)?,
            _ => {
                let mut held = self.lock();
                let is_unchanged = match expected {
                    Some(Stamp(seen)) => matches!(seen, Seen::Version(version) if version == held.version()),
                    None => !held.is_set(),
                };
                if !is_unchanged {
                    // Unlocks before `new` is dropped.
                    return None;
                }
                self.exchange(&mut held, new)
            }
        };
        Some(Displaced { old, spare })
    }

    #[inline(always)]
    fn swap_word_if(
        &self,
        word: &Word<'_, Stored<'a, P>>,
        bits: Bits,
        new: Option<Stored<'a, P>>,
    ) -> Option<Option<Stored<'a, P>>> {
        let mut held = self.writable_word().is_none().then(|| self.lock());
        if held.as_ref().is_some_and(|held| !held.is_set()) {
            return None;
        }
        // SAFETY: a stamp's bits were read from a set word of this property, in `read`.
        let old = || unsafe { word.value(bits) };
        let is_set = new.is_some();
        word.swap_if(bits, new.unwrap_or_else(old)).then_some(())?;
        if let Some(held) = &mut held {
            held.record_write(is_set);
        }
        Some(Some(old()))
    }

    /// The form to store, which is `None` to unset, and what is left of the value.
    #[inline(always)]
    fn lower(value: P::Value<'a>) -> (Option<Stored<'a, P>>, Option<P::Value<'a>>) {
        if Self::unlatched() != Unlatched::ReadsAndWrites && Self::is_blank(&value) {
            return (None, None);
        }
        let (stored, spare) = value.store();
        (Some(stored), spare)
    }

    #[inline(always)]
    fn exchange(&self, held: &mut Held<'_>, new: Option<Stored<'a, P>>) -> Option<Stored<'a, P>> {
        let was_set = held.is_set();
        held.record_write(new.is_some());
        let Some(word) = self.word() else {
            // SAFETY: the latch is held, and says whether there is a value.
            return unsafe { self.0.exchange(was_set, new) };
        };
        let bits = match new {
            Some(new) if was_set && Self::unlatched() == Unlatched::ReadsAndWrites => word.swap(new),
            Some(new) => {
                let bits = word.load();
                word.store(new);
                bits
            }
            None => word.load(),
        };
        // SAFETY: the latch was set, so the word held a value.
        was_set.then(|| unsafe { word.value(bits) })
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use std::thread;
    use std::time::Duration;

    use super::super::{Category, policy};
    use super::*;

    struct Count;

    impl Category for Count {
        type Threading = Atomic;
        type Cells<'a> = Slot<'a, Self>;

        fn cells<'a>() -> Slot<'a, Self> {
            Slot::default()
        }
    }

    impl Property for Count {
        type Category = Self;
        type Policy = policy::Assign;
        type Threading = Atomic;
        type Value<'a> = u64;
        const NAME: &'static str = "count";

        fn cell<'c, 'a: 'c>(cells: &'c Slot<'a, Self>) -> &'c Slot<'a, Self> {
            cells
        }

        fn absence<'a>() -> Absence<Self::Value<'a>> {
            Absence::Constant
        }
    }

    #[test]
    fn a_read_waits_for_a_first_write_whose_word_others_may_have_seen() {
        let slot = Count::cells();
        let mut held = slot.lock();
        slot.exchange(&mut held, Some(5));
        thread::scope(|threads| {
            let reader = threads.spawn(|| slot.get());
            thread::sleep(Duration::from_millis(20));
            drop(held);
            assert_eq!(reader.join().unwrap(), Some(5));
        });
    }
}
