//! The accessors, written once for the macro and for `Key`.
//!
//! A cell holds an `Option`. `Key` shows that as it is, and the macro reads `None` as a default.
//!
//! Functions that handle a value are forced inline only when optimising. In a debug build, that would
//! stack all their copies of a large value into one frame.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::sync::atomic::Ordering::SeqCst;

use crate::absence::Absence;
use crate::hint::{out_of_line, rarely};
use crate::panics::FirstPanic;
use crate::policy::{Shareable, Storable};
use crate::raw::{Access, Category, Editor, HasProperties, Identity, LentProperty, Property, Slot, Stored};
use crate::reentry::{InBody, OwnWrites, SUSPICIOUS_RETRIES, note_write};
use crate::sync::fence;

#[inline(always)]
pub(crate) fn assert_writable(identity: Identity) {
    match identity {
        Identity::Own => {}
        Identity::EveryDefault => panic!(
            "std backs every default `Arc<str>`, `Arc<[T]>` and `Arc<CStr>` with one allocation, so a property \
             written to one would show on all: make this one with `Arc::from(..)` instead"
        ),
        Identity::None => panic!(
            "an empty value has no address of its own, so it cannot keep a property: put it in an `Arc` or `Rc` \
             and use `of_shared`, or identify it with `of_handle`"
        ),
    }
}

