//! `#[category(Target, option, ..)]`

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Ident, Token, parenthesized, token};

use super::list::{OptionList, value};
use crate::errors::Errors;
use crate::model::Args;

const VALID: &str = "after one target type come `scoped`, `crate = path` and `shadows(name, ..)`";

pub(super) fn parse(tokens: TokenStream, errors: &mut Errors) -> Args {
    let mut args = Args::default();
    let is_broken = errors.any_in(|errors| {
        let parser = |input: ParseStream| {
            if !input.is_empty() && !starts_with_option(input) {
                let message = "expected the type that gets the properties, as in `#[category(Duck)]`";
                args.target = Some(input.parse().map_err(|error| Error::new(error.span(), message))?);
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            OptionList::default().parse(input, VALID, errors, |name, input| option(name, input, &mut args))
        };
        let result = parser.parse2(tokens);
        errors.keep(result);
    });
    Args { is_broken, ..args }
}

fn starts_with_option(input: ParseStream) -> bool {
    let input = input.fork();
    Ident::parse_any(&input).is_ok_and(|name| {
        let is_alone = input.is_empty() || input.peek(Token![,]);
        input.peek(Token![=])
            || (name == "scoped" && is_alone)
            || (name == "shadows" && input.peek(token::Paren))
    })
}

fn option(name: &Ident, input: ParseStream, args: &mut Args) -> syn::Result<()> {
    match name.to_string().as_str() {
        "scoped" => args.scoped = true,
        "crate" => args.krate = Some(value(name, input, "path::to::assoc_core")?),
        "shadows" if input.peek(token::Paren) => {
            let names;
            parenthesized!(names in input);
            args.shadows.extend(names.parse_terminated(Ident::parse, Token![,])?);
        }
        "shadows" => return Err(Error::new(name.span(), "list the methods: `shadows(name, ..)`")),
        "atomic" | "nonatomic" => {
            return Err(Error::new(
                name.span(),
                format!("`{name}` goes on each property: `#[property({name})]`"),
            ));
        }
        _ => return Err(Error::new(name.span(), format!("unknown option `{name}`: {VALID}"))),
    }
    Ok(())
}
