//! The category's key and columns.
//!
//! ```text
//! #[property(assign)] fn quacks(&self) -> u32;
//!
//! impl Category for __AssocCategory { const COLUMNS = &[ColumnOf::by_value::<__AssocProperty0>("quacks")]; .. }
//! impl Property for __AssocProperty0 { type Policy = Assign; type Value<'s> = u32; const INDEX = 0; .. }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Block, Expr, Stmt, Type, UnOp};

use super::attrs::{Place, route};
use super::{Context, generated};
use crate::model::{Policy, Property};
use crate::types::{find_word, peel};

pub(super) fn marker(number: usize) -> Ident {
    format_ident!("__AssocProperty{number}")
}

pub(super) fn expand(context: &Context) -> TokenStream {
    let Context { krate, private, lifetime, storage_generics, category, .. } = context;
    let (generics, arguments, where_clause) = storage_generics.split_for_impl();
    let param_names = storage_generics.type_params().map(|param| &param.ident);
    let phantom = quote!(::core::marker::PhantomData<(#(fn() -> *const #param_names,)*)>);

    let (mut columns, mut markers) = (quote!(), quote!());
    let properties = category.properties().enumerate().filter(|(_, (_, property))| !property.is_broken);
    for (index, (number, (attrs, property))) in properties.enumerate() {
        let (cfg, helper_attrs) = (route(attrs, Place::Expression), route(attrs, Place::Helper));
        let (column, kind, items) = match property.lent() {
            Some(lent) => (quote!(lent), quote!(LentProperty), lent_items(context, lent)),
            None => (quote!(by_value), quote!(Property), by_value_items(context, property)),
        };
        let (marker, name) = (marker(number), property.sig.ident.unraw().to_string());
        let (threading, link) = (threading(property.options.nonatomic), link(context, property));
        columns.extend(quote!(#cfg #private::ColumnOf::#column::<#marker #arguments>(#name),));
        columns.extend(attrs.cfg().map(|cfg| quote!(#[cfg(not(#cfg))] #private::ColumnOf::ABSENT,)));
        markers.extend(quote! {
            #cfg struct #marker #generics (#phantom) #where_clause;

            #helper_attrs
            impl #generics #private::#kind for #marker #arguments #where_clause {
                type Category = __AssocCategory #arguments;
                type Threading = #krate::policy::#threading;
                const INDEX: ::core::primitive::usize = #index;
                #items
                #link
            }
        });
    }
    if markers.is_empty() {
        return markers;
    }

    let threadings = context.threadings().into_iter().map(|(cfg, is_local)| {
        let threading = threading(is_local);
        quote!(#cfg type Threading = #krate::policy::#threading;)
    });
    let values = if category.args.scoped { quote!(Scoped) } else { quote!(Static) };
    let family = context.target.as_ref().filter(|_| category.args.handle).map(|target| {
        quote! {
            impl #generics #private::HandleFamily for __AssocCategory #arguments #where_clause {
                type Handle<#lifetime> = #target;
            }
        }
    });
    let entrance = (!category.args.scoped).then(|| entrance(context));
    let key_type =
        if context.is_generic() { quote!(KeyFamily) } else { quote!(CategoryKey::<__AssocCategory>) };
    let name = format!("::{}", category.header.ident.unraw());
    quote! {
        use #private::OtherType as _;

        static __ASSOC_KEY: #private::#key_type = #private::#key_type::new(::core::concat!(::core::module_path!(), #name));

        struct __AssocCategory #generics (#phantom) #where_clause;

        impl #generics #private::Category for __AssocCategory #arguments #where_clause {
            #(#threadings)*
            type Values = #private::#values;
            const COLUMNS: &'static [#private::ColumnOf<Self>] = &[#columns];
        }

        #family
        #entrance
        #markers
    }
}

/// Pairs a host with the key. The compiler checks this once, rather than in each accessor.
fn entrance(context: &Context) -> TokenStream {
    let Context { krate, private, storage_generics, .. } = context;
    let ((generics, arguments, where_clause), key) = (storage_generics.split_for_impl(), context.key());
    let functions = context.threadings().into_iter().map(|(cfg, is_local)| {
        let threading = threading(is_local);
        quote! {
            #cfg #[inline(always)]
            fn on<__AssocHost: #krate::AnyHost<#krate::policy::#threading>>(
                __host: &__AssocHost,
            ) -> #private::Access<'_, '_, 'static, __AssocHost, Self> {
                #private::Access::host(__host, #key)
            }
        }
    });
    quote!(impl #generics __AssocCategory #arguments #where_clause { #(#functions)* })
}

pub(super) fn threading(is_nonatomic: bool) -> TokenStream {
    if is_nonatomic { quote!(Nonatomic) } else { quote!(Atomic) }
}

fn lent_items(Context { private, lifetime, .. }: &Context, mut lent: Type) -> TokenStream {
    let span = generated(lent.span());
    let owned = match peel(&mut lent) {
        object @ Type::TraitObject(_) => quote_spanned!(span=> #private::Box<#object>),
        lent => quote_spanned!(span=> <#lent as #private::Lend>::Owned),
    };
    quote!(type Value<#lifetime> = #owned;)
}

fn by_value_items(context: &Context, property: &Property) -> TokenStream {
    let Context { krate, private, lifetime, .. } = context;
    let policy = match property.options.policy {
        Policy::Assign => quote!(Assign),
        Policy::Weak => quote!(WeakOption),
        Policy::Retain => quote!(Retain),
        Policy::Copy => quote!(Copy),
        Policy::Lazy | Policy::TryLazy => quote!(Cached),
    };
    let absence = match &property.body {
        Some(body) if is_literal(body) && !property.options.policy.is_lazy() => {
            quote!(#private::Absence::Constant)
        }
        Some(_) => quote!(#private::Absence::Stored),
        None => quote!(<#private::Probe<Self::Value<#lifetime>>>::absence()),
    };
    let value = value_type(context, property);
    quote! {
        type Policy = #krate::policy::#policy;
        type Value<#lifetime> = #value;

        #[inline(always)]
        fn absence<#lifetime>() -> #private::Absence<Self::Value<#lifetime>> {
            #absence
        }
    }
}

/// What a property that is read by value holds.
pub(super) fn value_type(Context { private, .. }: &Context, property: &Property) -> TokenStream {
    let ty = property.ty();
    match property.options.policy {
        Policy::TryLazy if !property.is_broken => {
            quote_spanned!(generated(ty.span())=> <#ty as #private::Outcome>::Ok)
        }
        _ => quote!(#ty),
    }
}

/// Lets the sweep follow a value that is an `Arc` or `Rc` under a policy that takes any type.
/// A type that is plainly something else is spared the compiler's time.
fn link(Context { private, lifetime, .. }: &Context, property: &Property) -> Option<TokenStream> {
    const PLAIN: &str = "Option String Vec str bool char usize isize u8 u16 u32 u64 i8 i16 i32 i64 f32 f64";
    let is_unknown = |word: &str| !PLAIN.split(' ').any(|plain| plain == word);
    let may_link = property.options.policy == Policy::Copy || property.options.policy.is_lazy();
    find_word(property.ty().into_token_stream(), &is_unknown).filter(|_| may_link).map(|_| {
        quote! {
            fn link<#lifetime>() -> ::core::option::Option<#private::Link<Self::Value<#lifetime>>> {
                <#private::Probe<Self::Value<#lifetime>>>::link()
            }
        }
    })
}

fn is_literal(body: &Block) -> bool {
    fn check(expr: &Expr) -> bool {
        match expr {
            Expr::Lit(_) => true,
            Expr::Paren(inner) => check(&inner.expr),
            Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && check(&unary.expr),
            _ => false,
        }
    }
    matches!(&body.stmts[..], [Stmt::Expr(expr, None)] if check(expr))
}
