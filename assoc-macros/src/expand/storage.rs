//! The category's key and cells.
//!
//! ```text
//! #[property(assign)] fn quacks(&self) -> u32;
//!
//! struct __AssocCells<'s> { p0: Slot<'s, __AssocProperty0> }
//! impl Property for __AssocProperty0 { type Policy = Assign; type Value<'s> = u32; .. }
//! ```

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Block, Expr, Stmt, Type, UnOp};

use super::attrs::{Place, route};
use super::{Context, generated};
use crate::model::{Policy, Property};
use crate::types::peel;

pub(super) fn marker(number: usize) -> Ident {
    format_ident!("__AssocProperty{number}")
}

pub(super) fn expand(context: &Context) -> TokenStream {
    let Context { krate, private, lifetime, storage_generics, .. } = context;
    let (generics, arguments, where_clause) = storage_generics.split_for_impl();
    let params = &storage_generics.params;
    let param_names = storage_generics.type_params().map(|param| &param.ident);
    let phantom = quote!(::core::marker::PhantomData<(#(fn() -> *const #param_names,)*)>);
    let cells_type = cells_type(context);

    let (mut fields, mut new_fields, mut listed, mut markers) = (quote!(), quote!(), quote!(), quote!());
    for (number, (attrs, property)) in
        context.category.properties().enumerate().filter(|(_, (_, property))| !property.is_broken)
    {
        let (cfg, helper_attrs) = (route(attrs, Place::Expression), route(attrs, Place::Helper));
        let (field, marker) = (format_ident!("p{number}"), marker(number));
        let (cell, list_as, kind, items) = match property.lent() {
            Some(lent) => (quote!(Once), quote!(lent), quote!(LentProperty), lent_items(context, lent)),
            None => (quote!(Slot), quote!(of), quote!(Property), by_value_items(context, property)),
        };
        let threading = threading(property.options.nonatomic);
        let name = property.sig.ident.unraw().to_string();
        fields.extend(quote!(#cfg #field: #private::#cell<#lifetime, #marker #arguments>,));
        new_fields.extend(quote!(#cfg #field: ::core::default::Default::default(),));
        listed.extend(quote!(#cfg #private::Field::#list_as::<#marker #arguments>(),));
        markers.extend(quote! {
            #cfg struct #marker #generics (#phantom) #where_clause;

            #helper_attrs
            impl #generics #private::#kind for #marker #arguments #where_clause {
                type Category = __AssocCategory #arguments;
                type Threading = #krate::policy::#threading;
                const NAME: &'static ::core::primitive::str = #name;

                #[inline(always)]
                fn cell<'__cell, #lifetime: '__cell>(__cells: &'__cell #cells_type) -> &'__cell #private::#cell<#lifetime, Self> {
                    &__cells.#field
                }

                #items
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
    let key_type =
        if context.is_generic() { quote!(KeyFamily) } else { quote!(CategoryKey::<__AssocCategory>) };
    let name = format!("::{}", context.category.header.ident.unraw());
    quote! {
        use #private::OtherType as _;

        static __ASSOC_KEY: #private::#key_type = #private::#key_type::new(::core::concat!(::core::module_path!(), #name));

        struct __AssocCategory #generics (#phantom) #where_clause;

        // In the order declared, so that the first properties share a cache line with the key.
        #[repr(C)]
        struct __AssocCells<#lifetime, #params> #where_clause {
            #fields
            unused: ::core::marker::PhantomData<(&#lifetime (), #phantom)>,
        }

        impl #generics #private::Category for __AssocCategory #arguments #where_clause {
            #(#threadings)*
            type Cells<#lifetime> = #cells_type;

            #[inline]
            fn cells<#lifetime>() -> Self::Cells<#lifetime> {
                __AssocCells { #new_fields unused: ::core::marker::PhantomData }
            }
        }

        impl #generics #private::Fields for __AssocCategory #arguments #where_clause {
            const FIELDS: &'static [#private::Field<Self>] = &[#listed];
        }

        #markers
    }
}

fn cells_type(context: &Context) -> TokenStream {
    let mut generics = context.storage_generics.clone();
    generics.params.insert(0, syn::GenericParam::Lifetime(syn::LifetimeParam::new(context.lifetime.clone())));
    let (_, arguments, _) = generics.split_for_impl();
    quote!(__AssocCells #arguments)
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

fn by_value_items(Context { krate, private, lifetime, .. }: &Context, property: &Property) -> TokenStream {
    let ty = property.ty();
    let (policy, value) = match property.options.policy {
        Policy::Assign => (quote!(Assign), quote!(#ty)),
        Policy::Weak => (quote!(Weak), quote!(#ty)),
        Policy::Retain => (quote!(Retain), quote!(#ty)),
        Policy::Copy => (quote!(Copy), quote!(#ty)),
        Policy::Lazy => (quote!(Cached), quote!(#ty)),
        Policy::TryLazy => {
            (quote!(Cached), quote_spanned!(generated(ty.span())=> <#ty as #private::Outcome>::Ok))
        }
    };
    let absence = match &property.body {
        Some(body) if is_literal(body) => quote!(#private::Absence::Constant),
        Some(_) => quote!(#private::Absence::Stored),
        None => quote!(<#private::Probe<Self::Value<#lifetime>>>::absence()),
    };
    quote! {
        type Policy = #krate::policy::#policy;
        type Value<#lifetime> = #value;

        #[inline(always)]
        fn absence<#lifetime>() -> #private::Absence<Self::Value<#lifetime>> {
            #absence
        }
    }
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
