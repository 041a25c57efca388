//! `#[category(Target, option, ..)]`

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, Ident, Token, parenthesized, token};

use super::list::{OptionList, value};
use crate::errors::Errors;
use crate::model::Args;
use crate::reorder;

const VALID: &str = "after one target type or `host = Type` come `scoped`, `handle`, `nonatomic`, `crate = path` and `shadows(name, ..)`";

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
            || (is_alone
                && ["scoped", "handle", "nonatomic", "atomic", reorder::MARKER]
                    .iter()
                    .any(|word| name == word))
            || (name == "shadows" && input.peek(token::Paren))
    })
}

fn option(name: &Ident, input: ParseStream, args: &mut Args) -> syn::Result<()> {
    match name.to_string().as_str() {
        "scoped" => args.scoped = true,
        "handle" => (args.scoped, args.handle) = (true, true),
        "crate" => args.krate = Some(value(name, input, "path::to::assoc_core")?),
        "shadows" if input.peek(token::Paren) => {
            let names;
            parenthesized!(names in input);
            args.shadows.extend(names.parse_terminated(Ident::parse, Token![,])?);
        }
        "shadows" => return Err(Error::new(name.span(), "list the methods: `shadows(name, ..)`")),
        "nonatomic" => args.nonatomic = true,
        "host" if args.target.is_some() => {
            return Err(Error::new(
                name.span(),
                "`host` already says what the target is: remove one of them",
            ));
        }
        "host" => args.host = Some(value(name, input, "Arc<Type>")?),
        reorder::MARKER => args.is_reordered = true,
        "atomic" => return Err(Error::new(name.span(), "remove `atomic`: it is the default")),
        "readonly" => {
            return Err(Error::new(name.span(), "`readonly` goes on each property: `#[property(readonly)]`"));
        }
        _ => return Err(Error::new(name.span(), format!("unknown option `{name}`: {VALID}"))),
    }
    Ok(())
}
