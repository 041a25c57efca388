//! Declarations as people really type them.

#![deny(warnings)]

use std::collections::HashMap;
use std::fmt::{Debug, Display};
use std::rc::Rc;
use std::sync::Arc;

use assoc_core::{Key, LocalScope, Object, Scope, category, describe};

#[test]
fn cfg_applies_to_the_accessors_and_the_storage() {
    #[category(u8)]
    trait Configured {
        #[cfg(any())]
        #[property(nonatomic)]
        fn absent(&self) -> NoSuchType;
        #[cfg(test)]
        #[property(assign)]
        fn either(&self) -> u8;
        #[cfg(not(test))]
        #[property]
        fn either(&self) -> String;
        #[cfg_attr(test, cfg(any()))]
        #[property]
        fn removed(&self) -> NoSuchType;
        #[cfg_attr(any(), cfg(any()), no_such_attribute)]
        #[cfg_attr(test, cfg_attr(all(), must_use, inline), doc = "Kept.")]
        #[property(assign)]
        fn kept(&self) -> u8;
        #[cfg(any())]
        fn count_ones(&self) {}
    }

    #[category(u8)]
    trait Confined {
        #[cfg(test)]
        #[property(nonatomic)]
        fn local(&self) -> Rc<u8>;
    }

    #[category(u8)]
    #[expect(dead_code)]
    trait Emptied {
        #[cfg(any())]
        #[property]
        fn absent(&self) -> u8;
    }

    let host = Arc::new(0);
    host.set_either(1);
    assert_eq!((host.either(), host.update_kept(|n| n + 2), *Rc::new(0).local()), (1, 2, 0));
}

