struct Node(Vec<Node>);

#[assoc_core::category(Node, scoped)]
trait Measured {
    #[property(lazy)]
    fn size(&self) -> usize {
        1 + self.get().0.iter().map(|child| self.scope().of(child).size()).sum::<usize>()
    }
}

fn main() {}