/// On the `Option` in a cell.
impl<'c, 'a: 'c, H: HasProperties, C: Category> Access<'_, 'c, 'a, H, C> {
    /// A host that cannot be written may still have a row, for what was computed from it.
    #[inline(always)]
    fn find_to_write<P: Property<Category = C>>(self) -> Option<Slot<'c, 'a, P>> {
        if self.identity() == Identity::Own { self.find() } else { None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn attach_to_write<P: Property<Category = C>>(self, panic: &mut FirstPanic) -> Slot<'c, 'a, P> {
        rarely();
        assert_writable(self.identity());
        self.attach(panic)
    }

    /// Runs `write` on a new cell. If a destructor panics in the sweep, that resumes afterwards.
    #[inline(always)]
    fn first_write<P: Property<Category = C>, R>(self, write: impl FnOnce(Self, Slot<'c, 'a, P>) -> R) -> R {
        out_of_line(move || {
            let mut panic = FirstPanic::default();
            let result = write(self, self.attach_to_write(&mut panic));
            drop(panic);
            result
        })
    }

    /// A default that could differ next time is stored by the first read.
    #[inline(always)]
    fn stores_default<P: Property<Category = C>>(self) -> bool {
        matches!(P::absence::<'a>(), Absence::Stored)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn peek<P: Property<Category = C>>(self) -> Option<P::Value<'a>> {
        self.find::<P>()?.read()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn write<P: Property<Category = C>>(self, value: Option<P::Value<'a>>) {
        match self.find_to_write::<P>() {
            Some(slot) => self.write_to(&slot, value),
            None if value.is_none() => {}
            None => self.first_write::<P, _>(move |this, slot| this.write_to(&slot, value)),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_to<P: Property<Category = C>>(self, slot: &Slot<'c, 'a, P>, value: Option<P::Value<'a>>) {
        let mut spare = None;
        let mut old = value.map(|value| value.store(&mut spare));
        slot.store(&mut old);
        note_write(slot.id());
        self.discard(&mut old);
        self.discard(&mut spare);
    }

    #[inline]
    pub fn reset<P: Property<Category = C>>(self) {
        // With the fence in `compute`: either this finds the cell, or that body sees what came before this.
        if self.stores_default::<P>() && self.is_atomic() {
            fence(SeqCst);
        }
        if let Some(slot) = self.find::<P>() {
            self.write_to(&slot, None);
        }
    }

    #[inline]
    pub(crate) fn exchange<P: Property<Category = C>>(
        self,
        mut value: Option<P::Value<'a>>,
    ) -> Option<P::Value<'a>> {
        self.exchange_then::<P, _>(self.find_to_write(), &mut value, Option::take)
    }

    /// Swaps `value` with the cell's. It is borrowed, since each move is another copy on a debug build's stack.
    #[inline]
    fn exchange_then<P: Property<Category = C>, R>(
        self,
        slot: Option<Slot<'c, 'a, P>>,
        value: &mut Option<P::Value<'a>>,
        then: impl FnOnce(&mut Option<P::Value<'a>>) -> R,
    ) -> R {
        if slot.is_none() && value.is_none() {
            return then(value);
        }
        let write = |_, slot: Slot<'c, 'a, P>| {
            let mut spare = None;
            let mut old = value.take().map(|value| value.store(&mut spare));
            slot.swap(&mut old);
            note_write(slot.id());
            *value = old.and_then(Storable::unstore);
            then(value)
        };
        match slot {
            Some(slot) => write(self, slot),
            None => self.first_write(write),
        }
    }

    #[inline]
    pub(crate) fn update_option<P: Property<Category = C>>(
        self,
        mut change: impl FnMut(Option<P::Value<'a>>) -> Option<P::Value<'a>>,
    ) -> Option<P::Value<'a>> {
        let attempt = |old| {
            let new = change(old);
            (new.as_ref().map(Storable::duplicate), new)
        };
        self.retry::<P, _>(attempt, |_| {})
    }

    /// Stores the first half of what `attempt` returns, and starts again if another write came first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn retry<P: Property<Category = C>, R>(
        self,
        mut attempt: impl FnMut(Option<P::Value<'a>>) -> (Option<P::Value<'a>>, R),
        then: impl FnOnce(&mut R),
    ) -> R {
        // Keeps a panic from the sweep until the update has been made, however many tries it takes.
        let mut panic = FirstPanic::default();
        let (mut slot, mut retries, mut own_writes) = (self.find_to_write::<P>(), 0, None);
        if self.stores_default::<P>() && slot.is_none() {
            slot = Some(self.attach_to_write(&mut panic));
        }
        let mut result = loop {
            let mut stamp = None;
            let old = slot.as_ref().and_then(|slot| slot.read_stamped(&mut stamp));
            if old.is_none() && self.stores_default::<P>() && self.is_atomic() {
                fence(SeqCst);
            }
            let (new, result) = attempt(old);
            if slot.is_none() {
                rarely();
                slot =
                    self.find_to_write().or_else(|| new.is_some().then(|| self.attach_to_write(&mut panic)));
            }
            let Some(slot) = &slot else { break result };
            let mut spare = None;
            let mut stored = new.map(|new| new.store(&mut spare));
            if slot.swap_if(stamp.unwrap_or_default(), &mut stored) {
                note_write(slot.id());
                panic.catch(|| self.discard(&mut stored));
                break result;
            }
            rarely();
            retries += 1;
            if retries > SUSPICIOUS_RETRIES {
                retries = SUSPICIOUS_RETRIES;
                own_writes.get_or_insert_with(|| OwnWrites::watch(slot.id())).retry(slot.name());
            }
        };
        drop(own_writes);
        then(&mut result);
        result
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn inspect_option<P: Property<Category = C>, R>(
        self,
        look: impl FnOnce(Option<&P::Value<'a>>) -> R,
    ) -> R
    where
        P::Value<'a>: Shareable<P::Threading>,
    {
        match self.find::<P>() {
            Some(slot) => slot.inspect(look),
            None => look(None),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn edit<P: Property<Category = C>, R>(self, change: impl FnOnce(&mut Editor<'_, 'c, 'a, P>) -> R) -> R {
        let mut panic = FirstPanic::default();
        let slot = self.find_to_write::<P>().unwrap_or_else(|| self.attach_to_write(&mut panic));
        note_write(slot.id());
        slot.modify(change)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn modify_option<P: Property<Category = C>, R>(
        self,
        change: impl FnOnce(&mut Option<P::Value<'a>>) -> R,
    ) -> R
    where
        P::Value<'a>: Storable<P::Policy, Stored = P::Value<'a>>,
    {
        /// Puts the value back, even if the closure panics.
        struct Loan<'l, 'e, 'c, 'a, P: Property>(&'l mut Editor<'e, 'c, 'a, P>, Option<Stored<'a, P>>);

        impl<P: Property> Drop for Loan<'_, '_, '_, '_, P> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.swap(&mut self.1);
            }
        }

        self.edit::<P, R>(|editor| {
            let mut loan = Loan(editor, None);
            loan.0.swap(&mut loan.1);
            change(&mut loan.1)
        })
    }
}

/// On a value that `initial` stands in for while the cell is unset.
impl<'c, 'a: 'c, H: HasProperties, C: Category> Access<'_, 'c, 'a, H, C> {
    /// A blank unsets the cell. A word stores it instead, which needs no latch.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unless_blank<P: Property<Category = C>>(value: P::Value<'a>, has_cell: bool) -> Option<P::Value<'a>> {
        if (has_cell && Slot::<P>::is_word()) || !P::absence().is_blank(&value) { Some(value) } else { None }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get<P: Property<Category = C>>(self, initial: impl FnOnce() -> P::Value<'a>) -> P::Value<'a> {
        let slot = self.find::<P>();
        if let Some(value) = slot.as_ref().and_then(Slot::read) {
            return value;
        }
        rarely();
        if !self.stores_default::<P>() {
            return initial();
        }
        let Ok(value) = self.compute::<P, Infallible>(slot.is_some(), || Ok(initial()));
        value
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn try_get<P: Property<Category = C>, E>(
        self,
        initial: impl FnOnce() -> Result<P::Value<'a>, E>,
    ) -> Result<P::Value<'a>, E> {
        let slot = self.find::<P>();
        match slot.as_ref().and_then(Slot::read) {
            Some(value) => Ok(value),
            None => self.compute::<P, E>(slot.is_some(), initial),
        }
    }

    /// Stores an initial value, unless a write or a reset comes while it is being made.
    #[cold]
    #[inline(never)]
    fn compute<P: Property<Category = C>, E>(
        self,
        has_cell: bool,
        initial: impl FnOnce() -> Result<P::Value<'a>, E>,
    ) -> Result<P::Value<'a>, E> {
        match self.identity() {
            Identity::Own => {}
            Identity::EveryDefault if <P::Value<'a>>::IS_DERIVED => {}
            _ => return initial(),
        }
        let (mut panic, mut stamp) = (FirstPanic::default(), None);
        let slot = has_cell.then(|| self.find::<P>()).flatten().unwrap_or_else(|| self.attach(&mut panic));
        if self.is_atomic() {
            fence(SeqCst);
        }
        if let Some(first) = slot.read_stamped(&mut stamp) {
            return Ok(first);
        }
        let in_body = InBody::enter(slot.id(), slot.name());
        let mut result = initial();
        drop(in_body);
        if let Ok(value) = &mut result {
            Self::settle(&slot, stamp.unwrap_or_default(), value);
        }
        result
    }

    /// Not part of `compute`, whose frame a recursive body stacks up.
    #[inline]
    fn settle<P: Property<Category = C>>(
        slot: &Slot<'c, 'a, P>,
        stamp: crate::raw::Stamp,
        value: &mut P::Value<'a>,
    ) {
        let mut spare = None;
        if !slot.swap_if(stamp, &mut Some(value.duplicate().store(&mut spare))) {
            if let Some(first) = slot.read() {
                *value = first;
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn set<P: Property<Category = C>>(self, value: P::Value<'a>) {
        match self.find_to_write::<P>() {
            Some(slot) => self.write_to(&slot, Self::unless_blank::<P>(value, true)),
            None if P::absence().is_blank(&value) => {}
            None => self.first_write::<P, _>(move |this, slot| this.write_to(&slot, Some(value))),
        }
    }

    /// Writes, and passes what a read would have returned to `then`.
    #[inline]
    pub fn replace<P: Property<Category = C>, R>(
        self,
        value: P::Value<'a>,
        initial: impl Fn() -> P::Value<'a>,
        then: impl FnOnce(P::Value<'a>) -> R,
    ) -> R {
        let slot = self.find_to_write::<P>();
        // Before the write, so that a body that panics stores nothing.
        let mut unset_value = slot.as_ref().is_none_or(|slot| !slot.is_set()).then(&initial);
        // The body may have given the host a row.
        let slot = slot.or_else(|| self.find_to_write());
        let mut value = Self::unless_blank::<P>(value, slot.is_some());
        self.exchange_then::<P, R>(slot, &mut value, |old| {
            let found = if old.is_some() { old } else { &mut unset_value };
            then(found.take().unwrap_or_else(initial))
        })
    }

    /// `replace`, for a property with an observer.
    #[inline]
    pub fn replace_observed<P: Property<Category = C>>(
        self,
        value: P::Value<'a>,
        initial: impl Fn() -> P::Value<'a>,
        observer: impl FnOnce(P::Value<'a>),
    ) -> P::Value<'a> {
        self.replace::<P, _>(value, initial, |old| {
            observer(old.duplicate());
            old
        })
    }

    #[inline]
    pub fn update<P: Property<Category = C>>(
        self,
        initial: impl Fn() -> P::Value<'a>,
        mut change: impl FnMut(P::Value<'a>) -> P::Value<'a>,
    ) -> P::Value<'a> {
        let attempt = |old: Option<_>| {
            let new = change(old.unwrap_or_else(&initial));
            (Self::unless_blank::<P>(new.duplicate(), false), new)
        };
        self.retry::<P, _>(attempt, |_| {})
    }

    #[inline]
    pub fn update_observed<P: Property<Category = C>>(
        self,
        initial: impl Fn() -> P::Value<'a>,
        mut change: impl FnMut(P::Value<'a>) -> P::Value<'a>,
        observer: impl FnOnce(P::Value<'a>),
    ) -> P::Value<'a> {
        let attempt = |old: Option<P::Value<'a>>| {
            let old = old.unwrap_or_else(&initial);
            let new = change(old.duplicate());
            (Self::unless_blank::<P>(new.duplicate(), false), (Some(old), new))
        };
        self.retry::<P, _>(attempt, |(old, _)| _ = old.take().map(observer)).1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn inspect<P: Property<Category = C>, R>(
        self,
        initial: impl FnOnce() -> P::Value<'a>,
        look: impl FnOnce(&P::Value<'a>) -> R,
    ) -> R
    where
        P::Value<'a>: Shareable<P::Threading>,
    {
        let looked = self.inspect_option::<P, _>(|value| match value {
            Some(value) => Ok(look(value)),
            None => Err(look),
        });
        looked.unwrap_or_else(|look| out_of_line(|| look(&self.get::<P>(initial))))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn modify<P: Property<Category = C>, R>(
        self,
        initial: impl FnOnce() -> P::Value<'a>,
        change: impl FnOnce(&mut P::Value<'a>) -> R,
    ) -> R {
        self.edit::<P, R>(|editor| {
            if editor.value().is_none() {
                rarely();
                editor.swap(&mut Some(initial().store(&mut None)));
            }
            let value = editor.value().and_then(Storable::peek_mut).expect("set above, and stored as it is");
            let result = change(value);
            if P::absence().is_blank(value) {
                editor.swap(&mut None);
            }
            result
        })
    }

    #[inline]
    pub fn modify_observed<P: Property<Category = C>, R>(
        self,
        initial: impl FnOnce() -> P::Value<'a>,
        change: impl FnOnce(&mut P::Value<'a>) -> R,
        observer: impl FnOnce(P::Value<'a>),
    ) -> R {
        let (old, result) = self.modify::<P, _>(initial, |value| (value.duplicate(), change(value)));
        observer(old);
        result
    }
}

/// On a value that is computed once, and lent.
impl<'c, 'a: 'c, H: HasProperties, C: Category> Access<'_, 'c, 'a, H, C> {
    #[inline(always)]
    pub fn peek_lent<P, V: ?Sized>(self) -> Option<&'c V>
    where
        P: LentProperty<Category = C, Value<'a>: Borrow<V>>,
    {
        self.find_lent::<P>()?.get().map(Borrow::borrow)
    }

    /// For a property with no body. Its value is there to be changed, so making it is a write.
    #[inline(always)]
    pub fn lend_default<P, V: ?Sized>(self, init: impl FnOnce() -> P::Value<'a>) -> &'c V
    where
        P: LentProperty<Category = C, Value<'a>: Borrow<V>>,
    {
        self.peek_lent::<P, V>().unwrap_or_else(|| {
            assert_writable(self.identity());
            self.lend::<P, V>(init)
        })
    }

    #[inline(always)]
    pub fn lend<P, V: ?Sized>(self, init: impl FnOnce() -> P::Value<'a>) -> &'c V
    where
        P: LentProperty<Category = C, Value<'a>: Borrow<V>>,
    {
        let Ok(value) = self.try_lend::<P, V, Infallible>(|| Ok(init()));
        value
    }

    #[inline(always)]
    pub fn try_lend<P, V: ?Sized, E>(self, init: impl FnOnce() -> Result<P::Value<'a>, E>) -> Result<&'c V, E>
    where
        P: LentProperty<Category = C, Value<'a>: Borrow<V>>,
    {
        if let Some(value) = self.peek_lent::<P, V>() {
            return Ok(value);
        }
        out_of_line(move || {
            let mut panic = FirstPanic::default();
            let once = self.find_lent::<P>().unwrap_or_else(|| self.attach_lent(&mut panic));
            once.get_or_try_init(init).map(Borrow::borrow)
        })
    }
}