#[test]
fn macro_rules_fragments_work_like_written_code() {
    macro_rules! declare {
        ($(#[$meta:meta])* $vis:vis $name:ident on $target:ty, $this:ident, $option:meta, $getter:ident: $ty:ty = $default:expr, $lent:ty = $body:block) => {
            #[category($target)]
            $vis trait $name {
                $(#[$meta])*
                #[property($option)]
                fn $getter(&self) -> $ty { $default * 2 }
                #[property(lazy)]
                fn lent(&$this) -> $lent $body
                #[property(try_lazy)]
                fn tried(&self) -> Result<$lent, ()> { Ok(self.$getter().to_string()) }
            }
        };
    }
    declare!(#[inline] #[doc = "Docs."] Declared on u8, self, assign, value: u32 = 1 + 2, &str = { self.to_string() });

    macro_rules! nested {
        ($object:ty, $sum:expr) => {
            #[category(u8)]
            trait Nested {
                #[property(lazy)]
                fn object(&self) -> &$object {
                    Box::new((format!("{}", $sum * 2), $sum.min(2)))
                }
            }
        };
    }
    nested!(dyn Debug + Send + Sync, 4 + 1_u8);
    assert_eq!(format!("{:?}", Object::new(0).object()), r#"("10", 2)"#);

    macro_rules! literal {
        ($vis:vis, $value:expr) => {
            #[category(u8)]
            $vis trait Literal {
                #[property]
                fn literal(&self) -> (i8) { $value }
            }
        };
    }
    #[expect(unused_parens)]
    mod parenthesised {
        use super::*;
        literal!(pub(super), -3);
    }
    use parenthesised::Literal;

    let host = Object::new(9);
    assert_eq!((host.literal(), describe(&host)), (-3, vec![]));
    assert_eq!((host.update_value(|n| n + 1), host.lent(), host.tried()), (7, "9", Ok("7")));
}

#[test]
fn raw_identifiers_lose_their_prefix_in_accessors() {
    #[category(u8)]
    trait r#Raw {
        #[property(assign)]
        fn r#type(&self) -> u8;
        #[property(assign, setter = r#match)]
        fn r#gen(&self) -> u8;
    }

    let host = Object::new(0);
    host.set_type(1);
    host.r#match(2);
    assert_eq!((host.r#type(), host.replace_gen(0)), (1, 2));
    assert!(describe(&host)[1].ends_with("::Raw::type"));
}

#[test]
fn attributes_reach_the_item_that_they_are_about() {
    #[category(u8)]
    #[doc = concat!("Docs", ".")]
    #[expect(non_snake_case)]
    trait Attributed {
        #![allow(unused_mut)]

        #[doc = include_str!("../../rustfmt.toml")]
        #[property(assign)]
        fn Odd(&self) -> u8;
        #[expect(unused_variables)]
        #[property]
        fn expecting(&self) -> u8 {
            let mut unused = 1;
            2
        }
        #[property(lazy)]
        #[inline(never)]
        #[rustfmt::skip]
        fn inner(&self) -> u8 {
            #![allow(unused_variables)]
            let unused = 1;
            3
        }
        #[deprecated]
        #[property(assign)]
        fn old(&self) -> u8;
        #[track_caller]
        #[must_use]
        fn line(&self) -> u32 {
            std::panic::Location::caller().line()
        }
    }

    #[category(u8)]
    #[deprecated]
    trait Retired {
        #[property(assign)]
        fn retired(&self) -> u8;
    }

    let host = Object::new(0);
    assert_eq!((host.Odd(), host.expecting(), host.inner(), host.line()), (0, 2, 3, line!()));
    #[expect(deprecated)]
    let old = host.old() + host.retired();
    #[expect(deprecated)]
    host.set_old(old);
}

#[test]
fn generics_keep_their_defaults_bounds_and_instantiation() {
    #[category(HashMap<K, V>)]
    trait Indexed<K, V, Extra: Clone + Default + Send = String, const N: usize = 2>
    where
        K: Ord + Clone + Send + Sync,
        Self: Sized,
    {
        #[property(lazy)]
        fn sorted(&self) -> &[K] {
            let mut keys: Vec<K> = self.keys().cloned().collect();
            keys.sort();
            keys
        }
        #[property]
        fn extras(&self) -> [Extra; N] {
            std::array::from_fn(|_| Extra::default())
        }
        #[property]
        fn total(&self) -> usize {
            self.sorted().len() + self.extras().len()
        }
        async fn later(&self) -> usize {
            self.total()
        }
        fn each(&self) -> impl Iterator<Item = Extra> {
            self.extras().into_iter()
        }
    }

    fn with_defaults(map: &impl Indexed<u8, u8>) -> (usize, Vec<String>) {
        drop(map.later());
        (map.total(), map.each().collect())
    }

    #[category(T)]
    trait Shown<T: ?Sized + Display> {
        #[property(lazy)]
        fn shown(&self) -> &str {
            (**self).to_string()
        }
    }

    let map = Arc::new(HashMap::from([(2, 0), (1, 0)]));
    assert_eq!(with_defaults(&map), (4, vec![String::new(); 2]));
    assert_eq!(Indexed::<_, _, u8, 5>::total(&map), 7);
    assert_eq!((Arc::<str>::from("a").shown(), Rc::new(1).shown()), ("a", "1"));
}

#[test]
fn targets_may_be_unsized_borrowing_or_left_out() {
    trait Plan {
        fn rows(&self) -> usize;
    }

    impl Plan for u8 {
        fn rows(&self) -> usize {
            (*self).into()
        }
    }

    macro_rules! measured {
        ($($name:ident$(<$lifetime:lifetime>)? ($($args:tt)*): $method:ident = |$this:ident| $body:expr;)*) => {$(
            #[category($($args)*)]
            trait $name$(<$lifetime>)? {
                #[property(lazy)]
                fn $method(&$this) -> usize { $body }
            }
        )*};
    }
    measured! {
        OnDyn(dyn Plan): cost = |self| self.rows() * 2;
        OnBounds(dyn Plan + Send + Sync): shared_cost = |self| self.rows() * 3;
        OnSlice([u8],): total = |self| self.iter().map(|&n| usize::from(n)).sum();
        OnReference(&str): width = |self| self.len();
        OnBorrower<'x>(std::str::Chars<'x>): left = |self| self.as_str().len();
        OnAnything(): one = |self| 1;
        InAnyScope(scoped): two = |self| size_of_val(self.get());
        InBorrowedScope<'a>(scoped): three = |self| size_of_val(self.get());
    }

    let text = "abc".to_owned();
    assert_eq!(
        (
            (Rc::new(2_u8) as Rc<dyn Plan>).cost(),
            (Arc::new(2_u8) as Arc<dyn Plan + Send + Sync>).shared_cost()
        ),
        (4, 6)
    );
    assert_eq!(
        (Arc::<[u8]>::from([1, 2]).total(), Arc::new(&text[..]).width(), Object::new(text.chars()).left()),
        (3, 3, 3)
    );
    assert_eq!((Arc::<str>::from("").one(), Rc::new(()).one()), (1, 1));
    assert_eq!(
        (Scope::new().of_shared(&Arc::<str>::from("ab")).two(), LocalScope::new().of(&[0_u8; 3]).three()),
        (2, 3)
    );
}

#[test]
fn other_items_pass_through() {
    macro_rules! provided {
        () => {
            fn made_by_a_macro(&self) -> usize {
                self.len()
            }
        };
    }

    #[category(String)]
    trait Full: Debug + Clone {
        const LIMIT: usize = 3;
        type Letters<'t>: Iterator<Item = char>
            = std::str::Chars<'t>
        where
            Self: 't;

        #[property(assign)]
        #[expect(clippy::needless_arbitrary_self_type)]
        fn room(self: &Self) -> usize {
            Self::LIMIT + self.len()
        }
        provided!();

        fn letters(&self) -> Self::Letters<'_> {
            self.chars()
        }
        fn generic<T: Display>(&self, (left, right): (T, T), mut count: usize) -> String {
            count += self.update_room(|room| room + 1);
            format!("{left}{self:?}{right}{count}")
        }
        fn by_value(mut self, other: Self) -> Self {
            assert_ne!(self.room(), other.room());
            self = other;
            self
        }
        fn by_mut(&mut self) -> usize {
            self.room()
        }
        fn by_arc(self: Arc<Self>) -> usize {
            self.room()
        }
        fn without_receiver() -> usize {
            Self::LIMIT
        }
        async fn later(&self) -> usize {
            self.room()
        }
        /// # Safety
        ///
        /// The text is not empty.
        unsafe fn first(&self) -> u8 {
            unsafe { *self.as_ptr() }
        }
    }

    let mut host = Arc::new("ab".to_owned());
    assert_eq!(host.generic(('<', '>'), 1), "<\"ab\">7");
    assert_eq!(
        (host.by_mut(), host.made_by_a_macro(), host.letters().count(), <Arc<String>>::without_receiver()),
        (6, 2, 2, 3)
    );
    assert_eq!((Arc::new(host.clone()).by_arc(), unsafe { host.first() }), (6, b'a'));
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    assert_eq!(runtime.block_on(host.later()), 6);
    assert_eq!(host.by_value(Arc::default()).room(), 3);
}

#[test]
fn a_category_is_usable_as_dyn() {
    #[category(String)]
    trait Counted {
        #[property(assign)]
        fn count(&self) -> usize;
        #[property(lazy)]
        fn shout(&self) -> &str {
            self.to_uppercase()
        }
        fn bump(&self) {
            self.update_count(|n| n + 1);
        }
    }

    #[category(String, scoped)]
    trait InScope {
        #[property(lazy)]
        fn whisper(&self) -> &str {
            self.to_lowercase()
        }
    }

    let hosts: [Box<dyn Counted>; 2] =
        [Box::new(Arc::new("a".to_owned())), Box::new(Object::new("a".to_owned()))];
    for host in hosts {
        host.set_count(host.len());
        host.bump();
        assert_eq!((host.count(), host.shout()), (2, "A"));
    }
    let (text, scope) = ("A".to_owned(), Scope::new());
    assert_eq!((&scope.of(&text) as &dyn InScope).whisper(), "a");
}

#[test]
fn async_trait_applies_to_the_implementation_too() {
    #[category(u8)]
    #[async_trait::async_trait]
    trait Remote: Sync {
        #[property(assign)]
        fn calls(&self) -> u8;

        async fn call(&self) -> u8 {
            self.update_calls(|n| n + 1)
        }
    }

    let host: &dyn Remote = &Arc::new(0);
    assert_eq!(tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(host.call()), 1);
}

#[test]
fn long_paths_aliases_and_function_types_mean_what_they_say() {
    type Handle = ::std::sync::Arc<str>;
    type Maybe<T> = ::core::option::Option<T>;
    type Fallible<T> = core::result::Result<T, ()>;
    type Number = Fallible<u8>;

    mod lookalike {
        #[derive(Clone, Default)]
        pub struct Option<T>(pub T);
    }

    #[category(core::primitive::u8)]
    trait Spelt {
        #[property(retain)]
        fn kept(&self) -> Maybe<Handle>;
        #[property(weak)]
        fn watched(&self) -> ::core::option::Option<Handle>;
        #[property]
        fn not_an_option(&self) -> lookalike::Option<u8>;
        #[property(try_lazy)]
        fn number(&self) -> Number {
            Ok(**self)
        }
        #[property(assign)]
        fn function(&self) -> fn(&str) -> &str {
            str::trim
        }
        #[property(retain)]
        #[expect(clippy::type_complexity)]
        fn closure(&self) -> Option<Arc<dyn for<'x> Fn(&'x str, &u8) -> &'x str + Send + Sync>>;
    }

    let host = Object::new(7);
    assert!(
        host.kept().is_none()
            && host.watched().is_none()
            && host.closure().is_none()
            && describe(&host).is_empty()
    );
    assert_eq!((host.not_an_option().0, describe(&host).len()), (0, 1));
    host.set_closure(Some(Arc::new(|text, _| text)));
    assert_eq!((host.number(), host.function()(" a ")), (Ok(7), "a"));
}

/// Has no prelude, and its own meaning for every name that the expansion might want.
#[no_implicit_prelude]
#[expect(dead_code, non_camel_case_types, non_upper_case_globals)]
mod hostile {
    mod core {}
    mod std {}
    mod assoc_core {}
    struct Option;
    struct Some;
    struct Default;
    struct Box;
    struct Sized;
    struct str;
    trait FnMut {}
    const value: u8 = 0;
    const change: u8 = 0;
    macro_rules! concat {
        () => {};
    }
    concat!();

    pub struct Fields;
    pub struct H;
    pub struct Key;
    #[derive(::core::clone::Clone)]
    pub struct Slot;

    fn observe<T>(_: &T, _: Slot) {}

    #[::assoc_core::category(Fields)]
    pub trait Category {
        #[property(did_set = observe)]
        fn cell(&self) -> Slot {
            Slot
        }
        #[property(assign)]
        fn get(&self) -> u8;
        #[property(lazy)]
        fn cells(&self) -> &Key {
            Key
        }
    }

    #[::assoc_core::category(H)]
    pub trait Property<T> {
        #[property(assign)]
        fn absence(&self) -> u8;
    }

    #[::assoc_core::category(Key, scoped)]
    pub trait Access {
        #[property(assign)]
        fn find(&self) -> u8;
    }
}

#[test]
fn the_expansion_captures_no_name() {
    use hostile::{Access, Category, Property};

    let host = Arc::new(hostile::Fields);
    host.set_cell(hostile::Slot);
    host.cells();
    assert_eq!((host.update_get(|n| n + 1), Property::<()>::absence(&Arc::new(hostile::H))), (1, 0));
    assert_eq!(Scope::new().of_shared(&Arc::new(hostile::Key)).find(), 0);
}

#[test]
fn a_body_may_use_keys_and_statics_of_its_own() {
    #[category(u8)]
    trait Keyed {
        #[property(assign)]
        fn reads(&self) -> u8 {
            static READS: Key<u8> = Key::new();
            READS.update(self, |n| Some(n.unwrap_or(0) + 1)).unwrap()
        }
    }

    let host = Object::new(0);
    assert_eq!(host.replace_reads(0), 1);
    host.reset_reads();
    assert_eq!(host.reads(), 2);
}
