//! The macro never panics, and never swallows an item silently, whatever it is given.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use super::category_tokens;

fn declarations() -> Vec<(TokenStream, TokenStream)> {
    vec![
        (
            quote!(Duck, shadows(name), crate = ::renamed),
            quote! {
                /// Docs.
                #[expect(dead_code)]
                pub trait DuckExt: Debug {
                    #[property(copy, setter = paint, did_set = Self::painted, readonly)]
                    fn color(&self) -> Option<String>;
                    #[cfg_attr(test, doc(hidden), cfg(unix))]
                    #[property(nonatomic, assign)]
                    fn r#type(self: &Self) -> u32 { -1 }
                    #[property(try_lazy)]
                    fn text(&self) -> io::Result<&(dyn Debug + Send)> { read(self)? }
                    async fn name(mut self, (a, b): (u8, u8)) -> impl Sized { #![allow(unused)] }
                    const LIMIT: usize = 3;
                    type Item<'x> = &'x u8 where Self: 'x;
                    more!();
                }
            },
        ),
        (
            quote!(Node<'a, &T, '_>, scoped),
            quote! {
                trait Tree<'a, 'b: 'a, T: Clone + 'a = u8, const N: usize = 1> where T: for<'x> Fn(&'x Self), 'b: 'a {
                    #[property(weak)]
                    fn parent(&self) -> Option<&'a [fn(&T); N]>;
                    #[property(lazy)]
                    fn summary(&self) -> &str { self.get().text() }
                }
            },
        ),
        (
            quote!(host = Rc<Vec<T>>, nonatomic),
            quote!(
                #[deprecated]
                trait Exact<T> {
                    #[property(lazy)]
                    fn log(&self) -> &Cell<u8>;
                    #[property]
                    fn name(&self) -> String;
                    more!();
                }
            ),
        ),
        (
            quote!(Node<'a, 'a>, handle),
            quote! {
                trait Linked<'a> {
                    #[property(try_lazy)]
                    fn target(&self) -> Result<Node<'a, 'a>, ()> { find(self.get()) }
                    fn peek_target(&self) {}
                }
            },
        ),
        (quote!(), quote!(trait Bare { #[property] fn gen(&self) -> u8; })),
    ]
}

fn spare_tokens() -> Vec<TokenTree> {
    let tokens = quote! {
        , ; : = # ! & < > + ? * . - _ () [] {} "text" 1 r#fn self Self crate super mut pub unsafe const async extern fn
        impl dyn for where trait struct type auto default safe property lazy try_lazy retain atomic scoped shadows
        host handle nonatomic readonly setter did_set cfg cfg_attr get [property] [property(lazy)] [cfg_attr(x, property)] [cfg()] (a, b) (&self)
    };
    tokens.into_iter().collect()
}

/// Changes one token, at any depth.
fn mutate(tokens: TokenStream, spare: &[TokenTree], rng: &mut fastrand::Rng) -> TokenStream {
    let mut tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let new = spare[rng.usize(..spare.len())].clone();
    if tokens.is_empty() {
        return new.into();
    }
    let groups: Vec<usize> =
        (0..tokens.len()).filter(|&at| matches!(tokens[at], TokenTree::Group(_))).collect();
    let at = rng.choice(groups).filter(|_| rng.bool()).unwrap_or_else(|| rng.usize(..tokens.len()));
    let other = rng.usize(..tokens.len());
    match (&tokens[at], rng.u8(..12)) {
        (TokenTree::Group(group), 4..) => {
            tokens[at] = Group::new(group.delimiter(), mutate(group.stream(), spare, rng)).into()
        }
        (_, 0 | 4 | 5) => drop(tokens.remove(at)),
        (_, 1 | 6 | 7) => tokens.insert(at, new),
        (_, 2 | 8 | 9) => tokens[at] = new,
        (_, 10) => tokens.swap(at, other),
        (token, _) => tokens[at] = Group::new(Delimiter::None, token.clone().into()).into(),
    }
    tokens.into_iter().collect()
}

#[test]
fn mutated_declarations_give_an_implementation_or_an_error() {
    let (declarations, spare) = (declarations(), spare_tokens());
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..10_000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut args, mut item) = declarations[rng.usize(..declarations.len())].clone();
        for _ in 0..rng.usize(1..4) {
            let part = if rng.u8(..4) == 0 { &mut args } else { &mut item };
            *part = mutate(part.clone(), &spare, &mut rng);
        }
        let input = format!("seed {seed}: #[category({args})] {item}");
        let is_trait = matches!(syn::parse2(item.clone()), Ok(syn::Item::Trait(_)));
        let output = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| category_tokens(args, item)));
        let output = output.unwrap_or_else(|_| panic!("panicked on {input}")).to_string();
        assert!(!is_trait || output.contains("trait "), "the trait was lost: {input}");
        if output.contains("compile_error") {
            refused += 1;
        } else {
            accepted += 1;
            assert!(output.contains("impl <"), "neither an implementation nor an error: {input}");
        }
    }
    assert!(accepted > 500 && refused > 500, "{accepted} accepted, {refused} refused");
}

