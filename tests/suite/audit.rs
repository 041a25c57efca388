//! Safe programs that try to break an `unsafe` block, for the sanitizers to watch. Those that must
//! not even compile are in `tests/ui/soundness`.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use assoc_core::{Key, LocalScope, Object, category, collect, copy_all, make_mut, policy, remove_all};

use crate::isolate::isolated;
use crate::mortals::HOOK;
use crate::tracked::{ThreadBound, on_drop, panic_of};

static TEXT: Key<String> = Key::new();

#[test]
fn a_pin_may_outlive_what_its_host_borrowed() {
    let text = "gone".to_owned();
    let host: Arc<dyn Fn() -> usize + '_> = Arc::new(|| text.len());
    TEXT.set(&host, Some(host().to_string()));
    let weak_count = Arc::weak_count(&host);
    drop(host);
    drop(text);
    collect();
    assert_eq!(weak_count, 1);
}

#[test]
fn a_host_that_is_not_send_may_be_swept_by_another_thread() {
    isolated(|| {
        assoc_core::sweep_inline();
        #[expect(clippy::arc_with_non_send_sync, reason = "that is the attempt")]
        let host = Arc::new((Rc::new(()), ThreadBound::new()));
        TEXT.set(&host, Some("text".into()));
        drop(host);
        assert_eq!(std::thread::spawn(collect).join().unwrap(), 1);
    });
}

#[test]
fn a_lent_value_survives_everything_that_takes_a_shared_reference() {
    static LENT: Key<String, policy::Lazy> = Key::new();

    let (host, other) = (Arc::new(1), Arc::new(2));
    let lent = LENT.get_or_init(&host, || "first".into());
    LENT.get_or_init(&other, || "second".into());
    remove_all(&host);
    copy_all(&other, &host);
    *make_mut(&mut host.clone()) += 1;
    drop(other);
    collect();
    assert_eq!(lent, "first");
}

#[test]
fn make_mut_is_unique_even_if_a_value_or_a_weak_handle_points_back() {
    static STRONG: Key<Arc<u8>, policy::Retain> = Key::new();
    static WEAK: Key<Arc<u8>, policy::Weak> = Key::new();

    let mut host = Arc::new(1);
    let outside = Arc::downgrade(&host);
    STRONG.set(&host, Some(host.clone()));
    WEAK.set(&host, Some(host.clone()));
    *make_mut(&mut host) = 2;
    assert_eq!(
        [*STRONG.get(&host).unwrap(), *WEAK.get(&host).unwrap(), *outside.upgrade().unwrap(), *host],
        [1, 1, 1, 2]
    );
    remove_all(&outside.upgrade().unwrap());
}

#[test]
fn swapping_objects_swaps_their_properties() {
    let (mut first, mut second) = (Object::new(1), Object::new(2));
    TEXT.set(&first, Some("one".into()));
    std::mem::swap(&mut first, &mut second);
    drop(first);
    assert_eq!(TEXT.get(&second).as_deref(), Some("one"));
}

#[test]
fn a_borrowing_value_is_never_deferred_past_its_scope() {
    #[derive(Clone)]
    struct Logger<'a>(&'a RefCell<Vec<u8>>);

    impl Drop for Logger<'_> {
        fn drop(&mut self) {
            self.0.borrow_mut().push(1);
        }
    }

    #[category(u8, scoped)]
    trait Logged<'a> {
        #[property(nonatomic)]
        fn logger(&self) -> Option<Logger<'a>>;
    }

    /// Deep enough in other destructors that a `'static` value would wait.
    fn nest(depth: usize) {
        if depth > 0 {
            return HOOK.set(&Object::new(0), Some(on_drop(move || nest(depth - 1))));
        }
        let log = RefCell::new(Vec::new());
        let scope = LocalScope::new();
        let view = scope.of(&0);
        let ways: [&dyn Fn(); 3] =
            [&|| view.set_logger(None), &|| view.reset_logger(), &|| remove_all(&view)];
        for way in ways {
            view.set_logger(Some(Logger(&log)));
            way();
            assert_eq!(log.take(), [1]);
        }
    }

    (0..70).for_each(nest);
}

#[test]
fn a_panic_payload_that_panics_does_not_tear_a_sweep() {
    isolated(|| {
        assoc_core::sweep_inline();
        let hosts = [0; 3].map(Arc::new);
        for host in &hosts {
            HOOK.set(host, Some(on_drop(|| std::panic::panic_any(on_drop(|| panic!("payload"))))));
        }
        drop(hosts);
        let payload = std::panic::catch_unwind(collect).unwrap_err();
        assert_eq!((panic_of(|| drop(payload)).as_str(), assoc_core::stats().hosts), ("payload", 0));
    });
}

#[test]
fn the_global_sweep_leaves_a_scopes_dead_host_alone() {
    let scope = LocalScope::new();
    let host = Rc::new(0);
    TEXT.set(&scope.of_shared(&host), Some("text".into()));
    drop(host);
    collect();
    assert_eq!(scope.len(), 1);
}

#[test]
fn over_aligned_cells_are_aligned_on_every_host() {
    #[repr(align(512))]
    struct Aligned(u8);
    static ALIGNED: Key<Aligned, policy::Lazy> = Key::new();

    let (numbers, object) = ([1_u8, 2, 3], Object::new(0));
    let (arc, scope) = (Arc::<[u8]>::from(numbers), LocalScope::new());
    let check = |value: &Aligned| assert_eq!((std::ptr::from_ref(value).addr() % 512, value.0), (0, 1));
    check(ALIGNED.get_or_init(&arc, || Aligned(1)));
    check(ALIGNED.get_or_init(&object, || Aligned(1)));
    for number in &numbers {
        TEXT.set(&scope.of(&arc), Some("text".into()));
        check(ALIGNED.get_or_init(&scope.of(number), || Aligned(1)));
    }
}
