//! Hosts that are identified by `Eq` and `Hash`. The tests of `every_host` and the model cover their accessors.

use std::cell::{Cell, RefCell};
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use assoc_core::{Key, LocalScope, Scope, category, describe, remove_all};
use petgraph::graph::{DiGraph, NodeIndex};
use rowan::{GreenNodeBuilder, SyntaxKind};
use roxmltree::{Document, Node};

use crate::isolate::isolated;
use crate::mortals::VALUE;
use crate::tracked::{Census, panic_of};

static NOTE: Key<u32> = Key::new();

#[test]
fn equal_handles_of_one_type_in_one_scope_are_one_host() {
    let (scope, other) = (Scope::new(), Scope::new());
    let early = scope.of_handle("a".to_owned());
    assert_eq!(NOTE.get(&early), None);
    NOTE.set(&scope.of_handle("a".to_owned()), Some(1));
    NOTE.set(&scope.of_handle(7_u32), Some(2));
    assert_eq!([NOTE.get(&early), NOTE.get(&early.clone())], [Some(1); 2]);
    assert_eq!([NOTE.get(&scope.of_handle("a")), NOTE.get(&scope.of_handle(7_i32))], [None; 2]);
    assert_eq!([NOTE.get(&scope.of(&7_u32)), NOTE.get(&other.of_handle(7_u32))], [None; 2]);
    NOTE.set(&scope.of_handle(()), Some(3));
    assert_eq!(NOTE.get(&scope.of_handle(())), Some(3));
}

#[test]
fn a_scope_counts_lists_and_releases_its_handles() {
    let (census, kept, mut scope) = (Census::default(), Arc::new(0_u8), LocalScope::new());
    for id in [3_u32, 1, 3, 2] {
        VALUE.set(&scope.of_handle(id), Some(census.value(0)));
        NOTE.set(&scope.of_handle(id), Some(id));
    }
    NOTE.set(&scope.of_handle(kept.clone()), Some(0));
    assert_eq!(NOTE.get(&scope.of_handle(9_u32)), None);
    assert_eq!(scope.handles::<u32>().collect::<Vec<_>>(), [3, 1, 2]);
    assert_eq!((scope.len(), scope.handles::<u64>().len(), scope.hosts::<u32>().len()), (4, 0, 0));
    assert_eq!((census.alive(), Arc::strong_count(&kept)), (3, 2));
    remove_all(&scope.of_handle(3_u32));
    assert_eq!((census.alive(), describe(&scope.of_handle(3_u32)).len()), (2, 0));
    scope.clear();
    assert_eq!((scope.len(), census.alive(), Arc::strong_count(&kept)), (0, 0, 1));
}

#[category(Node<'a, 'a>, handle)]
trait Nested<'a> {
    #[property(lazy)]
    fn depth(&self) -> usize {
        self.parent_element().map_or(0, |parent| self.scope().of_handle(parent).depth() + 1)
    }
}

#[category(Node<'a, 'a>, handle)]
trait Paired<'a> {
    #[property(assign)]
    fn partner(&self) -> Option<Node<'a, 'a>>;
    #[property(lazy)]
    fn names(&self) -> &[&'a str] {
        self.get().descendants().map(|node| node.tag_name().name()).collect()
    }
}

#[test]
fn two_categories_share_a_borrowing_handle() {
    let text = "<a><b><c/></b></a>".to_owned();
    let document = Document::parse(&text).unwrap();
    let (root, leaf) = (document.root_element(), document.descendants().next_back().unwrap());
    let scope = Scope::new();
    assert_eq!(scope.of_handle(leaf).depth(), 2);
    scope.of_handle(leaf).set_partner(Some(root));
    let names = scope.of_handle(root).names();
    assert_eq!((names, scope.of_handle(leaf).partner()), (&["a", "b", "c"][..], Some(root)));
    assert_eq!((scope.len(), scope.handles::<Node<'static, 'static>>().len()), (3, 0));
}

