//! A 64 KB value fits an ordinary thread's stack through every accessor, even in a debug build.

use assoc_core::{Key, copy_all, policy, remove_all};

use crate::every_host::on_every_host;
use crate::isolate::isolated;

type Page = [u8; 1 << 16];

fn page(byte: u8) -> Page {
    [byte; 1 << 16]
}

/// Runs each step in a frame of its own, so that the test's temporaries do not add up.
macro_rules! steps {
    ($host:ident; $($step:expr => $expected:expr,)*) => {
        isolated(|| with_hosts(|$host, _| {
            $(let step = || $step; assert_eq!(step(), $expected, "{}", stringify!($step));)*
        }))
    };
}

macro_rules! writable {
    ($test:ident: $get:ident $set:ident $replace:ident $update:ident $reset:ident) => {
        #[test]
        fn $test() {
            steps! { host;
                host.$replace(page(2))[0] => 1,
                { host.$reset(); host.$update(|old| page(old[0] + 2))[0] } => 3,
                { host.$reset(); host.$get()[0] } => 1,
                { host.$set(page(4)); host.$get()[0] } => 4,
            }
        }
    };
}

on_every_host! {
    trait Large {
        #[property(assign)]
        fn assigned(&self) -> Page { page(1) }
        #[property]
        fn copied(&self) -> Page { page(1) }
        #[property(did_set = Self::observe)]
        fn observed(&self) -> Page { page(1) }
        #[property(lazy)]
        fn cached(&self) -> Page { page(1) }
        #[property(lazy)]
        fn lent(&self) -> &Page { page(1) }
        #[property(try_lazy)]
        fn tried(&self) -> Result<Page, ()> { Ok(page(1)) }
        #[property(try_lazy)]
        fn tried_lent(&self) -> Result<&Page, ()> { Ok(page(1)) }

        fn observe(&self, old: Page) {
            assert_ne!(old[0], 0);
        }
    }

    static COPIED: Key<Page, policy::Copy, Flavor> = Key::new();
    static CACHED: Key<Page, policy::Cached, Flavor> = Key::new();
    static LENT: Key<Page, policy::Lazy, Flavor> = Key::new();

    writable!(assign: assigned set_assigned replace_assigned update_assigned reset_assigned);
    writable!(copy: copied set_copied replace_copied update_copied reset_copied);
    writable!(did_set: observed set_observed replace_observed update_observed reset_observed);

    #[test]
    fn in_place() {
        steps! { host;
            host.modify_observed(|page| page[0]) => 1,
            host.inspect_copied(|page| page[0]) => 1,
            { host.reset_copied(); host.modify_copied(|page| page[0]) } => 1,
            { copy_all(host, host); remove_all(host); host.inspect_cached(|page| page[0]) } => 1,
        }
    }

    #[test]
    fn lazy() {
        steps! { host;
            host.cached()[0] => 1,
            host.lent()[0] => 1,
            host.tried().unwrap()[0] => 1,
            host.tried_lent().unwrap()[0] => 1,
            host.peek_cached().unwrap()[0] => 1,
            host.peek_lent().unwrap()[0] => 1,
        }
    }

    #[test]
    fn key() {
        steps! { host;
            { COPIED.set(host, Some(page(1))); COPIED.get(host).unwrap()[0] } => 1,
            COPIED.replace(host, Some(page(2))).unwrap()[0] => 1,
            COPIED.update(host, |page| page).unwrap()[0] => 2,
            COPIED.inspect(host, |page| page.unwrap()[0]) => 2,
            COPIED.modify(host, |page| page.as_ref().unwrap()[0]) => 2,
            CACHED.get_or_init(host, || page(3))[0] => 3,
            LENT.get_or_init(host, || page(4))[0] => 4,
        }
    }
}
