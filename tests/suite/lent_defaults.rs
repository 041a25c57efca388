//! A lending `lazy` property with no body starts from `Default`.

#![deny(warnings)]

use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use assoc_core::{LocalScope, category};
use tokio::sync::OnceCell;

#[category(u8)]
trait Worker {
    #[property(lazy)]
    fn jobs(&self) -> &Mutex<Vec<u8>>;
    #[property(lazy)]
    fn title(&self) -> &str;
    #[property(lazy)]
    fn logins(&self) -> &AtomicU32;
    #[property(lazy)]
    fn session(&self) -> &OnceCell<u32>;
}

#[test]
fn each_host_has_one_value_that_changes_in_place() {
    let (busy, idle) = (Arc::new(0), Arc::new(0));
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| busy.jobs().lock().unwrap().push(1));
        }
    });
    assert_eq!(
        (busy.jobs().lock().unwrap().len(), idle.jobs().lock().unwrap().len(), idle.title()),
        (4, 0, "")
    );
}

#[tokio::test]
async fn a_lent_cell_is_initialised_by_one_task() {
    async fn token(host: &Arc<u8>) -> u32 {
        let log_in = async || {
            tokio::task::yield_now().await;
            host.logins().fetch_add(1, Relaxed) + 7
        };
        *host.session().get_or_init(log_in).await
    }

    let host = Arc::new(0);
    assert_eq!(tokio::join!(token(&host), token(&host), token(&host)), (7, 7, 7));
    assert_eq!(host.logins().load(Relaxed), 1);
}

#[test]
fn a_scoped_one_may_borrow() {
    #[category(u8, scoped, nonatomic)]
    trait Linked<'a> {
        #[property(lazy)]
        fn users(&self) -> &RefCell<Vec<&'a u8>>;
    }

    let (used, user) = (1, 2);
    let pass = LocalScope::new();
    pass.of(&used).users().borrow_mut().push(&user);
    assert_eq!(*pass.of(&used).users().borrow(), [&2]);
}