#[test]
fn a_borrowed_handle_is_never_listed_as_static() {
    #[category(&'a str, handle)]
    trait Counted<'a> {
        #[property(assign)]
        fn uses(&self) -> u32;
    }

    let (word, scope) = ("borrowed".to_owned(), LocalScope::new());
    scope.of_handle(word.as_str()).set_uses(1);
    NOTE.set(&scope.of_handle("static"), Some(2));
    assert_eq!(scope.handles::<&'static str>().collect::<Vec<_>>(), ["static"]);
    assert_eq!(scope.of_handle("borrowed").uses(), 1);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Call {
    Hash,
    Eq,
    Clone,
    Drop,
}

type Hook = (Call, usize, Box<dyn FnOnce()>);

thread_local! {
    /// Runs at a call of one kind, once that many such calls have passed.
    static HOOK: RefCell<Option<Hook>> = const { RefCell::new(None) };
}

fn called(call: Call) {
    let is_due = |(kind, skips, _): &mut Hook| {
        *kind == call && skips.checked_sub(1).map(|left| *skips = left).is_none()
    };
    if let Some((.., action)) = HOOK.with_borrow_mut(|hook| hook.take_if(is_due)) {
        action();
    }
}

/// Its hashes collide, so that `Eq` is called often.
struct Hooked(u32);

impl Hash for Hooked {
    fn hash<H: Hasher>(&self, state: &mut H) {
        called(Call::Hash);
        state.write_u32(self.0 % 7);
    }
}

impl PartialEq for Hooked {
    fn eq(&self, other: &Self) -> bool {
        called(Call::Eq);
        self.0 == other.0
    }
}

impl Eq for Hooked {}

impl Clone for Hooked {
    fn clone(&self) -> Self {
        called(Call::Clone);
        Self(self.0)
    }
}

impl Drop for Hooked {
    fn drop(&mut self) {
        called(Call::Drop);
    }
}

macro_rules! hooked {
    ($($module:ident: $scope:ident),*) => {$(
        mod $module {
            use super::*;

            fn fill(scope: &$scope<'_>, count: u32) {
                (0..count).for_each(|id| NOTE.set(&scope.of_handle(Hooked(id)), Some(id)));
                assert!(scope.handles::<Hooked>().len() >= count as usize);
            }

            fn assert_filled(scope: &$scope<'_>, count: u32) {
                assert!((0..count).all(|id| NOTE.get(&scope.of_handle(Hooked(id))) == Some(id)));
                assert_eq!([scope.len(), scope.handles::<Hooked>().len()], [count as usize; 2]);
            }

            fn at_each_call(test: fn(Call, usize)) {
                for call in [Call::Hash, Call::Eq, Call::Clone, Call::Drop] {
                    (0..40).for_each(|skips| test(call, skips));
                }
            }

            #[test]
            fn a_handles_code_may_panic() {
                isolated(|| at_each_call(|call, skips| {
                    let scope = $scope::new();
                    HOOK.set(Some((call, skips, Box::new(|| panic!("hook")))));
                    assert_eq!(panic_of(|| fill(&scope, 40)), "hook");
                    fill(&scope, 40);
                    assert_filled(&scope, 40);
                }));
            }

            #[test]
            fn a_handles_code_may_use_the_scope() {
                isolated(|| at_each_call(|call, skips| {
                    let scope = std::rc::Rc::new($scope::new());
                    let inner = scope.clone();
                    HOOK.set(Some((call, skips, Box::new(move || fill(&inner, 100)))));
                    fill(&scope, 40);
                    assert_filled(&scope, 100);
                }));
            }

            #[test]
            fn a_handle_that_panics_as_the_scope_drops_leaks_no_value() {
                let (census, scope) = (Census::default(), $scope::new());
                (0..10).for_each(|id| VALUE.set(&scope.of_handle(Hooked(id)), Some(census.value(0))));
                HOOK.set(Some((Call::Drop, 3, Box::new(|| panic!("hook")))));
                assert_eq!((panic_of(|| drop(scope)).as_str(), census.alive()), ("hook", 0));
            }
        }
    )*};
}

hooked!(scope: Scope, local_scope: LocalScope);

#[test]
fn threads_agree_on_each_new_handle() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);

    #[category(u32, handle)]
    trait Visited {
        #[property(assign)]
        fn visits(&self) -> u32;
        #[property(lazy)]
        fn label(&self) -> &str {
            RUNS.fetch_add(1, SeqCst);
            self.to_string()
        }
    }

    let scope = Scope::new();
    let visit = |id: u32| {
        scope.of_handle(id).update_visits(|n| n + 1);
        assert_eq!(scope.of_handle(id).label(), id.to_string());
    };
    thread::scope(|threads| (0..4).for_each(|_| _ = threads.spawn(|| (0..3000).for_each(visit))));
    assert_eq!((scope.len(), RUNS.load(SeqCst)), (3000, 3000));
    assert!(scope.handles::<u32>().all(|id| scope.of_handle(id).visits() == 4));
}

#[test]
fn rowans_nodes_are_found_again_from_new_cursors() {
    use rowan::cursor::SyntaxNode;

    #[category(SyntaxNode, handle, nonatomic)]
    trait Measured {
        #[property(lazy)]
        fn size(&self) -> usize {
            1 + self.children().map(|child| self.scope().of_handle(child).size()).sum::<usize>()
        }
        #[property(lazy)]
        fn uses(&self) -> &Cell<u32>;
    }

    // The children are equal, so rowan gives them one green node.
    let mut builder = GreenNodeBuilder::new();
    builder.start_node(SyntaxKind(0));
    for _ in 0..3 {
        builder.start_node(SyntaxKind(1));
        builder.token(SyntaxKind(2), "x");
        builder.finish_node();
    }
    builder.finish_node();
    let (root, scope) = (SyntaxNode::new_root(builder.finish()), LocalScope::new());
    assert_eq!((scope.of_handle(root.clone()).size(), scope.len()), (4, 4));
    scope.of_handle(root.last_child().unwrap()).uses().set(1);
    let seen =
        root.children().map(|child| scope.of_handle(child)).map(|view| (view.peek_size(), view.uses().get()));
    assert_eq!(seen.collect::<Vec<_>>(), [(Some(1), 0), (Some(1), 0), (Some(1), 1)]);
}

#[test]
fn petgraphs_nodes_can_be_marked_and_the_graph_then_edited() {
    #[category(NodeIndex, handle)]
    trait Reachable {
        #[property(assign)]
        fn is_reached(&self) -> bool;

        fn reach(&self, graph: &DiGraph<(), ()>) {
            if !self.replace_is_reached(true) {
                graph.neighbors(**self).for_each(|next| self.scope().of_handle(next).reach(graph));
            }
        }
    }

    let (mut graph, scope) =
        (DiGraph::from_edges([(0, 1), (1, 2), (2, 0), (3, 0), (3, 4)]), LocalScope::new());
    scope.of_handle(NodeIndex::new(0)).reach(&graph);
    graph.retain_edges(|graph, edge| scope.of_handle(graph.edge_endpoints(edge).unwrap().0).is_reached());
    assert_eq!(scope.handles::<NodeIndex>().map(NodeIndex::index).collect::<Vec<_>>(), [0, 1, 2]);
    assert_eq!(graph.edge_count(), 3);
}
