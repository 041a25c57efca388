//! A comma-separated list of options, which carries on after a bad one.

use std::collections::HashSet;

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Token};

use crate::errors::Errors;

/// The options that have been given, so that none is given twice.
#[derive(Default)]
pub(super) struct OptionList(HashSet<String>);

impl OptionList {
    /// `option` gets each name, and parses whatever follows it. `valid` lists the names.
    pub(super) fn parse(
        &mut self,
        input: ParseStream,
        valid: &str,
        errors: &mut Errors,
        mut option: impl FnMut(&Ident, ParseStream) -> syn::Result<()>,
    ) -> syn::Result<()> {
        while !input.is_empty() {
            // On a fork, so that syn forgets any half-parsed group of a bad option.
            let attempt = input.fork();
            if errors.keep(self.parse_one(&attempt, valid, &mut option)).is_some() {
                input.advance_to(&attempt);
            }
            skip_past_comma(input)?;
        }
        Ok(())
    }

    fn parse_one(
        &mut self,
        input: ParseStream,
        valid: &str,
        option: impl FnOnce(&Ident, ParseStream) -> syn::Result<()>,
    ) -> syn::Result<()> {
        let name =
            Ident::parse_any(input).map_err(|_| input.error(format!("expected an option: {valid}")))?;
        if !self.0.insert(name.to_string()) {
            return Err(Error::new(name.span(), format!("`{name}` is given twice: remove one")));
        }
        option(&name, input)?;
        if input.is_empty() || input.peek(Token![,]) {
            Ok(())
        } else {
            Err(input.error(format!("expected `,` after the option `{name}`")))
        }
    }
}

fn skip_past_comma(input: ParseStream) -> syn::Result<()> {
    while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}

/// Parses the `= value` of an option, for which `example` is a possible value.
pub(super) fn value<T: Parse>(name: &Ident, input: ParseStream, example: &str) -> syn::Result<T> {
    let usage = format!("write `{name} = {example}`, with no quotes");
    input.parse::<Token![=]>().map_err(|_| Error::new(name.span(), &usage))?;
    let span = if input.is_empty() { name.span() } else { input.span() };
    input.parse().map_err(|_| Error::new(span, usage))
}
