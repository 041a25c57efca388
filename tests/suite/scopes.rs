//! Scoped categories.

use std::future::Future;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Waker};

use assoc_core::{Key, LocalScope, Scope, category, copy_all, describe, remove_all};

use crate::mortals::VALUE;
use crate::tracked::{Census, panic_of};

static NOTE: Key<&str> = Key::new();

struct Node<'src> {
    text: &'src str,
    children: Vec<Node<'src>>,
}

#[category(Node<'a>, scoped)]
trait Tree<'a> {
    #[property(assign)]
    fn parent(&self) -> Option<&'a Node<'a>>;

    #[property(lazy)]
    fn words(&self) -> &[&'a str] {
        let below = self.get().children.iter().flat_map(|child| self.scope().of(child).words());
        [self.get().text].into_iter().chain(below.copied()).collect()
    }

    fn link(&self) {
        for child in &self.get().children {
            self.scope().of(child).set_parent(Some(self.get()));
            self.scope().of(child).link();
        }
    }
}

#[category(Node<'_>, scoped)]
trait Shouting {
    #[property(try_lazy)]
    fn shout(&self) -> Result<&str, ()> {
        Ok(self.get().text.to_uppercase())
    }
}

fn tree(source: &str) -> Node<'_> {
    let (text, rest) = source.split_once(' ').unwrap_or((source, ""));
    Node { text, children: (!rest.is_empty()).then(|| tree(rest)).into_iter().collect() }
}

#[test]
fn values_borrow_from_the_tree_and_are_lent_beyond_their_view() {
    let source = "a b c".to_owned();
    let root = tree(&source);
    let shared = Rc::new(tree(&source));
    let pass = LocalScope::new();
    pass.of(&root).link();
    let (words, shout, shared_shout) =
        (pass.of(&root).words(), pass.of(&root).shout(), pass.of_shared(&shared).shout());
    assert_eq!((words, shout, shared_shout), (&["a", "b", "c"][..], Ok("A"), Ok("A")));
    assert!(std::ptr::eq(pass.of(&root.children[0]).parent().unwrap(), &root));
    assert!(pass.of(&root).parent().is_none());
    assert_eq!(describe(&pass.of(&root)).len(), 2);
    remove_all(&pass.of(&root.children[0]));
    assert!(pass.of(&root.children[0]).parent().is_none());
    assert_eq!(format!("{pass:?}"), "LocalScope { len: 4 }");
}

#[test]
fn a_struct_and_its_first_field_differ() {
    #[repr(transparent)]
    struct Outer(u8);

    let bytes: Vec<[Outer; 1]> = (0..200).map(|byte| [Outer(byte)]).collect();
    let (scope, local) = (Scope::new(), LocalScope::new());
    for array in &bytes {
        assert_eq!(NOTE.replace(&scope.of(array), Some("array")), None);
        assert_eq!(NOTE.replace(&scope.of(&array[0]), Some("outer")), None);
        assert_eq!(NOTE.replace(&local.of(&array[0].0), Some("field")), None);
        assert_eq!((NOTE.get(&scope.of(array)), NOTE.get(&scope.of(&array[0].0))), (Some("array"), None));
        assert_eq!((NOTE.get(&local.of(&array[0].0)), NOTE.get(&local.of(array))), (Some("field"), None));
    }
}

#[test]
fn many_types_at_one_address_stay_apart() {
    #[repr(transparent)]
    struct Wrap<T>(T);

    let nest = Wrap(Wrap(Wrap(Wrap(Wrap(Wrap(Wrap(Wrap(Wrap(Wrap(Wrap(0_u8)))))))))));
    macro_rules! check {
        ($scope:ident, $host:expr, $($name:literal)*) => {
            let host = &$host;
            $(assert_eq!(NOTE.replace(&$scope.of(host), Some($name)), None); let host = &host.0;)*
            assert_eq!(NOTE.get(&$scope.of(host)), None);
            let host = &$host;
            $(assert_eq!(NOTE.get(&$scope.of(host)), Some($name)); let host = &host.0;)*
            assert_eq!(*host, 0);
        };
    }
    let (scope, local) = (Scope::new(), LocalScope::new());
    check!(scope, nest, "a" "b" "c" "d" "e" "f" "g" "h" "i" "j" "k");
    check!(local, nest, "a" "b" "c" "d" "e" "f" "g" "h" "i" "j" "k");
}

