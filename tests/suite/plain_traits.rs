//! What compiles as a plain trait compiles as a category, and means the same.

#![deny(warnings)]

use std::panic::Location;
use std::sync::Arc;

use assoc_core::{LocalScope, category};

#[test]
fn a_method_may_name_a_type_of_its_own_bound() {
    #[category([u8])]
    trait Converted: Sized {
        fn convert<T>(self) -> Result<T, Self::Error>
        where
            Self: TryInto<T> + Sized,
        {
            self.try_into()
        }
    }

    let bytes: Arc<[u8]> = Arc::new([1, 2]);
    assert!(bytes.clone().convert::<Arc<[u8; 2]>>().is_ok());
    assert!(bytes.convert::<Arc<[u8; 3]>>().is_err());
}

#[test]
fn a_constant_may_have_an_associated_type() {
    #[category(u8)]
    trait Bounded {
        type Wide = u16;
        const LIMIT: Self::Wide = 256;
    }

    assert_eq!(<Arc<u8>>::LIMIT, 256);
}

#[tokio::test]
async fn async_trait_works_above_and_below() {
    #[category(u8)]
    #[async_trait::async_trait]
    trait Below {
        #[property(assign)]
        fn below(&self) -> u8;
        async fn sink(&self) -> u8 {
            self.update_below(|n| n + 1)
        }
    }

    #[async_trait::async_trait]
    #[category(u8)]
    trait Above {
        #[property(assign)]
        fn above(&self) -> u8;
        async fn rise(&self) -> u8 {
            self.update_above(|n| n + 2)
        }
    }

    let host = Arc::new(0);
    assert_eq!(tokio::spawn(async move { (host.sink().await, host.rise().await) }).await.unwrap(), (1, 2));
}

#[test]
fn an_attribute_macro_may_remove_a_method() {
    #[category(u8)]
    trait Versioned {
        #[property(assign)]
        fn calls(&self) -> u8;
        #[rustversion::since(1.70)]
        fn call(&self, step: u8) -> u8 {
            self.update_calls(|n| n + step)
        }
        #[rustversion::before(1.70)]
        fn call(&self, step: u8) -> NoSuchType {}
        #[rustversion::before(1.70)]
        fn gone(&self) {}
    }

    assert_eq!((&Arc::new(0_u8) as &dyn Versioned).call(3), 3);
}

#[test]
fn a_method_from_a_macro_call_has_every_accessor() {
    macro_rules! stepper {
        ($name:ident, $step:expr) => {
            fn $name(&self) -> u8 {
                self.set_stepped(true);
                self.update_steps(|n| n + $step)
            }
        };
    }

    #[category(u8)]
    trait Stepped {
        #[property(assign)]
        fn steps(&self) -> u8;
        #[property(assign, readonly)]
        fn stepped(&self) -> bool;
        stepper!(walk, 1);
        stepper!(leap, 5);
    }

    let host = Arc::new(0);
    assert_eq!((host.walk(), host.leap(), host.stepped()), (1, 6, true));
}

#[test]
fn a_category_with_a_macro_call_can_be_dyn() {
    macro_rules! logger {
        () => {
            fn log(&self, entry: T) -> (u8, usize) {
                self.modify_entries(|entries| entries.push(entry));
                (self.update_calls(|n| n + 1), self.inspect_entries(Vec::len))
            }
            fn skip(&self) -> u8
            where
                Self: Sized,
            {
                Self::update_calls(self, |n| n + 1)
            }
        };
    }

    macro_rules! check {
        ($view:expr, $($option:ident)?) => {{
            #[category(u8, $($option)?)]
            trait Logged<T: Clone + Send + Sync> {
                #[property(assign)]
                fn calls(&self) -> u8;
                #[property]
                fn entries(&self) -> Vec<T>;
                #[deprecated]
                #[property]
                fn unshared(&self) -> std::cell::Cell<u8>;
                logger!();
            }

            let host = $view;
            assert_eq!(Logged::<char>::skip(&host), 1);
            assert_eq!((&host as &dyn Logged<char>).log('a'), (2, 1));
            assert_eq!(host.modify_entries(Vec::<char>::pop), Some('a'));
        }};
    }

    let scope = LocalScope::new();
    check!(Arc::new(0_u8),);
    check!(scope.of(&0_u8), scoped);
}

