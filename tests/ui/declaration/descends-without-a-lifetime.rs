struct Node(Vec<Node>, std::sync::Arc<Node>);

#[assoc_core::category(Node, scoped)]
trait Measured {
    #[property(lazy)]
    fn size(&self) -> usize {
        1 + self.get().0.iter().map(|child| self.scope().of(child).size()).sum::<usize>()
    }

    fn size_of_twin(&self) -> usize {
        self.scope().of_shared(&self.1).size()
    }
}

fn main() {}
