//! Objective-C's three runtime calls and five association policies, without the macro.

use std::rc::Rc;
use std::sync::Arc;

use arrow_schema::{DataType, Field};
use assoc_core::policy::{self, Nonatomic};
use assoc_core::{Key, describe, remove_all};

// OBJC_ASSOCIATION_ASSIGN, on a scalar and on an object
static WIDTH: Key<u32, policy::Assign> = Key::named("WIDTH");
static TABLE: Key<Arc<str>, policy::Weak> = Key::named("TABLE");
// OBJC_ASSOCIATION_RETAIN and OBJC_ASSOCIATION_RETAIN_NONATOMIC
static UNIT: Key<Arc<str>, policy::Retain> = Key::named("UNIT");
static FONT: Key<Rc<str>, policy::Retain, Nonatomic> = Key::named("FONT");
// OBJC_ASSOCIATION_COPY and OBJC_ASSOCIATION_COPY_NONATOMIC
static TITLE: Key<String, policy::Copy> = Key::named("TITLE");
static NOTES: Key<Vec<Rc<str>>, policy::Copy, Nonatomic> = Key::named("NOTES");

fn main() {
    let field = Rc::new(Field::new("price", DataType::Float64, false));
    let table = Arc::<str>::from("orders");

    // objc_setAssociatedObject
    WIDTH.set(&field, Some(12));
    TABLE.set(&field, Some(table.clone()));
    UNIT.set(&field, Some("EUR".into()));
    FONT.set(&field, Some("mono".into()));
    TITLE.set(&field, Some("Price".into()));
    NOTES.set(&field, Some(vec!["net".into()]));

    // objc_getAssociatedObject
    println!("assign: {:?}", WIDTH.get(&field));
    println!("retain: {:?} {:?}", UNIT.get(&field), FONT.get(&field));
    println!("copy: {:?} {:?}", TITLE.get(&field), NOTES.get(&field));
    println!("weak: {:?}", TABLE.get(&field));
    drop(table);
    println!("weak, once its target is gone: {:?}", TABLE.get(&field));

    // Setting nil removes one; objc_removeAssociatedObjects removes all.
    TABLE.set(&field, None);
    println!("attached: {:?}", describe(&field));
    remove_all(&field);
    println!("attached: {:?}", describe(&field));
}
