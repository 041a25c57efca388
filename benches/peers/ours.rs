//! The library, through the macro and through `Key`.

use std::marker::PhantomData;
use std::sync::Arc;

use assoc_core::policy::{self, Atomic, Nonatomic};
use assoc_core::{Key, category};

use crate::hosts::{ArcNode, Handle, Node, Shape};
use crate::properties::{Common, Guard, Label, Other, Sole};

#[derive(Default)]
pub struct Macro<T>(PhantomData<T>);
#[derive(Default)]
pub struct Keys<T>(PhantomData<T>);

/// Stand for the threadings, which have no values.
#[derive(Default)]
pub struct Shared;
#[derive(Default)]
pub struct Unshared;

#[category(Node)]
pub trait Generic<T: Copy + Default + Send> {
    #[property(assign)]
    fn total(&self) -> T;
}

/// Implements a trait whose methods all take a handle, and work on its host.
macro_rules! forward {
    ($trait:ty, $for:ty, $handle:ty, |$host:ident| $($name:ident($($value:ident: $ty:ty)?) $(-> $out:ty)? = $body:expr;)*) => {
        impl $trait for $for {$(
            #[inline(always)]
            fn $name(&self, $host: &$handle $(, $value: $ty)?) $(-> $out)? {
                let $host = Handle::host($host);
                $body
            }
        )*}
    };
}

macro_rules! properties {
    ($target:ty, $option:ident, $threading:ty, $marker:ty: $($handle:ty),*) => {
        const _: () = {
            #[category($target)]
            trait CommonExt {
                #[property($option, assign)]
                fn count(&self) -> u64;
                #[property($option, retain)]
                fn owner(&self) -> Option<Arc<u64>>;
                #[property($option, copy)]
                fn label(&self) -> Option<Label>;
                #[property($option, lazy)]
                fn score(&self) -> &u64 { 7 }
            }

            #[category($target)]
            trait OtherExt {
                #[property($option, weak)]
                fn parent(&self) -> Option<Arc<u64>>;
                #[property($option, assign)]
                fn bounds(&self) -> [u64; 4];
                #[property($option, lazy)]
                fn depth(&self) -> u64 { std::hint::black_box(7) }
                #[property($option, try_lazy)]
                fn parsed(&self) -> Result<&u64, ()> { Ok(7) }
            }

            static COUNT: Key<u64, policy::Assign, $threading> = Key::new();
            static OWNER: Key<Arc<u64>, policy::Retain, $threading> = Key::new();
            static LABEL: Key<Label, policy::Copy, $threading> = Key::new();
            static SCORE: Key<u64, policy::Lazy, $threading> = Key::new();
            static PARENT: Key<Arc<u64>, policy::Weak, $threading> = Key::new();
            static BOUNDS: Key<[u64; 4], policy::Assign, $threading> = Key::new();
            static DEPTH: Key<u64, policy::Cached, $threading> = Key::new();
            static PARSED: Key<u64, policy::Lazy, $threading> = Key::new();

            $(
                forward! { Common<$handle>, Macro<$marker>, $handle, |host|
                    count() -> u64 = host.count();
                    set_count(value: u64) = host.set_count(value);
                    add_to_count() = { host.update_count(|count| count + 1); };
                    owner() -> Option<Arc<u64>> = host.owner();
                    set_owner(value: Arc<u64>) = host.set_owner(Some(value));
                    label() -> Option<Label> = host.label();
                    set_label(value: Label) = host.set_label(Some(value));
                    score() -> u64 = *host.score();
                }
                forward! { Other<$handle>, Macro<$marker>, $handle, |host|
                    parent() -> Option<Arc<u64>> = host.parent();
                    set_parent(value: Arc<u64>) = host.set_parent(Some(value));
                    bounds() -> [u64; 4] = host.bounds();
                    set_bounds(value: [u64; 4]) = host.set_bounds(value);
                    depth() -> u64 = host.depth();
                    parsed() -> Result<u64, ()> = host.parsed().copied();
                }
                forward! { Common<$handle>, Keys<$marker>, $handle, |host|
                    count() -> u64 = COUNT.get(host).unwrap_or(0);
                    set_count(value: u64) = COUNT.set(host, Some(value));
                    add_to_count() = { COUNT.update(host, |count| Some(count.unwrap_or(0) + 1)); };
                    owner() -> Option<Arc<u64>> = OWNER.get(host);
                    set_owner(value: Arc<u64>) = OWNER.set(host, Some(value));
                    label() -> Option<Label> = LABEL.get(host);
                    set_label(value: Label) = LABEL.set(host, Some(value));
                    score() -> u64 = *SCORE.get_or_init(host, || 7);
                }
                forward! { Other<$handle>, Keys<$marker>, $handle, |host|
                    parent() -> Option<Arc<u64>> = PARENT.get(host);
                    set_parent(value: Arc<u64>) = PARENT.set(host, Some(value));
                    bounds() -> [u64; 4] = BOUNDS.get(host).unwrap_or_default();
                    set_bounds(value: [u64; 4]) = BOUNDS.set(host, Some(value));
                    depth() -> u64 = DEPTH.get_or_init(host, || 7);
                    parsed() -> Result<u64, ()> = PARSED.get_or_try_init(host, || Ok(7)).copied();
                }
            )*
        };
    };
}

properties!(Node, atomic, Atomic, Shared: Arc<Node>, std::rc::Rc<Node>, &'static assoc_core::Object<Node>);
properties!(dyn Shape, atomic, Atomic, Shared: Arc<dyn Shape>);
properties!(Node, nonatomic, Nonatomic, Unshared: std::rc::Rc<Node>);

macro_rules! sole {
    ($($value:ty),*) => {$(
        const _: () = {
            #[category(Node)]
            trait SoleExt {
                #[property(copy)]
                fn value(&self) -> Option<$value>;
            }

            static VALUE: Key<$value> = Key::new();

            forward! { Sole<$value>, Macro<Shared>, ArcNode, |host|
                put(value: $value) = host.set_value(Some(value));
            }
            forward! { Sole<$value>, Keys<Shared>, ArcNode, |host|
                put(value: $value) = VALUE.set(host, Some(value));
            }
        };
    )*};
}

sole!(String, Guard);
