//! Caches a name-to-position map on Arrow's `Schema`, whose own lookup is a linear search.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use arrow_schema::{DataType, Field, Schema};
use assoc_core::category;

static BUILDS: AtomicUsize = AtomicUsize::new(0);

struct Positions(HashMap<String, usize>);

impl Drop for Positions {
    fn drop(&mut self) {
        println!("index released");
    }
}

#[category(Schema)]
trait SchemaExt {
    #[property(lazy)]
    fn positions(&self) -> &Positions {
        BUILDS.fetch_add(1, Ordering::Relaxed);
        Positions(self.fields().iter().enumerate().map(|(at, field)| (field.name().clone(), at)).collect())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.positions().0.get(name).copied()
    }
}

fn main() {
    let fields: Vec<Field> = (0..1000).map(|n| Field::new(format!("c{n}"), DataType::Int64, false)).collect();
    let schema = Arc::new(Schema::new(fields));

    let readers = ["c0", "c500", "c999", "other"].map(|name| {
        let schema = Arc::clone(&schema);
        thread::spawn(move || format!("{name}: {:?}", schema.position(name)))
    });
    for reader in readers {
        println!("{}", reader.join().unwrap());
    }
    println!("index built {} time(s)", BUILDS.load(Ordering::Relaxed));

    println!("schema dropped");
    // Its index goes within a second, or as here when the program exits.
    drop(schema);
}
