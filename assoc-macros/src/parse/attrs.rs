//! Unfolds `cfg_attr`, so that each attribute inside can be routed on its own.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

use crate::model::{Attr, Attrs};

pub(super) fn unfold(attributes: Vec<Attribute>) -> Attrs {
    let mut attrs = Vec::new();
    for written in attributes {
        unfold_into(Attr { conditions: Vec::new(), meta: written.meta.clone(), written }, &mut attrs);
    }
    Attrs(attrs)
}

fn unfold_into(attr: Attr, attrs: &mut Vec<Attr>) {
    let contents = attr.meta.require_list().ok().filter(|list| list.path.is_ident("cfg_attr"));
    // A malformed one passes through, for the compiler to explain.
    let Some(Ok((condition, metas))) = contents.map(|list| list.parse_args_with(cfg_attr_contents)) else {
        return attrs.push(attr);
    };
    let conditions = [attr.conditions, vec![condition]].concat();
    for meta in metas {
        unfold_into(Attr { conditions: conditions.clone(), written: attr.written.clone(), meta }, attrs);
    }
}

fn cfg_attr_contents(input: ParseStream) -> syn::Result<(TokenStream, Punctuated<Meta, Token![,]>)> {
    let mut condition = TokenStream::new();
    while input.parse::<Option<Token![,]>>()?.is_none() {
        condition.extend([input.parse::<TokenTree>()?]);
    }
    Ok((condition, Punctuated::parse_terminated(input)?))
}
