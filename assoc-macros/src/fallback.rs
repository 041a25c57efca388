//! What to emit for input that cannot be parsed.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// Passes the item on, so that editors still know it, without the attributes that only we understand.
pub(crate) fn without_property_attributes(tokens: TokenStream) -> TokenStream {
    let mut output = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) if is_property(&group) && is_pound(output.last()) => drop(output.pop()),
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), without_property_attributes(group.stream()));
                inner.set_span(group.span());
                output.push(inner.into());
            }
            other => output.push(other),
        }
    }
    output.into_iter().collect()
}

fn is_pound(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == '#')
}

fn is_property(attribute: &Group) -> bool {
    attribute.delimiter() == Delimiter::Bracket
        && matches!(attribute.stream().into_iter().next(), Some(TokenTree::Ident(name)) if name == "property")
}
