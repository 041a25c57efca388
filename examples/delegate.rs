//! Attaches an observer to a type that knows nothing of observers, without making a cycle.

use std::sync::{Arc, Mutex};

use arrow_schema::{DataType, Field};
use assoc_core::category;

trait Delegate: Send + Sync {
    fn width_changed(&self, column: &Field, old: u16, new: u16);
}

#[category(Field)]
trait Column {
    /// Weak, because a delegate usually owns the things that it watches.
    #[property(weak)]
    fn delegate(&self) -> Option<Arc<dyn Delegate>>;

    #[property(assign, did_set = Self::tell_delegate)]
    fn width(&self) -> u16 {
        10
    }

    fn tell_delegate(&self, old: u16) {
        if let Some(delegate) = self.delegate() {
            delegate.width_changed(self, old, self.width());
        }
    }
}

#[derive(Default)]
struct TableView {
    columns: Mutex<Vec<Arc<Field>>>,
}

impl Delegate for TableView {
    fn width_changed(&self, column: &Field, old: u16, new: u16) {
        println!("{}: {old} -> {new}", column.name());
    }
}

impl Drop for TableView {
    fn drop(&mut self) {
        println!("view closed");
    }
}

fn main() {
    let price = Arc::new(Field::new("price", DataType::Float64, false));
    let view = Arc::new(TableView::default());
    view.columns.lock().unwrap().push(price.clone());
    price.set_delegate(Some(view.clone()));

    price.set_width(12);
    price.update_width(|width| width * 2);
    drop(view);

    price.set_width(8);
    println!("width {}, has a delegate: {}", price.width(), price.delegate().is_some());
}
