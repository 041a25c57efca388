//! The functions on all of a host's properties.

use std::rc::Rc;
use std::sync::Arc;

use assoc_core::{Key, category, collect, copy_all, describe, make_mut, policy, remove_all, stats};

use crate::isolate::isolated;
use crate::tracked::{Census, Tracked};

#[category(String)]
trait Page {
    #[property(assign)]
    fn hits(&self) -> u32;
    #[property]
    fn note(&self) -> Option<Tracked>;
    #[property(lazy)]
    fn shout(&self) -> &str {
        self.to_uppercase()
    }
    #[property(lazy)]
    fn width(&self) -> usize {
        self.len()
    }
}

static FLAG: Key<bool> = Key::named("FLAG");

fn fill(host: &impl Page, census: &Census) {
    host.set_hits(1);
    host.set_note(Some(census.value(1)));
    FLAG.set(host, Some(true));
    assert_eq!((host.shout(), host.width()), ("A", 1));
}

fn names(properties: &[&str]) -> Vec<String> {
    let full = |name: &&str| {
        if *name == "FLAG" { name.to_string() } else { format!("{}::Page::{name}", module_path!()) }
    };
    properties.iter().map(full).collect()
}

#[test]
fn remove_all_spares_only_lent_values() {
    let (census, host) = (Census::default(), Arc::new("a".to_owned()));
    fill(&host, &census);
    assert_eq!(describe(&host), names(&["FLAG", "hits", "note", "shout", "width"]));
    remove_all(&host);
    assert_eq!((describe(&host), census.alive()), (names(&["shout"]), 0));
}

#[test]
fn copy_all_copies_what_is_set_and_not_lazy() {
    let (census, from, to) = (Census::default(), Rc::new("a".to_owned()), Rc::new("bb".to_owned()));
    fill(&from, &census);
    from.reset_hits();
    to.set_hits(9);
    to.set_note(Some(census.value(2)));
    copy_all(&from, &to);
    copy_all(&to, &to);
    assert_eq!((to.hits(), to.note().unwrap().id, FLAG.get(&to)), (9, 1, Some(true)));
    assert_eq!((to.shout(), to.width(), census.alive()), ("BB", 2, 2));
}

#[test]
fn make_mut_carries_properties_over_whether_or_not_the_host_is_shared() {
    let (census, mut host) = (Census::default(), Arc::new("a".to_owned()));
    let untouched = Arc::as_ptr(&host);
    assert_eq!(std::ptr::from_mut(make_mut(&mut host)).cast_const(), untouched);

    fill(&host, &census);
    make_mut(&mut host).push('b');
    assert_eq!((host.hits(), host.shout(), host.width()), (1, "AB", 2));

    let old = host.clone();
    make_mut(&mut host).push('c');
    host.set_hits(2);
    assert_eq!((old.hits(), old.shout(), host.hits(), host.shout()), (1, "AB", 2, "ABC"));
    drop(old);
    collect();
    assert_eq!(census.alive(), 1);

    let mut local = Rc::new("a".to_owned());
    local.set_hits(3);
    make_mut(&mut local).clear();
    assert_eq!((local.hits(), local.len()), (3, 0));
}

#[test]
fn the_pin_makes_std_start_a_new_identity() {
    let mut host = Arc::new("a".to_owned());
    host.set_hits(1);
    assert!(Arc::get_mut(&mut host).is_none());
    Arc::make_mut(&mut host);
    assert_eq!(host.hits(), 0);
}

#[test]
fn an_unnamed_key_is_called_by_its_place() {
    static UNNAMED: Key<u8> = Key::new();
    assert_eq!(format!("{UNNAMED:?}"), format!("Key at {}:{}:31", file!(), line!() - 1));
}

#[test]
fn a_value_that_owns_its_host_shows_in_stats_until_it_is_reset() {
    static OWNER: Key<Arc<String>, policy::Retain> = Key::named("OWNER");

    isolated(|| {
        let cycles = [(); 2].map(|()| {
            let host = Arc::new(String::new());
            host.set_hits(1);
            OWNER.set(&host, Some(host.clone()));
            Arc::downgrade(&host)
        });
        assert_eq!(collect(), 0);
        assert_eq!(stats().to_string(), format!("hosts: 2\n  OWNER: 2\n  {}::Page: 2", module_path!()));
        OWNER.reset(&cycles[0].upgrade().unwrap());
        remove_all(&cycles[1].upgrade().unwrap());
        collect();
        assert_eq!(stats().hosts, 0);
    });
}
