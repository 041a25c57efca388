//! Every policy and accessor, on every kind of host, through the macro and through `Key`.

use std::rc::Rc;
use std::sync::Arc;

use assoc_core::policy::{self, Atomic, Nonatomic};
use assoc_core::{Key, LocalScope, Object, category, collect};

use crate::tracked::{Census, Tracked};

fn id(value: Option<impl std::borrow::Borrow<Tracked>>) -> Option<u64> {
    value.map(|value| value.borrow().id)
}

/// Declares a category and keys, and tests them on each of these hosts.
macro_rules! on_hosts {
    ($name:ident: [$($args:tt)*], $option:ident, $threading:ty, $pointer:ident; $($(#[$attr:meta])* $host:ident: |$census:ident, $check:ident| $with_host:expr;)*) => {
        mod $name {
            use super::*;

            #[category($($args)*)]
            trait Every {
                #[property($option, assign)]
                fn small(&self) -> u32;
                #[property($option, assign)]
                fn large(&self) -> [u64; 5] { [9; 5] }
                #[property($option, weak)]
                fn watched(&self) -> Option<$pointer<Tracked>>;
                #[property($option, retain)]
                fn shared(&self) -> Option<$pointer<Tracked>>;
                #[property($option, copy)]
                fn owned(&self) -> Tracked { self.value(100) }
                #[property($option, lazy)]
                fn lent(&self) -> &Tracked { self.value(self.small().into()) }
                #[property($option, lazy)]
                fn cached(&self) -> Tracked { self.value(self.small().into()) }
                #[property($option, try_lazy)]
                fn try_lent(&self) -> Result<&Tracked, u32> { self.odd() }
                #[property($option, try_lazy)]
                fn try_cached(&self) -> Result<Tracked, u32> { self.odd() }

                fn odd(&self) -> Result<Tracked, u32> {
                    if self.small() % 2 == 1 { Ok(self.value(self.small().into())) } else { Err(self.small()) }
                }
            }

            static ASSIGN: Key<u64, policy::Assign, $threading> = Key::new();
            static WEAK: Key<$pointer<Tracked>, policy::Weak, $threading> = Key::new();
            static RETAIN: Key<$pointer<Tracked>, policy::Retain, $threading> = Key::new();
            static COPY: Key<Tracked, policy::Copy, $threading> = Key::new();
            static LAZY: Key<Tracked, policy::Lazy, $threading> = Key::new();
            static CACHED: Key<Tracked, policy::Cached, $threading> = Key::new();

            $($(#[$attr])* on_host!($host, $pointer, |$census, $check| $with_host);)*
        }
    };
}

/// `$with_host` makes a host whose value is a `Census`, passes it to `$check`, and ends its life.
macro_rules! on_host {
    ($name:ident, $pointer:ident, |$census:ident, $check:ident| $with_host:expr) => {
        mod $name {
            use super::*;

            on_host!(@test assign, $census, $check, $with_host, |host| {
                assert_eq!((host.small(), host.large()), (0, [9; 5]));
                host.set_small(1);
                host.set_large([1; 5]);
                assert_eq!((host.replace_small(2), host.replace_large([2; 5])), (1, [1; 5]));
                assert_eq!((host.update_small(|n| n + 1), host.update_large(|a| a.map(|n| n + 1))), (3, [3; 5]));
                assert_eq!((host.small(), host.large()), (3, [3; 5]));
                host.reset_small();
                host.reset_large();
                assert_eq!((host.replace_small(4), host.replace_large([4; 5])), (0, [9; 5]));

                assert_eq!(ASSIGN.replace(host, Some(1)), None);
                assert_eq!(ASSIGN.update(host, |n| n.map(|n| n + 1)), Some(2));
                assert_eq!(ASSIGN.replace(host, Some(3)), Some(2));
                assert_eq!(ASSIGN.update(host, |_| None), None);
                assert_eq!(ASSIGN.get(host), None);
                ASSIGN.set(host, Some(0));
                assert_eq!((ASSIGN.replace(host, None), ASSIGN.get(host)), (Some(0), None));
            });

            on_host!(@test weak, $census, $check, $with_host, |host| {
                let (first, second) = ($pointer::new(host.value(1)), $pointer::new(host.value(2)));
                host.set_watched(Some(first.clone()));
                assert_eq!(id(host.replace_watched(Some(second.clone()))), Some(1));
                assert_eq!(id(host.update_watched(|old| old)), Some(2));
                WEAK.set(host, Some(first.clone()));
                assert_eq!((id(host.watched()), id(WEAK.get(host))), (Some(2), Some(1)));
                drop((first, second));
                assert_eq!((id(host.watched()), id(WEAK.get(host)), host.alive()), (None, None, 0));
            });

            on_host!(@test retain, $census, $check, $with_host, |host| {
                let first = $pointer::new(host.value(1));
                host.set_shared(Some(first.clone()));
                assert!($pointer::ptr_eq(&host.shared().unwrap(), &first));
                drop(first);
                assert_eq!(id(host.replace_shared(Some(host.value(2).into()))), Some(1));
                assert_eq!(id(host.update_shared(|old| Some(host.value(old?.id + 1).into()))), Some(3));
                assert_eq!(host.alive(), 1);
                host.set_shared(None);
                assert_eq!(host.alive(), 0);
                host.set_shared(Some(host.value(4).into()));
                RETAIN.set(host, host.shared());
                host.reset_shared();
                assert_eq!((id(RETAIN.get(host)), id(host.shared()), host.alive()), (Some(4), None, 1));
            });

            on_host!(@test copy, $census, $check, $with_host, |host| {
                assert_eq!(host.owned().id, 100);
                assert_eq!(host.alive(), 1);
                host.set_owned(host.value(1));
                assert_eq!(host.replace_owned(host.value(2)).id, 1);
                assert_eq!(host.update_owned(|old| host.value(old.id + 1)).id, 3);
                assert_eq!(host.alive(), 1);
                host.reset_owned();
                assert_eq!(host.alive(), 0);
                assert_eq!(host.update_owned(|old| old).id, 100);
                COPY.set(host, Some(host.value(5)));
                assert_eq!(id(COPY.update(host, |old| Some(host.value(old?.id + 1)))), Some(6));
                COPY.reset(host);
                assert_eq!((id(COPY.get(host)), host.alive()), (None, 1));
            });

            on_host!(@test lazy, $census, $check, $with_host, |host| {
                let lent = host.lent();
                assert_eq!(host.cached().id, 0);
                host.set_small(1);
                assert!(std::ptr::eq(lent, host.lent()));
                assert_eq!(host.cached().id, 0);
                host.reset_cached();
                assert_eq!((host.cached().id, lent.id), (1, 0));

                assert_eq!((id(LAZY.get(host)), id(CACHED.get(host))), (None, None));
                for id in [7, 8] {
                    assert_eq!(LAZY.get_or_init(host, || host.value(id)).id, 7);
                    assert_eq!(CACHED.get_or_init(host, || host.value(id)).id, 7);
                }
                assert_eq!((id(LAZY.get(host)), id(CACHED.get(host))), (Some(7), Some(7)));
                assert_eq!(host.alive(), 4);
            });

            on_host!(@test try_lazy, $census, $check, $with_host, |host| {
                for (small, expected) in [(0, Err(0)), (2, Err(2)), (3, Ok(3)), (4, Ok(3))] {
                    host.set_small(small);
                    assert_eq!(host.try_lent().map(|value| value.id), expected);
                    assert_eq!(host.try_cached().map(|value| value.id), expected);
                    assert_eq!(LAZY.get_or_try_init(host, || host.odd()).map(|value| value.id), expected);
                    assert_eq!(CACHED.get_or_try_init(host, || host.odd()).map(|value| value.id), expected);
                }
                host.reset_try_cached();
                assert_eq!((host.try_cached().err(), host.alive()), (Some(4), 3));
            });
        }
    };
    (@test $name:ident, $census:ident, $check:ident, $with_host:expr, |$host:ident| $body:block) => {
        #[test]
        fn $name() {
            let outer = Census::default();
            let $census = outer.clone();
            macro_rules! $check {
                ($it:expr) => {{
                    let $host = &$it;
                    $body
                }};
            }
            $with_host;
            assert_eq!(outer.alive(), 0);
        }
    };
}

/// Only hosts in the global table wait for a sweep.
macro_rules! swept {
    ($check:expr) => {{
        $check;
        collect();
    }};
}

trait Counter: Send + Sync {
    fn value(&self, id: u64) -> Tracked;
    fn alive(&self) -> usize;
}

impl Counter for Census {
    fn value(&self, id: u64) -> Tracked {
        self.value(id)
    }

    fn alive(&self) -> usize {
        self.alive()
    }
}

on_hosts! { atomic: [Census], atomic, Atomic, Arc;
    arc: |census, check| swept!(check!(Arc::new(census)));
    #[cfg(feature = "exhaustive")]
    rc: |census, check| swept!(check!(Rc::new(census)));
    object: |census, check| check!(Object::new(census));
    #[cfg(feature = "exhaustive")]
    object_in_arc: |census, check| check!(*Arc::new(Object::new(census)));
}
#[cfg(feature = "exhaustive")]
on_hosts! { atomic_dyn: [dyn Counter], atomic, Atomic, Arc;
    arc: |census, check| swept!(check!(Arc::new(census) as Arc<dyn Counter>));
}
on_hosts! { nonatomic: [Census], nonatomic, Nonatomic, Rc;
    rc: |census, check| swept!(check!(Rc::new(census)));
    #[cfg(feature = "exhaustive")]
    local_object: |census, check| check!(assoc_core::LocalObject::new(census));
}
#[cfg(feature = "exhaustive")]
on_hosts! { nonatomic_dyn: [dyn Counter], nonatomic, Nonatomic, Rc;
    rc: |census, check| swept!(check!(Rc::new(census) as Rc<dyn Counter>));
}
#[cfg(feature = "exhaustive")]
on_hosts! { scope: [Census, scoped], atomic, Atomic, Arc;
    borrowed: |census, check| {
        let scope = assoc_core::Scope::new();
        check!(scope.of(&census));
    };
    shared: |census, check| {
        let (scope, host) = (assoc_core::Scope::new(), Arc::new(census));
        check!(scope.of_shared(&host));
    };
}
on_hosts! { local_scope: [Census, scoped], nonatomic, Nonatomic, Rc;
    borrowed: |census, check| {
        let scope = LocalScope::new();
        check!(scope.of(&census));
    };
}
on_hosts! { local_scope_dyn: [dyn Counter, scoped], nonatomic, Nonatomic, Rc;
    shared: |census, check| {
        let (scope, host) = (LocalScope::new(), Rc::new(census) as Rc<dyn Counter>);
        check!(scope.of_shared(&host));
    };
}