#[test]
fn the_expansion_parses_and_has_no_unsafe_code() {
    for (args, item) in declarations() {
        let output = category_tokens(args, item);
        syn::parse2::<syn::File>(output.clone()).unwrap();
        assert!(
            !["compile_error", "unsafe"].iter().any(|word| output.to_string().contains(word)),
            "{output}"
        );
    }
}

#[test]
fn each_attribute_goes_only_where_it_applies() {
    let item = quote! {
        trait Routed {
            #[doc = "the user's"]
            #[doc(hidden)]
            #[deprecated]
            #[must_use]
            #[cold]
            #[property]
            fn x(&self) -> u8 { compute() }
        }
    };
    let output = category_tokens(quote!(Duck), item).to_string();
    let (declared, implemented) = output.split_once("const _").unwrap();
    let counts = |attribute| (declared.matches(attribute).count(), implemented.matches(attribute).count());
    assert_eq!(
        ["the user's", "(hidden)", "[deprecated]", "must_use", "cold"].map(counts),
        [(1, 0), (8, 0), (7, 0), (1, 0), (0, 1)]
    );
}

#[test]
fn each_policy_gets_its_accessors() {
    for (policy, ty, expected) in [
        (quote!(assign), quote!(u8), "x set_x replace_x update_x reset_x"),
        (quote!(weak), quote!(Option<Arc<u8>>), "x set_x replace_x update_x reset_x"),
        (quote!(retain), quote!(Arc<u8>), "x set_x replace_x update_x reset_x inspect_x"),
        (quote!(copy), quote!(u8), "x set_x replace_x update_x reset_x inspect_x modify_x"),
        (quote!(copy, readonly), quote!(u8), "x inspect_x"),
        (quote!(lazy), quote!(u8), "x reset_x inspect_x peek_x"),
        (quote!(lazy), quote!(&u8), "x peek_x"),
        (quote!(try_lazy), quote!(Result<u8, ()>), "x reset_x peek_x"),
        (quote!(try_lazy), quote!(Result<&u8, ()>), "x peek_x"),
    ] {
        let item = quote!(trait One { #[property(#policy)] fn x(&self) -> #ty { make() } });
        let file: syn::File = syn::parse2(category_tokens(quote!(Duck), item)).unwrap();
        let Some(syn::Item::Trait(category)) = file.items.first() else { panic!("the trait comes first") };
        let names = category.items.iter().filter_map(|item| match item {
            syn::TraitItem::Fn(method) => Some(method.sig.ident.to_string()),
            _ => None,
        });
        assert_eq!(names.collect::<Vec<_>>().join(" "), expected, "{policy}: {ty}");
    }
}
