//! `#[category(host = ..)]`, in whose bodies `self` is that type.

#![deny(warnings)]

use std::rc::Rc;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use assoc_core::{LocalObject, Object, category};

#[test]
fn a_body_can_clone_and_format_its_host() {
    #[category(host = Arc<str>)]
    trait Family {
        #[property(weak, did_set = Self::moved)]
        fn parent(&self) -> Option<Arc<str>>;
        #[property]
        fn greeting(&self) -> String {
            format!("I am {self}")
        }

        fn moved(&self, _: Option<Arc<str>>) {
            self.set_greeting(format!("{self} has moved"));
        }
        fn adopt(&self, child: &Arc<str>) {
            child.set_parent(Some(self.clone()));
        }
    }

    let (hen, chick): (Arc<str>, Arc<str>) = ("hen".into(), "chick".into());
    let erased: &dyn Family = &hen;
    erased.adopt(&chick);
    assert!(Arc::ptr_eq(&chick.parent().unwrap(), &hen));
    assert_eq!([hen.greeting(), chick.greeting()], ["I am hen", "chick has moved"]);
}

#[test]
fn the_host_may_be_another_crates_alias() {
    #[category(host = SchemaRef)]
    trait Widths {
        #[property(lazy)]
        fn width(&self) -> usize {
            SchemaRef::clone(self).fields().len()
        }
    }

    fn spare(schema: &impl Widths) -> usize {
        schema.width() + schema.metadata().len()
    }

    assert_eq!(spare(&Arc::new(Schema::new(vec![Field::new("id", DataType::Int8, false)]))), 1);
}

#[test]
fn an_alias_may_borrow_and_its_category_may_be_generic() {
    type Text<'a> = Rc<&'a str>;

    #[category(host = Text<'_>, nonatomic)]
    trait Parsed<T: std::str::FromStr + Clone> {
        #[property(lazy)]
        fn parsed(&self) -> Option<T> {
            Rc::clone(self).parse().ok()
        }
    }

    let text = String::from("7");
    assert_eq!(Rc::new(text.as_str()).parsed(), Some(7_u8));
}

#[test]
fn every_kind_of_host_can_be_named() {
    type List<T> = Rc<Vec<T>>;

    #[category(host = List<T>)]
    trait Listed<T> {
        #[property(nonatomic, weak)]
        fn next(&self) -> Option<List<T>>;

        fn close(&self) {
            self.set_next(Some(Rc::clone(self)));
        }
    }

    #[category(host = Object<&str>)]
    trait Owned {
        #[property(lazy)]
        fn size(&self) -> usize {
            self.len()
        }
    }

    #[category(host = LocalObject<u8>, nonatomic)]
    trait Confined {
        #[property(retain)]
        fn shared(&self) -> Rc<u8> {
            Rc::new(**self)
        }
    }

    #[category(host = Arc<dyn Fn() -> u8>)]
    trait Called {
        #[property(lazy)]
        fn result(&self) -> u8 {
            self()
        }
    }

    let list = Rc::new(vec![1]);
    list.close();
    assert!(Rc::ptr_eq(&list.next().unwrap(), &list));
    let function: Arc<dyn Fn() -> u8> = Arc::new(|| 4);
    assert_eq!((Object::new("ab").size(), *LocalObject::new(3).shared(), function.result()), (2, 3, 4));
}

#[test]
fn a_pointer_is_still_a_target_like_any_other() {
    #[category(Arc<u8>)]
    trait Nested {
        #[property(assign)]
        fn hits(&self) -> u8;
    }

    assert_eq!(Object::new(Arc::new(0)).update_hits(|n| n + 1), 1);
}
