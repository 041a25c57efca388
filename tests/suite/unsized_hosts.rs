//! Borrowed hosts that overlap, or have no fixed size.

use std::fmt::Debug;

use assoc_core::{Key, LocalScope, Scope, category, describe, remove_all};

use crate::tracked::panic_of;

static NOTE: Key<usize> = Key::new();

#[category(str, scoped)]
trait Word {
    #[property(assign)]
    fn uses(&self) -> u32;
    #[property(lazy)]
    fn width(&self) -> usize {
        self.len()
    }
    #[property(lazy)]
    fn quoted(&self) -> &str {
        format!("<{}>", self.get())
    }
}

#[category(dyn Debug + Send + Sync, scoped)]
trait Shown {
    #[property(lazy)]
    fn shown(&self) -> &str {
        format!("{:?}", self.get())
    }
}

macro_rules! tests {
    ($($module:ident: $scope:ident),*) => {$(
        mod $module {
            use super::*;

            /// Gives each host its position, and checks that none shares it.
            fn assert_distinct<T: ?Sized + 'static>(hosts: Vec<&T>) {
                let scope = $scope::new();
                assert!(hosts.iter().enumerate().all(|(at, &host)| NOTE.replace(&scope.of(host), Some(at)).is_none()));
                assert!(hosts.iter().enumerate().all(|(at, &host)| NOTE.get(&scope.of(host)) == Some(at)));
                assert_eq!(scope.len(), hosts.len());
            }

            #[test]
            fn overlapping_hosts_are_distinct() {
                let bytes = [0_u8; 300];
                assert_distinct::<[u8; 4]>(bytes.windows(4).map(|window| window.try_into().unwrap()).collect());
                assert_distinct::<[u8; 100]>(bytes.windows(100).map(|window| window.try_into().unwrap()).collect());
                assert_distinct(bytes.windows(4).collect());
                assert_distinct((1..=300).map(|len| &bytes[..len]).collect());
            }

            #[test]
            fn a_str_differs_from_its_bytes_and_is_listed() {
                let (text, scope) = ("one one".to_owned(), $scope::new());
                let (first, second) = (&text[..3], &text[4..]);
                NOTE.set(&scope.of(first.as_bytes()), Some(1));
                scope.of(second).set_uses(2);
                assert_eq!(scope.of(text.as_str()).quoted(), "<one one>");
                assert_eq!((NOTE.get(&scope.of(first)), scope.of(first).uses(), scope.of(&text[4..]).uses()), (None, 0, 2));
                assert_eq!(scope.hosts::<str>().collect::<Vec<_>>(), ["one", "one one"]);
                assert_eq!(scope.hosts::<[u8]>().collect::<Vec<_>>(), [b"one"]);
                remove_all(&scope.of(second));
                assert_eq!(scope.of(second).uses(), 0);
            }

            #[test]
            fn a_trait_object_is_its_address_and_size_whatever_its_vtable() {
                #[derive(Debug)]
                #[repr(transparent)]
                struct Wrapper([u8; 2]);

                let (wrapper, scope) = (Wrapper([1, 2]), $scope::new());
                let hosts: [&(dyn Debug + Send + Sync); 3] = [&wrapper.0, &wrapper, &wrapper.0[0]];
                assert_eq!(hosts.map(|host| scope.of(host).shown()), ["[1, 2]", "[1, 2]", "1"]);
                assert_eq!(format!("{:?}", scope.hosts::<dyn Debug + Send + Sync>().collect::<Vec<_>>()), "[[1, 2], 1]");
            }

            #[test]
            fn an_empty_host_reads_as_unset_and_refuses_writes() {
                let (text, scope) = ("text", $scope::new());
                scope.of(text).set_uses(1);
                let empty = scope.of(&text[..0]);
                for _ in 0..2 {
                    assert!(panic_of(|| empty.set_uses(2)).contains("no address of its own"));
                    assert!(panic_of(|| NOTE.modify(&empty, |note| *note = Some(2))).contains("no address of its own"));
                    assert_eq!((empty.uses(), empty.width(), describe(&scope.of(text)).len()), (0, 0, 1));
                    assert_eq!(empty.quoted(), "<>");
                }
                assert_eq!((scope.len(), scope.hosts::<str>().collect::<Vec<_>>()), (1, vec![text]));
                assert!(panic_of(|| NOTE.set(&scope.of(&[(); 3][..]), Some(1))).contains("no address of its own"));
            }

            #[test]
            fn empty_hosts_at_one_address_never_share_a_lent_value() {
                #[derive(Debug)]
                struct Plus;
                #[derive(Debug)]
                struct Minus;

                let (plus, minus) = (Box::new(Plus), Box::new(Minus));
                let (hosts, scope): ([&(dyn Debug + Send + Sync); 2], _) = ([&*plus, &*minus], $scope::new());
                assert_eq!(hosts.map(|host| scope.of(host).shown()), ["Plus", "Minus"]);
            }
        }
    )*};
}

tests!(scope: Scope, local_scope: LocalScope);
