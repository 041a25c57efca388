//! The mistakes that can be seen without knowing types. Each one marks or removes what it spoils,
//! so that the expansion adds no error of its own.

use std::collections::{HashMap, HashSet};

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Error, FnArg, Ident, Lifetime, Receiver, ReceiverKind, ReturnType, Safety, TraitItem, Type};

use crate::errors::Errors;
use crate::model::{Accessor, Attrs, Category, Member, MemberKind, Policy, Property};
use crate::types::{find_word, first_type_argument, for_each_free_lifetime, lent_reference, peel};

pub(crate) fn category(category: &mut Category, errors: &mut Errors) {
    if let Some(keyword) = category.header.unsafety {
        errors.at(
            keyword,
            "remove `unsafe`: the macro implements this trait, and cannot vouch for its contract",
        );
    }
    category.args.is_broken |= errors.any_in(|errors| named_host(category, errors));
    category.args.is_broken |= errors.any_in(|errors| handle_type(category, errors));
    let scope = category.scope_lifetime().cloned();
    for member in &mut category.members {
        match &mut member.kind {
            MemberKind::Property(property) => {
                let has_bad_type = errors.any_in(|errors| value_type(property, scope.as_ref(), errors));
                if has_bad_type {
                    property.accessors.clear();
                }
                property.is_broken |= has_bad_type | errors.any_in(|errors| signature(property, errors));
                property.is_broken |= errors.any_in(|errors| laziness(property, errors));
                attributes(&member.attrs, errors);
            }
            MemberKind::Item(item) => other_item(item, errors),
        }
    }
    name_clashes(&mut category.members, errors);
    method_names(category, errors);
}

/// The compiler checks an alias, but at more length.
fn named_host(category: &Category, errors: &mut Errors) {
    let Some(host) = &category.args.host else { return };
    let is_local = category.args.nonatomic
        || category.properties().any(|(attrs, property)| property.options.nonatomic && attrs.cfg().is_none());
    let mut ty = host.clone();
    let is_path = matches!(peel(&mut ty), Type::Path(_) | Type::Macro(_));
    let name = first_type_argument(&mut ty).map(|(name, _)| name.to_string()).unwrap_or_default();
    if category.args.scoped {
        errors.at(host, "a `scoped` category's host is a view: name the target instead, as in `#[category(Duck, scoped)]`");
    } else if !is_path || name == "Box" {
        errors.at(host, "this is not a host: name an `Arc`, an `Rc`, an `Object` or a `LocalObject`");
    } else if is_local && (name == "Arc" || name == "Object") {
        errors.at(
            host,
            "this host can leave its thread: name an `Rc` or a `LocalObject`, or remove `nonatomic`",
        );
    }
}

/// A scope can tell a handle's type only if it borrows for the scope's own lifetime, or not at all.
fn handle_type(category: &mut Category, errors: &mut Errors) {
    if !category.args.handle || category.args.is_broken {
        return;
    }
    let (scope, name) = (category.scope_lifetime().cloned(), &category.header.ident);
    let Some(target) = &mut category.args.target else {
        return errors.at(name, "name the handle's type: `#[category(NodeId, handle)]`");
    };
    let mut foreign = None;
    for_each_free_lifetime(target, |lifetime| match &scope {
        Some(scope) if lifetime.ident == "_" || lifetime == scope => *lifetime = scope.clone(),
        _ => _ = foreign.get_or_insert_with(|| lifetime.clone()),
    });
    if let Some(lifetime) = foreign {
        let scope = scope.map_or_else(|| "'a".to_owned(), |scope| scope.to_string());
        let message = format!(
            "a handle can borrow only for the scope's lifetime: declare `trait {name}<{scope}>`, and write `{scope}` here"
        );
        errors.at(lifetime, message);
    }
}

fn is_ref_self(receiver: &Receiver) -> bool {
    match &receiver.kind {
        ReceiverKind::Reference(_, _, mutability) => mutability.is_none(),
        ReceiverKind::Typed(_, ty) => matches!(
            peel(&mut (**ty).clone()),
            Type::Reference(reference) if reference.mutability.is_none() && reference.elem.to_token_stream().to_string() == "Self"
        ),
        _ => false,
    }
}

