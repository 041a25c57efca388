use assoc_core::category;

struct Duck(u8);

#[category(host = Duck)]
trait Counted {
    #[property(assign)]
    fn count(&self) -> u32;
}

struct Egg<'a>(&'a Duck);

#[category(host = Egg<'_>)]
trait Tagged<T: Copy + Send> {
    #[property(assign)]
    fn tag(&self) -> Option<T>;
}

fn main() {}