#[test]
fn scopes_share_nothing_with_each_other_or_the_global_table() {
    let host = Arc::new(1);
    let (first, second) = (Scope::new(), Scope::new());
    NOTE.set(&first.of_shared(&host), Some("first"));
    assert_eq!([NOTE.get(&second.of_shared(&host)), NOTE.get(&host), NOTE.get(&first.of(&*host))], [None; 3]);
    copy_all(&first.of_shared(&host), &second.of_shared(&host));
    let view = second.of_shared(&host);
    assert_eq!((NOTE.get(&view.clone()), format!("{view:?}")), (Some("first"), "1".into()));
}

#[test]
fn a_view_sees_what_another_view_stored_later() {
    let scope = Scope::new();
    let view = scope.of(&1);
    assert_eq!(NOTE.get(&view), None);
    NOTE.set(&scope.of(view.get()), Some("late"));
    assert_eq!(NOTE.get(&view), Some("late"));
}

#[test]
fn a_scope_sweeps_its_shared_hosts() {
    let (census, scope) = (Census::default(), LocalScope::new());
    let live = Rc::new(0);
    VALUE.set(&scope.of_shared(&live), Some(census.value(7)));
    for n in 0..20_000 {
        VALUE.set(&scope.of_shared(&Rc::new(n)), Some(census.value(0)));
        assert!(census.alive() <= 2000);
    }
    let dead = scope.len() - 1;
    assert_eq!((scope.collect(), scope.len(), census.alive()), (dead, 1, 1));
    assert_eq!(VALUE.get(&scope.of_shared(&live)).unwrap().id, 7);
}

#[test]
fn a_scope_lists_counts_and_clears_its_hosts() {
    let (census, numbers, text) = (Census::default(), [3, 1, 2], Arc::<str>::from("text"));
    let mut scope = LocalScope::new();
    assert!(scope.is_empty());
    for number in numbers.iter().rev() {
        VALUE.set(&scope.of(number), Some(census.value(0)));
    }
    NOTE.set(&scope.of(&numbers), Some("array"));
    VALUE.set(&scope.of_shared(&text), Some(census.value(0)));
    NOTE.set(&scope.of_shared(&Arc::<str>::from("dead")), Some("dead"));
    assert_eq!(scope.hosts::<i32>().copied().collect::<Vec<_>>(), [2, 1, 3]);
    assert_eq!(scope.shared_hosts::<Arc<str>>().collect::<Vec<_>>(), ["text".into()]);
    assert_eq!((scope.hosts::<u32>().len(), scope.shared_hosts::<Rc<str>>().len()), (0, 0));
    assert_eq!((scope.len(), scope.is_empty()), (6, false));
    scope.clear();
    assert_eq!((scope.len(), census.alive(), Arc::weak_count(&text)), (0, 0, 0));
}

#[test]
fn listing_refuses_to_stretch_a_lifetime() {
    let source = "a".to_owned();
    let root = tree(&source);
    let scope = Scope::new();
    scope.of(&root).words();
    assert!(panic_of(|| scope.hosts::<Node<'static>>()).contains("lifetime parameter"));
}

#[test]
fn leaving_a_scope_in_any_way_releases_what_it_held() {
    let census = Census::default();
    let filled = || {
        let scope = Scope::new();
        VALUE.set(&scope.of(&census), Some(census.value(0)));
        VALUE.set(&scope.of_shared(&Arc::new(0)), Some(census.value(0)));
        scope
    };

    let fallible = || Some(filled().len() + "x".parse::<usize>().ok()?);
    assert_eq!((fallible(), census.alive()), (None, 0));
    assert_eq!(
        (
            panic_of(|| (filled(), "x".parse::<u8>().unwrap_or_else(|_| panic!("early")))).as_str(),
            census.alive()
        ),
        ("early", 0)
    );

    let mut future: std::pin::Pin<Box<dyn Future<Output = ()> + Send>> = Box::pin(async {
        let scope = filled();
        let _view = scope.of(&census);
        std::future::pending().await
    });
    assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    assert_eq!(census.alive(), 2);
    drop(future);
    assert_eq!(census.alive(), 0);
}