#[test]
fn track_caller_works_through_dyn() {
    #[category(u8)]
    trait Located {
        #[track_caller]
        fn line(&self) -> u32 {
            Location::caller().line()
        }
    }

    let host = Arc::new(0);
    assert_eq!([host.line(), (&host as &dyn Located).line()], [line!(); 2]);
}

#[test]
fn a_scoped_body_may_descend_without_a_declared_lifetime() {
    struct Tree(Vec<Tree>);

    #[category(Tree, scoped)]
    trait Tall {
        #[property(lazy)]
        fn height(&self) -> usize {
            self.get().0.iter().map(|branch| 1 + self.scope().of(branch).height()).max().unwrap_or(0)
        }
    }

    let root = Tree(vec![Tree(vec![]), Tree(vec![Tree(vec![])])]);
    assert_eq!(LocalScope::new().of(&root).height(), 2);
}

#[test]
fn a_category_for_one_type_may_have_any_item() {
    #[category(u8, scoped)]
    trait Varied<T: Default>: Clone {
        type Wide = u16;
        const LIMIT: Self::Wide = 256;
        fn pair(self, (other, _): (Self, T)) -> [Self; 2] {
            [self, other]
        }
        async fn later(&self) -> u8 {
            **self
        }
    }

    #[category(host = Arc<u8>)]
    trait Opaque {
        type Twin: Clone = Self;
        fn twice(&self) -> impl Iterator<Item = Self::Twin> {
            [self.clone(), self.clone()].into_iter()
        }
    }

    #[category(host = Arc<u8>)]
    trait Converted: Sized {
        type Error: From<Self> = Arc<u8>;
        fn error(&self) -> Self::Error {
            self.clone()
        }
    }

    fn limit<V: Varied<(), Wide = u16>>(_: &V) -> u16 {
        V::LIMIT
    }

    let scope = LocalScope::new();
    let [first, second] = scope.of(&1_u8).pair((scope.of(&2), ()));
    drop(Varied::<()>::later(&first));
    assert_eq!((*first, *second, limit(&first)), (1, 2, 256));
    assert_eq!(Arc::new(3).twice().map(|twin| *twin).sum::<u8>(), 6);
    assert_eq!(*Arc::new(3).error(), 3);
}

#[test]
fn the_expansion_allows_nothing_that_may_be_forbidden() {
    #[forbid(deprecated, unused_variables, unreachable_code)]
    #[category(u8)]
    trait Ageing {
        #[deprecated]
        #[property(assign)]
        fn old(&self) -> u8;
    }

    #[forbid(deprecated)]
    mod strict {
        #[assoc_core::category(u8)]
        pub trait Aged {
            #[deprecated]
            #[property(assign, readonly)]
            fn older(&self) -> u8;
        }
    }

    #[forbid(deprecated)]
    #[category(u8)]
    #[cfg_attr(any(), deprecated)]
    trait Ageless {
        #[property(assign, readonly)]
        fn young(&self) -> u8;
    }

    #[forbid(deprecated, non_local_definitions)]
    #[category(host = Arc<u8>)]
    #[deprecated]
    trait Retired {
        #[property(assign)]
        fn pension(&self) -> u8;
        fn income(&self) -> u8 {
            self.pension()
        }
    }

    let host = Arc::new(0);
    #[expect(deprecated)]
    let sum = host.young() + host.old() + strict::Aged::older(&host) + (&host as &dyn Retired).income();
    assert_eq!(sum, 0);
}

#[test]
fn a_body_fulfils_its_expectations() {
    #[category(u8)]
    trait Sloppy {
        #[expect(dropping_copy_types, dropping_references, for_loops_over_fallibles, let_underscore_drop)]
        #[expect(trivial_casts, trivial_numeric_casts, unused_comparisons, while_true)]
        #[allow(clippy::all)]
        #[property(lazy)]
        fn sloppy(&self) -> bool {
            drop(**self);
            drop(self);
            let _ = self.to_string();
            while true {
                for _ in self.checked_add(1) {}
                break;
            }
            *(&1_u8 as &u8) as u8 >= 0
        }
    }

    assert!(Arc::new(0).sloppy());
}

#[test]
fn generated_parameters_hide_none_of_the_users_names() {
    struct ThisHandle(u8);

    #[category(ThisHandle, scoped)]
    trait Crowded<'view, 'lent, ThisFlavor> {
        #[property(lazy)]
        fn text(&self) -> &str {
            self.0.to_string()
        }
    }

    let host = ThisHandle(1);
    assert_eq!(Crowded::<()>::text(&LocalScope::new().of(&host)), "1");
}
