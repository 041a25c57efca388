//! Gives a color to a duck whose definition has no room for one.

use std::rc::Rc;

use assoc_core::category;

/// Stands for another crate: the fields are private, and nothing here knows about colors.
mod zoo {
    pub struct Duck {
        name: String,
    }

    impl Duck {
        pub fn new(name: &str) -> Self {
            Self { name: name.to_owned() }
        }

        pub fn name(&self) -> &str {
            &self.name
        }
    }
}

#[category(zoo::Duck)]
trait DuckExt {
    #[property(nonatomic, retain)]
    fn color(&self) -> Option<Rc<str>>;

    fn describe(&self) -> String {
        format!("{} color:{}", self.name(), self.color().as_deref().unwrap_or("none"))
    }
}

/// Paints a duck, and asks it how it looks.
pub fn painted_duck() -> String {
    let duck = Rc::new(zoo::Duck::new("duck"));
    duck.set_color(Some("red color".into()));
    duck.describe()
}

fn main() {
    println!("{}", painted_duck());
}
