//! `nonatomic` on a whole category.

#![deny(warnings)]

use std::rc::Rc;

use assoc_core::{LocalScope, category};

#[test]
fn a_scoped_body_can_view_an_rc() {
    struct Node(Vec<Rc<Node>>);

    #[category(Node, scoped, nonatomic)]
    trait Counted {
        #[property(lazy)]
        fn size(&self) -> usize {
            let pass: &LocalScope = self.scope();
            1 + self.0.iter().map(|child| pass.of_shared(child).size()).sum::<usize>()
        }
    }

    let leaf = Rc::new(Node(vec![]));
    let root = Node(vec![leaf.clone(), leaf]);
    let pass = LocalScope::new();
    assert_eq!((pass.of(&root).size(), pass.len()), (3, 2));
}

#[test]
fn every_property_may_hold_a_value_that_is_not_send() {
    #[category(nonatomic)]
    trait Labelled {
        #[property(retain)]
        fn label(&self) -> Option<Rc<str>>;
        #[property(atomic, assign)]
        fn reads(&self) -> u8;
    }

    let host = Rc::new(());
    host.set_label(Some("a".into()));
    assert_eq!((host.label().as_deref(), host.update_reads(|n| n + 1)), (Some("a"), 1));
}
