//! The first few keys that are used on `Rc`s, whose rows have no entry in the table.
//!
//! An `Rc` always has a hint, and only its own thread adds its rows. So all that the table does for it
//! is list them, and asking each of a few keys is quicker than keeping that list.

use once_cell::race::OnceRef;

use super::key::RawKey;

static KEYS: [OnceRef<'static, RawKey>; 4] = [const { OnceRef::new() }; 4];

/// Makes the key one of them, if there is room. For one key, the answer never changes.
#[inline]
pub(super) fn admit(key: &'static RawKey) -> bool {
    KEYS.iter().any(|place| std::ptr::eq(place.get_or_init(|| key), key))
}

#[inline]
pub(super) fn keys() -> impl Iterator<Item = &'static RawKey> {
    KEYS.iter().map_while(OnceRef::get)
}
