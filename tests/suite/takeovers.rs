//! The check against taking over a target's methods accepts every name that is free or listed.

#![deny(warnings)]

use std::borrow::Cow;
use std::ops::Deref;
use std::pin::Pin;
use std::sync::Arc;

use assoc_core::{Object, category};

struct Wrapper<T>(T);

impl<T> Deref for Wrapper<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[test]
fn a_free_name_passes_whatever_the_target_dereferences_to() {
    macro_rules! targets {
        ($($target:ty = $value:expr;)*) => {$({
            #[category($target)]
            trait Marked {
                #[property(assign)]
                fn mark(&self) -> u8;
            }
            assert_eq!(Object::<$target>::new($value).update_mark(|n| n + 1), 1);
        })*};
    }

    targets! {
        Wrapper<String> = Wrapper(String::new());
        Wrapper<&str> = Wrapper("");
        Wrapper<Box<&u8>> = Wrapper(Box::new(&0));
        Wrapper<Wrapper<Arc<Wrapper<String>>>> = Wrapper(Wrapper(Arc::new(Wrapper(String::new()))));
        Cow<'_, str> = "".into();
        Pin<&u8> = Pin::new(&0);
        &'static &'static u8 = &&0;
        [u8; 1] = [0];
    }
}

#[test]
fn a_listed_name_may_hide_a_method_behind_deref() {
    #[category(String, shadows(lines))]
    trait Counted {
        #[property(lazy)]
        fn lines(&self) -> usize {
            self.as_str().lines().count()
        }
    }

    assert_eq!(Arc::new("a\nb".to_owned()).lines(), 2);
}

#[test]
fn listed_names_may_shadow_the_targets_own() {
    mod zoo {
        pub struct Duck;

        impl Duck {
            pub fn name(&self) -> &'static str {
                self.secret()
            }

            fn secret(&self) -> &'static str {
                "own"
            }
        }
    }

    #[category(zoo::Duck, shadows(name))]
    trait Renamed {
        #[property]
        fn name(&self) -> String {
            (**self).name().to_uppercase()
        }
        #[property(assign)]
        fn secret(&self) -> u8;
    }

    assert_eq!((Arc::new(zoo::Duck).name().as_str(), Arc::new(zoo::Duck).secret()), ("OWN", 0));
}
