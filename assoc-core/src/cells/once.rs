//! The cell of a `lazy` property that lends its value.

use std::fmt::Display;

use super::LentProperty;
use super::storage::Storage;
use crate::threading::Atomic;

/// Written at most once, under its latch, and then read without it.
pub struct Once<'a, P: LentProperty>(Storage<P::Value<'a>>);

// SAFETY: the bound on `LentProperty::Value` makes an atomic property's value `Send`.
unsafe impl<P: LentProperty<Threading = Atomic>> Send for Once<'_, P> {}
// SAFETY: and `Sync`. The latch orders the one write before every read.
unsafe impl<P: LentProperty<Threading = Atomic>> Sync for Once<'_, P> {}

impl<P: LentProperty> Default for Once<'_, P> {
    #[inline]
    fn default() -> Self {
        Self(Storage::new())
    }
}

impl<'a, P: LentProperty> Once<'a, P> {
    #[inline]
    pub(crate) fn get(&self) -> Option<&P::Value<'a>> {
        // SAFETY: the value is set, and is never written again.
        self.0.latch.peek().is_set().then(|| unsafe { self.0.get() })
    }

    /// Other threads wait while `init` runs. If it fails or panics, the next one tries.
    pub(crate) fn get_or_try_init<E>(
        &self,
        name: &dyn Display,
        init: impl FnOnce() -> Result<P::Value<'a>, E>,
    ) -> Result<&P::Value<'a>, E> {
        let mut held = self.0.latch.lock::<P::Threading>(name);
        if !held.is_set() {
            let value = held.run_user_code(init)?;
            // SAFETY: the value is unset, so nobody reads it, and the latch excludes other writers.
            unsafe { self.0.exchange(false, Some(value)) };
            held.record_write(true);
        }
        // SAFETY: as in `get`.
        Ok(unsafe { self.0.get() })
    }
}
