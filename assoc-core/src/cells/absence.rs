//! What it means for a property to be unset.

use std::marker::PhantomData;

/// How an unset property's value behaves.
pub enum Absence<T> {
    /// It might differ each time that it is made, so the first read stores it.
    Stored,
    /// It is always the same, so nothing is stored.
    Constant,
    /// It is `None`. Writing a value for which the function is true unsets the property.
    None(fn(&T) -> bool),
}

/// Classifies a type that has no body by what it is, not by how it is spelt.
///
/// `Probe::<T>::absence()` finds an inherent function for `Option`s and primitives, and otherwise
/// falls back to [`OtherType`].
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<Option<T>> {
    #[inline]
    pub fn absence() -> Absence<Option<T>> {
        Absence::None(Option::is_none)
    }
}

pub trait OtherType<T> {
    #[inline]
    fn absence() -> Absence<T> {
        Absence::Stored
    }
}

impl<T> OtherType<T> for Probe<T> {}

macro_rules! primitives {
    ($($primitive:ty),*) => {
        $(impl Probe<$primitive> {
            #[inline]
            pub fn absence() -> Absence<$primitive> {
                Absence::Constant
            }
        })*

        /// Folds to a constant once optimised.
        #[inline(always)]
        pub(super) fn is_primitive<T>() -> bool {
            let id = typeid::of::<T>();
            $(id == typeid::of::<$primitive>())||*
        }
    };
}

primitives!(usize, u32, u64, bool, i32, i64, f64, f32, u8, u16, u128, i8, i16, i128, isize, char, ());

/// [`Default`], with an error that speaks of properties.
#[diagnostic::on_unimplemented(
    message = "this property has no value to read while it is unset",
    label = "`{Self}` does not implement `Default`",
    note = "give the property a body that returns its initial value, or declare it as `Option<{Self}>`"
)]
pub trait DefaultValue {
    fn default_value() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> DefaultValue for T {
    #[inline]
    fn default_value() -> T {
        T::default()
    }
}