fn signature(property: &Property, errors: &mut Errors) {
    let sig = &property.sig;
    match sig.receiver() {
        Some(receiver) if is_ref_self(receiver) => {}
        Some(receiver) => errors.at(
            receiver,
            "a property takes `&self`: like a `Cell`, it can be written through a shared reference",
        ),
        None => errors.at(&sig.ident, format!("a property takes `&self`: `fn {}(&self)`", sig.ident)),
    }
    if let Some(argument) = sig.inputs.iter().find(|input| matches!(input, FnArg::Typed(_))) {
        errors.at(
            argument,
            "a property has no parameters: declare only the getter, and the setter is generated",
        );
    }
    if let Some(keyword) = sig.asyncness {
        errors.at(
            keyword,
            "a property cannot be `async`: lend a cell with `#[property(lazy)] fn cell(&self) -> &tokio::sync::OnceCell<T>;`, and await its `get_or_init` in an ordinary method",
        );
    }
    let qualifiers = [
        sig.constness.map(ToTokens::into_token_stream),
        (!matches!(sig.safety, Safety::Default)).then(|| sig.safety.to_token_stream()),
        sig.abi.as_ref().map(ToTokens::to_token_stream),
        sig.variadic.as_ref().map(ToTokens::to_token_stream),
    ];
    for qualifier in qualifiers.into_iter().flatten() {
        errors.at(qualifier, "remove this: a property is a plain `fn name(&self) -> T`");
    }
    if !sig.generics.params.is_empty() {
        errors.at(
            &sig.generics,
            "a property cannot be generic: declare the parameter on the trait, or elide the lifetime",
        );
    }
    if let Some(clause) = &sig.generics.where_clause {
        errors.at(clause.where_token, "a property cannot have a `where` clause: move it to the trait");
    }
}

fn attributes(attrs: &Attrs, errors: &mut Errors) {
    if let Some(attr) = attrs.find("track_caller") {
        errors.at(
            &attr.meta,
            "a property's body runs for whichever call comes first, so it has no one caller: move `track_caller` to an ordinary method",
        );
    }
}

fn laziness(property: &Property, errors: &mut Errors) {
    if !property.options.policy.is_lazy() {
        return;
    }
    if property.body.is_none() && (property.options.policy == Policy::TryLazy || property.lent().is_none()) {
        errors.at(
            &property.sig.ident,
            "this property needs a body that computes its value: only a `lazy` one that returns `&T` starts from `Default`",
        );
    }
    let mut ty = property.ty();
    let is_option = matches!(peel(&mut ty), Type::Path(ty) if ty.path.segments.last().is_some_and(|last| last.ident == "Option"));
    if property.options.policy == Policy::TryLazy && is_option {
        errors.at(ty, "`try_lazy` needs a `Result`: return one, or use `lazy` to cache `None` too");
    }
    let writers = [property.options.setter.to_token_stream(), property.options.did_set.to_token_stream()];
    for option in writers.into_iter().filter(|option| !option.is_empty()) {
        errors.at(option, "a lazy property has no setter: use `copy` with a body for a computed default that can be overwritten");
    }
}

fn value_type(property: &Property, scope: Option<&Lifetime>, errors: &mut Errors) {
    if matches!(property.sig.output, ReturnType::Default) {
        let name = &property.sig.ident;
        return errors.at(name, format!("a property needs a type: `fn {name}(&self) -> T`"));
    }
    let mut ty = property.ty();
    if let Some(keyword) = lent_reference(&mut ty, property.options.policy).and_then(|lent| lent.mutability) {
        errors.at(
            keyword,
            "a lazy value is shared, so it cannot be `mut`: lend a `&Mutex<_>` to change it in place",
        );
    }
    let mut ty = property.lent().unwrap_or(ty);
    for (word, message) in [
        ("Self", "a property's type cannot mention `Self`, which is whichever host holds it: name the type"),
        ("impl", "a property's type must be named, to be stored: use a concrete type, or `Arc<dyn Trait>`"),
    ] {
        if let Some(span) = find_word(ty.to_token_stream(), &|found| found == word) {
            errors.keep::<()>(Err(Error::new(span, message)));
        }
    }
    let mut foreign = None;
    for_each_free_lifetime(&mut ty, |lifetime| {
        if Some(&*lifetime) != scope {
            foreign.get_or_insert_with(|| lifetime.clone());
        }
    });
    if let Some(lifetime) = foreign.filter(|_| property.sig.generics.params.is_empty()) {
        let message = match (lifetime.ident == "_", property.options.policy, scope) {
            (true, Policy::Lazy | Policy::TryLazy, _) => {
                "a lazy property lends only its whole value: return `&Option<V>` rather than `Option<&V>`, and store owned data".into()
            }
            (true, ..) => "this value could be overwritten while it is borrowed: use an owned type such as `String`, or `lazy` to lend it".into(),
            (false, _, Some(scope)) => format!("a stored value can borrow only for the scope's lifetime, `{scope}`"),
            (false, _, None) => "a stored value must be `'static`: own it, or make the category `scoped` so that it can borrow".into(),
        };
        errors.at(lifetime, message);
    }
}

