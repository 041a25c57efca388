//! The accessors, written once for the macro and for `Key`.

use std::borrow::Borrow;
use std::convert::Infallible;
use std::marker::PhantomData;

use crate::associations::{Block, CategoryKey, Kind};
use crate::cells::{Absence, Category, Displaced, LentProperty, Property, Slot, Suits};
use crate::hint::{out_of_line, rarely};
use crate::hosts::{AnyHost, Flavor, Handle, Site, Unscoped, View};
use crate::release::{Fault, release};
use crate::threading::Admits;

/// One category's cells on one host. They stay live for `'c`, and their values may borrow for `'a`.
///
/// The constructors check that the host may keep such cells. After that, all is safe.
pub struct Access<'h, 'c, 'a, H, C: Category> {
    host: &'h H,
    kind: &'static Kind,
    attach: unsafe fn(&H, &'static Kind, &mut Fault) -> Block,
    /// Through the projection, this is invariant in `'a`.
    cells: PhantomData<&'c C::Cells<'a>>,
}

impl<H, C: Category> Clone for Access<'_, '_, '_, H, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H, C: Category> Copy for Access<'_, '_, '_, H, C> {}

impl<'h, H, C: Category> Access<'h, 'h, 'static, H, C> {
    #[inline(always)]
    pub fn host(host: &'h H, key: &'static CategoryKey<C>) -> Self
    where
        H: Unscoped + AnyHost<C::Threading>,
    {
        // SAFETY: such a host is only ever accessed with `'static`.
        unsafe { Self::any_host::<C::Threading>(host, key) }
    }

    /// # Safety
    ///
    /// The cells suit the threading `T`. If the host is a view, their values are `'static`.
    #[inline(always)]
    pub(super) unsafe fn any_host<T>(host: &'h H, key: &'static CategoryKey<C>) -> Self
    where
        H: AnyHost<T>,
    {
        Self { host, kind: key.kind(), attach: H::__assoc_attach, cells: PhantomData }
    }
}

/// The cells outlast the view itself: they live while the borrows that it holds do.
impl<'h, 'c, 's: 'c, 'a: 'c, H, F, C> Access<'h, 'c, 'a, View<'s, 'a, H, F>, C>
where
    H: Handle<'a> + 'c,
    F: Flavor + Admits<C::Threading>,
    C: Category,
{
    #[inline(always)]
    pub fn view(host: &'h View<'s, 'a, H, F>, key: &'static CategoryKey<C>) -> Self
    where
        H::Target: 'static,
    {
        Self { host, kind: key.kind(), attach: View::attach::<true>, cells: PhantomData }
    }

    /// For a target that has lifetimes.
    #[inline(always)]
    pub fn borrowing_view(host: &'h View<'s, 'a, H, F>, key: &'static CategoryKey<C>) -> Self {
        Self { host, kind: key.kind(), attach: View::attach::<false>, cells: PhantomData }
    }
}

impl<'c, 'a: 'c, H: Site, C: Category> Access<'_, 'c, 'a, H, C> {
    #[inline(always)]
    fn cells(block: Block) -> &'c C::Cells<'a> {
        // SAFETY: the block has `C`'s kind. The constructors ensure that it lives for `'c`, that
        // this thread may use it, and that this host's cells are always seen with the same `'a`.
        unsafe { block.cells().cast().as_ref() }
    }

    #[inline(always)]
    fn find(self) -> Option<&'c C::Cells<'a>> {
        H::__assoc_find(self.host, self.kind).map(Self::cells)
    }

    /// Finds the cells or adds them, which may sweep.
    #[inline]
    fn attach(self, fault: &mut Fault) -> &'c C::Cells<'a> {
        // SAFETY: the constructors checked the threading and the lifetime.
        Self::cells(unsafe { (self.attach)(self.host, self.kind, fault) })
    }

    /// Runs `write` on attached cells. If a destructor panics in the sweep, that resumes afterwards.
    #[inline(always)]
    fn attached<R>(self, write: impl FnOnce(&'c C::Cells<'a>) -> R) -> R {
        // Were this function itself out of line, `self` would be written to the stack on the fast path too.
        out_of_line(move || {
            let mut fault = Fault::default();
            let result = write(self.attach(&mut fault));
            drop(fault);
            result
        })
    }

    #[inline(always)]
    fn release<P: Property>(displaced: Displaced<'a, P>) {
        if H::__assoc_borrows() {
            return drop(displaced);
        }
        let (old, spare) = displaced.split();
        // SAFETY: `'a` is `'static` for a host that does not borrow.
        unsafe {
            if let Some(old) = old {
                release(old);
            }
            if let Some(spare) = spare {
                release(spare);
            }
        }
    }

