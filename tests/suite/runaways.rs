//! Bodies and closures that use their own property end, with the right value or with its name.

use assoc_core::{Key, policy, remove_all};

use crate::every_host::on_every_host;
use crate::isolate::isolated;
use crate::tracked::panic_of;

on_every_host! {
    trait Runaway {
        #[property(assign)]
        fn count(&self) -> u32;
        #[property]
        fn name(&self) -> String;
        #[property(lazy)]
        fn endless(&self) -> u32 { self.endless() + 1 }
        #[property(lazy)]
        fn ping(&self) -> String { self.pong().unwrap() }
        #[property(try_lazy)]
        fn pong(&self) -> Result<String, ()> { Ok(self.ping()) }
        #[property(lazy)]
        fn reentered(&self) -> u32 { if self.update_count(|n| n + 1) < 5 { self.reentered() } else { 5 } }
        #[property(lazy)]
        fn disturbed(&self) -> u32 {
            let seen = self.replace_count(1);
            if seen == 0 {
                self.reset_disturbed();
            }
            seen
        }
    }

    static CACHED: Key<u32, policy::Cached, Flavor> = Key::named("CACHED");
    static COUNT: Key<u32, policy::Assign, Flavor> = Key::named("COUNT");

    #[test]
    fn a_reset_during_a_body_is_kept() {
        with_hosts(|host, other| {
            assert_eq!([host.disturbed(), host.disturbed()], [0, 1]);
            assert_eq!(CACHED.get_or_init(host, || { CACHED.reset(host); 1 }), 1);
            assert_eq!(CACHED.get_or_init(other, || { remove_all(other); 1 }), 1);
            assert_eq!([CACHED.get(host), CACHED.get(other)], [None; 2]);
        });
    }

    #[test]
    fn a_cycle_of_cached_values_panics_with_a_name() {
        fn endless(host: &Host<'_>) -> u32 {
            CACHED.get_or_init(host, || endless(host))
        }

        isolated(|| with_hosts(|host, _| {
            assert!(panic_of(|| host.endless()).contains("Runaway::endless` needs its own value"));
            assert!(panic_of(|| host.ping()).contains("Runaway::p"));
            assert!(panic_of(|| endless(host)).contains("`CACHED` needs its own value"));
            assert_eq!((host.reentered(), CACHED.get_or_init(host, || 1)), (5, 1));
        }));
    }

    #[test]
    fn an_update_that_always_writes_panics_with_the_name() {
        isolated(|| with_hosts(|host, _| {
            for (message, name) in [
                (panic_of(|| host.update_count(|n| { host.set_count(n + 1); n })), "Runaway::count`"),
                (panic_of(|| host.update_count(|_| host.update_count(|n| n + 1))), "Runaway::count`"),
                (panic_of(|| host.update_name(|name| { host.modify_name(String::clear); name })), "Runaway::name`"),
                (panic_of(|| host.update_name(|_| host.replace_name("x".into()))), "Runaway::name`"),
                (panic_of(|| COUNT.update(host, |n| COUNT.replace(host, Some(n.unwrap_or(0) + 1)))), "`COUNT`"),
            ] {
                assert!(message.contains(name), "{message}");
            }
            let mut once = Some(100_000);
            let count = host.update_count(|n| { once.take().into_iter().for_each(|n| host.set_count(n)); n + 1 });
            assert_eq!(count, 100_001);
        }));
    }
}