fn other_item(item: &TraitItem, errors: &mut Errors) {
    match item {
        TraitItem::Fn(method) if method.default.is_none() => {
            errors.at(
                &method.sig.ident,
                "this method needs a body, or `#[property]` to make it a stored property",
            );
        }
        TraitItem::Const(constant) if constant.default.is_none() => {
            errors.at(&constant.ident, "give this constant a value here: a category has no separate `impl`");
        }
        TraitItem::Type(ty) if ty.default.is_none() => {
            errors.at(
                &ty.ident,
                "give this type a value here, with `= Type`: a category has no separate `impl`",
            );
        }
        _ => {}
    }
}

/// What decides whether a member exists: its `cfg`, and any attribute macros.
fn condition(attrs: &Attrs) -> String {
    let macros = attrs.0.iter().filter(|attr| attr.is_macro()).map(|attr| attr.meta.to_token_stream());
    attrs.cfg().into_iter().chain(macros).map(|tokens| tokens.to_string()).collect()
}

/// Names clash only under the same condition. Under different ones, the compiler decides.
fn name_clashes(members: &mut Vec<Member>, errors: &mut Errors) {
    let key = |member: &Member, name: &Ident| (name.unraw(), condition(&member.attrs));
    let mut taken = HashMap::new();
    members.retain(|member| {
        let Some(name) = member.sig().map(|sig| &sig.ident) else { return true };
        let is_new = taken.insert(key(member, name), name.clone()).is_none();
        if !is_new {
            errors.at(name, format!("`{name}` is declared twice: rename or remove one"));
        }
        is_new
    });
    let setters = members.iter().filter_map(|member| match &member.kind {
        MemberKind::Property(property) => property.options.setter.as_ref().map(IdentExt::unraw),
        MemberKind::Item(_) => None,
    });
    let written: HashSet<Ident> = taken.keys().map(|(name, _)| name.clone()).chain(setters).collect();
    for member in members {
        let cfg = condition(&member.attrs);
        let MemberKind::Property(property) = &mut member.kind else { continue };
        let getter = &property.sig.ident;
        property.accessors.retain(|(accessor, name)| {
            if accessor.yields() && written.contains(&name.unraw()) {
                return false;
            }
            let Some(other) = taken.insert((name.unraw(), cfg.clone()), name.clone()) else { return true };
            let fix = match accessor {
                Accessor::Set => "rename this, or rename the generated one with `setter = name`; `did_set` runs code after each write",
                _ => "rename this",
            };
            errors.at(other, format!("the property `{getter}` generates a method called `{name}`: {fix}"));
            false
        });
    }
}

fn method_names(category: &Category, errors: &mut Errors) {
    let methods = || category.members.iter().flat_map(Member::methods).map(|(name, _)| name);
    let names: HashSet<Ident> = methods().map(IdentExt::unraw).collect();
    for name in category.args.shadows.iter().filter(|name| !names.contains(&name.unraw())) {
        errors.at(name, format!("this category has no method called `{name}`: remove it from `shadows`"));
    }
    for name in methods().filter(|name| category.args.scoped && (*name == "get" || *name == "scope")) {
        errors.at(
            name,
            format!("a view has a `{name}` method of its own, which would hide this one: rename it"),
        );
    }
}
