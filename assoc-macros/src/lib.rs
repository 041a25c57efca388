//! The `#[category]` attribute. Depend on `assoc-core`, which re-exports and documents it.
//!
//! The macro parses a trait into a model, validates the model, and expands it. Each stage reports
//! every mistake that it finds and carries on, so there is always something to emit.

#![forbid(unsafe_code)]

mod errors;
mod expand;
mod fallback;
mod model;
mod parse;
mod reorder;
mod stray;
mod types;
mod validate;

#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;

use errors::Errors;

// The reference is on the re-export, where its examples can run.
#[expect(missing_docs)]
#[proc_macro_attribute]
pub fn category(args: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    category_tokens(args.into(), item.into()).into()
}

/// Explains a `#[property]` that `#[category]` could not see.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn property(_: proc_macro::TokenStream, item: proc_macro::TokenStream) -> proc_macro::TokenStream {
    stray::property(item.into()).into()
}

fn category_tokens(args: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut output = match parse::category(args.clone(), item.clone(), &mut errors) {
        Some(mut category) => {
            validate::category(&mut category, &mut errors);
            let reordered = errors.is_empty().then(|| reorder::after_async_trait(&category, args, item));
            reordered.flatten().unwrap_or_else(|| expand::category(&category))
        }
        None => fallback::without_property_attributes(item),
    };
    output.extend(errors.into_tokens());
    output
}
