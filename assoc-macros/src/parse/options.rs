//! `#[property(option, ..)]`

use syn::parse::ParseStream;
use syn::{Error, Ident, Meta};

use super::list::{OptionList, value};
use crate::errors::Errors;
use crate::model::{Args, Attr, Options, Policy};

const VALID: &str = "the policies are `assign`, `weak`, `retain`, `copy`, `lazy` and `try_lazy`, \
    and the other options `atomic`, `nonatomic`, `readonly`, `setter = name` and `did_set = path`";

/// Reads all of one method's `#[property]` attributes, as if they were one.
pub(super) fn parse(markers: &[Attr], category: &Args, errors: &mut Errors) -> Options {
    let (mut list, mut reader) = (OptionList::default(), Reader::default());
    reader.options.nonatomic = category.nonatomic;
    for marker in markers {
        if !marker.conditions.is_empty() {
            errors.at(&marker.meta, "`property` cannot be inside `cfg_attr`: declare the method once for each case, under `#[cfg(..)]`");
        }
        match &marker.meta {
            Meta::Path(_) => {}
            Meta::NameValue(meta) => {
                errors.at(meta, "put the options in parentheses, as in `#[property(copy)]`")
            }
            Meta::List(meta) => {
                let parser = |input: ParseStream| {
                    list.parse(input, VALID, errors, |name, input| reader.option(name, input))
                };
                let result = meta.parse_args_with(parser);
                errors.keep(result);
            }
        }
    }
    reader.options
}

#[derive(Default)]
struct Reader {
    options: Options,
    policy: Option<Ident>,
    threading: Option<Ident>,
}

impl Reader {
    fn option(&mut self, name: &Ident, input: ParseStream) -> syn::Result<()> {
        let word = name.to_string();
        if let Some(policy) = Policy::ALL.into_iter().find(|policy| policy.word() == word) {
            choose(&mut self.policy, name, "a property has one policy")?;
            self.options.policy = policy;
            return Ok(());
        }
        match word.as_str() {
            "atomic" | "nonatomic" => {
                choose(&mut self.threading, name, "a property is atomic or it is not")?;
                self.options.nonatomic = word == "nonatomic";
            }
            "readonly" => self.options.readonly = true,
            "setter" => self.options.setter = Some(value(name, input, "method_name")?),
            "did_set" => self.options.did_set = Some(value(name, input, "path::to::function")?),
            _ => {
                let advice = advice_for(&word).unwrap_or(VALID);
                return Err(Error::new(name.span(), format!("unknown option `{name}`: {advice}")));
            }
        }
        Ok(())
    }
}

fn choose(chosen: &mut Option<Ident>, name: &Ident, rule: &str) -> syn::Result<()> {
    let first = chosen.get_or_insert_with(|| name.clone());
    if first == name {
        Ok(())
    } else {
        Err(Error::new(name.span(), format!("{rule}: keep either `{first}` or `{name}`")))
    }
}

/// For words from Objective-C and Swift, and other good guesses.
fn advice_for(word: &str) -> Option<&'static str> {
    Some(match word {
        "strong" => "write `retain`, with an `Arc` or an `Rc`",
        "readwrite" => "remove it; every property but a `lazy` one has a setter",
        "unsafe_unretained" | "unowned" => {
            "write `weak` for an `Arc` or an `Rc`, or `assign` for a `Copy` value"
        }
        "getter" => "the method is the getter, so rename the method; `setter = name` names the setter",
        "nullable" | "nonnull" => "remove it, and declare an `Option` if the value may be missing",
        "didSet" => "write `did_set = path`",
        "default" => "give the method a body, which returns the value to read while the property is unset",
        "scoped" => "it goes on the trait: `#[category(Type, scoped)]`",
        _ => return None,
    })
}
