//! `readonly`, whose writers are in `<Category>Mut`.

#![deny(warnings)]

use std::sync::Arc;

use assoc_core::{Scope, category, copy_all, remove_all};

mod library {
    #[assoc_core::category(str)]
    pub trait Metered {
        #[property(assign, readonly, did_set = Self::note)]
        fn reads(&self) -> u8;
        #[property(assign, readonly, setter = record)]
        fn previous(&self) -> u8;
        #[property(lazy, readonly)]
        fn doubled(&self) -> u8 {
            self.reads() * 2
        }
        #[property(assign)]
        fn limit(&self) -> u8;

        fn note(&self, old: u8) {
            self.record(old);
            self.reset_doubled();
        }
        fn read(&self) {
            self.update_reads(|n| n + 1);
        }
    }
}

#[test]
fn bodies_and_observers_write_for_callers_who_cannot() {
    use library::Metered;

    let (host, other): (Arc<str>, Arc<str>) = ("a".into(), "b".into());
    let erased: &dyn Metered = &host;
    erased.read();
    assert_eq!(erased.doubled(), 2);
    erased.read();
    erased.set_limit(9);
    assert_eq!((erased.reads(), erased.previous(), erased.doubled()), (2, 1, 4));

    copy_all(&host, &other);
    remove_all(&host);
    assert_eq!((host.reads(), other.reads()), (0, 2));
}

#[test]
fn the_second_trait_is_a_bound_and_a_dyn_with_the_getters_too() {
    use library::{Metered, MeteredMut};

    fn forge(host: &impl Metered) {
        host.set_reads(5);
    }

    let host: Arc<str> = "a".into();
    forge(&host);
    let erased: &dyn MeteredMut = &host;
    assert_eq!((erased.replace_reads(6), erased.reads(), erased.previous()), (5, 6, 5));
}

#[test]
fn a_generic_body_writes_its_own_instantiation() {
    #[category(u8)]
    trait Tallied<T: Send = char>: Clone {
        #[property(assign, readonly, did_set = Self::count)]
        fn tally(&self) -> usize;
        #[property(assign, readonly)]
        fn writes(&self) -> u8;

        fn count(&self, _: usize) {
            self.update_writes(|n| n + 1);
        }
        fn add(&self) {
            self.update_tally(|n| n + size_of::<T>());
        }
    }

    let host = Arc::new(0);
    Tallied::<u16>::add(&host);
    assert_eq!(
        (Tallied::<u16>::tally(&host), Tallied::<u16>::writes(&host), Tallied::<u8>::tally(&host)),
        (2, 1, 0)
    );
}

#[test]
fn a_scoped_category_has_writers_too() {
    #[category(u8, scoped)]
    trait Linked<'a> {
        #[property(assign, readonly)]
        fn next(&self) -> Option<&'a u8>;

        fn follow(&self, before: &'a u8) {
            self.scope().of(before).set_next(Some(self.get()));
        }
    }

    let (first, second) = (1, 2);
    let pass = Scope::new();
    pass.of(&second).follow(&first);
    assert_eq!(pass.of(&first).next(), Some(&2));
}
