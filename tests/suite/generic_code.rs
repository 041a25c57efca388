//! Functions that are generic over a scope's flavour or a key's policy.

use std::sync::Arc;

use assoc_core::policy::{self, Storable, Threading, Writable};
use assoc_core::{AnyHost, BasicScope, Key, LocalScope, Object, Scope, category};

#[test]
fn one_function_serves_both_kinds_of_scope() {
    #[category(str, scoped)]
    trait Counted {
        #[property(assign)]
        fn uses(&self) -> u32;
    }

    fn count<'a, F: Threading>(scope: &BasicScope<'a, F>, word: &'a str) -> (u32, usize) {
        scope.of(word).set_uses(1);
        (scope.of(word).update_uses(|n| n + 1), scope.len())
    }

    assert_eq!([count(&Scope::new(), "a"), count(&LocalScope::new(), "a")], [(2, 1); 2]);
}

#[test]
fn one_function_serves_every_writable_policy() {
    fn round_trip<V: Storable<P> + Send, P: Writable>(
        key: &'static Key<V, P>,
        host: &impl AnyHost,
        value: V,
    ) -> V {
        key.set(host, Some(value));
        let value = key.replace(host, None);
        assert!(key.get(host).is_none());
        value.unwrap()
    }

    static ASSIGN: Key<u8, policy::Assign> = Key::new();
    static COPY: Key<String> = Key::new();
    static RETAIN: Key<Arc<u8>, policy::Retain> = Key::new();
    static WEAK: Key<Arc<u8>, policy::Weak> = Key::new();

    let (scope, target) = (Scope::new(), Arc::new(3));
    assert_eq!(round_trip(&ASSIGN, &Object::new(0), 1), 1);
    assert_eq!(round_trip(&COPY, &scope.of_handle(0), "two".into()), "two");
    assert_eq!(round_trip(&RETAIN, &scope.of(&0), target.clone()), target);
    assert_eq!(round_trip(&WEAK, &Arc::new(0), target.clone()), target);
}
