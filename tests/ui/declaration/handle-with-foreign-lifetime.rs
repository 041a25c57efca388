use assoc_core::category;

#[category((&'a str, &'b str), handle)]
trait Visited<'a, 'b> {
    #[property(assign)]
    fn visits(&self) -> u32;
}

fn main() {}