    /// The stored value, or else what `unset` returns.
    #[inline(always)]
    pub(super) fn stored_or<P: Property<Category = C>>(
        self,
        unset: impl FnOnce() -> P::Value<'a>,
    ) -> P::Value<'a> {
        match self.find().and_then(|cells| P::cell(cells).read()) {
            Some(reading) => reading.into_value(),
            None => {
                rarely();
                unset()
            }
        }
    }

    #[inline(always)]
    pub fn get<P: Property<Category = C>>(self, initial: impl FnOnce() -> P::Value<'a>) -> P::Value<'a> {
        self.stored_or::<P>(|| self.settle::<P>(initial()))
    }

    #[inline(always)]
    pub fn try_get<P: Property<Category = C>, E>(
        self,
        initial: impl FnOnce() -> Result<P::Value<'a>, E>,
    ) -> Result<P::Value<'a>, E> {
        match self.find().and_then(|cells| P::cell(cells).get()) {
            Some(value) => Ok(value),
            None => initial().map(|value| self.settle::<P>(value)),
        }
    }

    /// Stores an initial value if it could differ next time, and returns whichever value came first.
    #[inline(always)]
    fn settle<P: Property<Category = C>>(self, value: P::Value<'a>) -> P::Value<'a> {
        if !matches!(P::absence(), Absence::Stored) {
            return value;
        }
        self.attached(|cells| {
            let slot = P::cell(cells);
            loop {
                if slot.swap_if(None, value.duplicate()).is_some() {
                    return value;
                }
                if let Some(first) = slot.get() {
                    return first;
                }
            }
        })
    }

    #[inline(always)]
    pub fn set<P: Property<Category = C>>(self, value: P::Value<'a>) {
        match self.find() {
            Some(cells) => Self::release(P::cell(cells).set(value)),
            None if Slot::<P>::is_blank(&value) => {}
            None => self.attached(move |cells| Self::release(P::cell(cells).set(value))),
        }
    }

    #[inline]
    pub fn reset<P: Property<Category = C>>(self) {
        if let Some(cells) = self.find() {
            Self::release(P::cell(cells).reset());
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
        let cells = self.find();
        if cells.is_none() && Slot::<P>::is_blank(&value) {
            return then(initial());
        }
        // Before the write, so that a body that panics stores nothing.
        let unset_value = cells.is_none_or(|cells| !P::cell(cells).is_set()).then(&initial);
        let write = |cells| {
            let mut displaced = P::cell(cells).swap(value);
            then(displaced.take_old().or(unset_value).unwrap_or_else(initial))
        };
        match cells {
            Some(cells) => write(cells),
            None => self.attached(write),
        }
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
        change: impl FnMut(P::Value<'a>) -> P::Value<'a>,
    ) -> P::Value<'a> {
        self.update_observed::<P>(initial, change, None::<fn(_)>)
    }

    #[inline]
    pub fn update_observed<P: Property<Category = C>>(
        self,
        initial: impl Fn() -> P::Value<'a>,
        mut change: impl FnMut(P::Value<'a>) -> P::Value<'a>,
        mut observer: Option<impl FnOnce(P::Value<'a>)>,
    ) -> P::Value<'a> {
        let mut cells = self.find();
        // Keeps a panic from the sweep until the update has been made, however many tries it takes.
        let mut fault = Fault::default();
        let new = loop {
            let (current, stamp) = match cells.and_then(|cells| P::cell(cells).get_stamped()) {
                Some((current, stamp)) => (current, Some(stamp)),
                None => (initial(), None),
            };
            let old = observer.is_some().then(|| current.duplicate());
            let new = change(current);
            cells = cells.or_else(|| self.find());
            if cells.is_some() || !Slot::<P>::is_blank(&new) {
                let slot = P::cell(cells.get_or_insert_with(|| self.attach(&mut fault)));
                let Some(displaced) = slot.swap_if(stamp, new.duplicate()) else { continue };
                fault.catch(|| Self::release(displaced));
            }
            if let Some((observer, old)) = observer.take().zip(old) {
                observer(old);
            }
            break new;
        };
        drop(fault);
        new
    }

    /// The lent value, if it has been computed.
    #[inline(always)]
    pub(super) fn peek_lent<P: LentProperty<Category = C>>(self) -> Option<&'c P::Value<'a>> {
        P::cell(self.find()?).get()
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
        let value = match self.peek_lent::<P>() {
            Some(value) => value,
            None => {
                self.attached(|cells| P::cell(cells).get_or_try_init(&self.kind.name_of(P::NAME), init))?
            }
        };
        Ok(Borrow::borrow(value))
    }
}
