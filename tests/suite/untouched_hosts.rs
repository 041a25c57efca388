//! Hosts that must be left as they are: one that is only read, and std's shared empty `Arc`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::{CStr, CString, OsStr, OsString};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use assoc_core::{Key, Scope, category, copy_all, describe, make_mut, policy, remove_all};

use crate::isolate::isolated;
use crate::tracked::panic_of;

static NOTE: Key<u8> = Key::new();
static CACHED: Key<u8, policy::Cached> = Key::new();

macro_rules! empty_defaults {
    ($($name:ident: $ty:ty,)*) => {
        #[category]
        trait Empty {
            $(#[property] fn $name(&self) -> $ty;)*
        }

        #[test]
        fn reading_an_empty_default_pins_nothing() {
            let (mut arc, mut rc) = (Arc::new(0), Rc::new(0));
            $(
                let _ = (arc.$name(), rc.$name());
                assert!(Arc::get_mut(&mut arc).is_some() && Rc::get_mut(&mut rc).is_some(), stringify!($ty));
            )*
        }
    };
}

type Alias = Vec<String>;

empty_defaults! {
    string: String, vector: Vec<u8>, alias: Alias, deque: VecDeque<u8>, list: LinkedList<u8>, heap: BinaryHeap<u8>,
    tree_map: BTreeMap<u8, u8>, tree_set: BTreeSet<u8>, hash_map: HashMap<u8, u8>, hash_set: HashSet<u8>,
    boxed_slice: Box<[u8]>, boxed_str: Box<str>, cow: Cow<'static, str>, text: &'static str, path: PathBuf,
    os_string: OsString, c_string: CString, duration: Duration,
}

#[category]
trait Tagged {
    #[property(assign)]
    fn tag(&self) -> u8;
    #[property]
    fn tags(&self) -> Vec<u8>;
    #[property]
    fn title(&self) -> String {
        "untitled".into()
    }
    #[property(lazy)]
    fn cached(&self) -> String {
        "cached".into()
    }
    #[property(lazy)]
    fn lent(&self) -> &str {
        "lent".into()
    }
    #[property(lazy)]
    fn jobs(&self) -> &Mutex<u8>;
}

#[test]
fn peeking_inspecting_and_resetting_pin_nothing() {
    let mut host = Arc::new(0);
    assert_eq!((host.peek_cached(), host.peek_lent(), host.inspect_tags(Vec::len)), (None, None, 0));
    assert!(NOTE.inspect(&host, |note| note.is_none()));
    host.reset_cached();
    assert!(Arc::get_mut(&mut host).is_some());
}

fn assert_refuses_writes<T: ?Sized>(default: fn() -> Arc<T>) {
    let (host, tagged) = (default(), Arc::<str>::from(""));
    tagged.set_tag(1);
    assert_eq!(tagged.tag(), 1);
    for message in [
        panic_of(|| host.set_tag(1)),
        panic_of(|| host.replace_tag(1)),
        panic_of(|| host.update_tag(|tag| tag + 1)),
        panic_of(|| host.modify_tags(|tags| tags.push(1))),
        panic_of(|| host.update_title(|title| title + "!")),
        panic_of(|| host.jobs()),
        panic_of(|| NOTE.set(&host, Some(1))),
        panic_of(|| NOTE.modify(&host, |note| *note = Some(1))),
    ] {
        assert!(message.contains("`Arc::from(..)`"), "{message}");
    }
    host.reset_tag();
    let other = default();
    assert_eq!(
        (other.tag(), other.tags(), other.title(), NOTE.get(&other)),
        (0, vec![], "untitled".into(), None)
    );
}

#[test]
fn a_default_arc_refuses_writes_before_and_after_a_lazy_value() {
    fn check<T: ?Sized>(default: fn() -> Arc<T>) {
        assert_refuses_writes(default);
        assert_eq!((default().cached().as_str(), default().lent()), ("cached", "lent"));
        assert_eq!(CACHED.get_or_init(&default(), || 1), 1);
        assert_refuses_writes(default);
        remove_all(&default());
    }

    isolated(|| {
        check(Arc::<str>::default);
        check(Arc::<[u32]>::default);
        check(Arc::<CStr>::default);
    });
}

#[test]
fn a_default_arc_refuses_copies_and_writes_in_a_scope() {
    let (scope, default, tagged) = (Scope::new(), Arc::<str>::default(), Arc::<str>::from("tagged"));
    NOTE.set(&tagged, Some(1));
    assert!(panic_of(|| copy_all(&tagged, &default)).contains("`Arc::from(..)`"));
    for _ in 0..2 {
        assert!(panic_of(|| NOTE.set(&scope.of_shared(&default), Some(1))).contains("`Arc::from(..)`"));
        assert_eq!(CACHED.get_or_init(&scope.of_shared(&default), || 2), 2);
    }
    assert_eq!((NOTE.get(&default), NOTE.get(&scope.of_shared(&default))), (None, None));
}

#[test]
fn make_mut_takes_every_target_that_std_does() {
    macro_rules! check {
        ($($target:ty = $value:expr),*) => {$(check!(@Arc<$target> = $value); check!(@Rc<$target> = $value);)*};
        (@$pointer:ty = $value:expr) => {
            let mut host = <$pointer>::from($value);
            host.set_tag(1);
            host.lent();
            let original = host.clone();
            assert_eq!(&*make_mut(&mut host), $value);
            assert_eq!((host.replace_tag(2), describe(&host).len(), original.tag()), (1, 1, 1));
            // Now the only handle.
            assert_eq!(&*make_mut(&mut host), $value);
            assert_eq!(host.tag(), 2);
        };
    }
    check!(
        str = "text",
        str = "",
        [u8] = &[1_u8, 2][..],
        Path = Path::new("a"),
        OsStr = OsStr::new("a"),
        CStr = c"a"
    );

    let mut text = Arc::<str>::from("quack");
    text.set_tag(1);
    make_mut(&mut text).make_ascii_uppercase();
    assert_eq!((&*text, text.tag()), ("QUACK", 1));
}
