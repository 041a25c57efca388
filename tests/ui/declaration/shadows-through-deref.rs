use assoc_core::category;

struct Name(String);

impl std::ops::Deref for Name {
    type Target = String;

    fn deref(&self) -> &String {
        &self.0
    }
}

#[category(Name)]
trait Measured {
    #[property(assign)]
    fn chars(&self) -> usize;
}

#[category(Vec<T>)]
trait Ends<T: Clone> {
    #[property(assign)]
    fn first(&self) -> usize;
}

fn main() {}
