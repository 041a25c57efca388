//! What compiles as a plain trait compiles as a category, and means the same.

#![deny(warnings)]

use std::panic::Location;
use std::sync::Arc;

use assoc_core::{LocalScope, category};

#[test]
fn a_method_may_name_a_type_of_its_own_bound() {
    #[category([u8])]
    trait Converted {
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

    #[expect(deprecated)]
    let sum = Arc::new(0).old() + strict::Aged::older(&Arc::new(0));
    assert_eq!(sum, 0);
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
