//! Connections that come and go under tokio, with what a server's middleware notes about each.
//!
//! As with another crate's connections, the middleware is not told when one closes.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use assoc_core::category;
use dashmap::DashMap;
use foldhash::fast::FixedState;
use tokio::runtime::{Builder, Runtime};
use tokio::task::{self, JoinSet};

use crate::BY_HAND;
use crate::harness::{Bench, Case, Size, group, timed};

const OPEN: &[Size] = &[Size::ordered("1k-open", 1_000), Size::ordered("10k-open", 10_000)];
const CONNECTIONS: usize = 50_000;
const MOST_REQUESTS: u64 = 16;
const WORKERS: usize = 2;

pub fn cases() -> Vec<Case> {
    group("connections", OPEN, &[("macro", rows::<Ours, ByHand>), (BY_HAND, rows::<ByHand, Ours>)])
}

struct Connection {
    id: u64,
    _buffer: Vec<u8>,
}

impl Connection {
    fn describe(&self) -> String {
        format!("connection {}", self.id)
    }
}

trait Middleware: Default + Send + Sync + 'static {
    fn log_in(&self, connection: &Arc<Connection>, user: String);
    /// Counts a request, and returns the length of the label that would be logged with it.
    fn request(&self, connection: &Arc<Connection>, bytes: u64) -> usize;
    /// The user, and the totals of requests and of bytes.
    fn bill(&self, connection: &Arc<Connection>) -> Option<(String, u64, u64)>;
    fn clean_up(&self);
}

#[category(Connection)]
trait Metered {
    #[property]
    fn user(&self) -> Option<String>;
    #[property(assign)]
    fn requests(&self) -> u64;
    #[property(assign)]
    fn bytes(&self) -> u64;
    #[property(lazy)]
    fn label(&self) -> &str {
        self.describe()
    }
}

#[derive(Default)]
struct Ours;

impl Middleware for Ours {
    fn log_in(&self, connection: &Arc<Connection>, user: String) {
        connection.set_user(Some(user));
    }

    fn request(&self, connection: &Arc<Connection>, bytes: u64) -> usize {
        connection.update_requests(|requests| requests + 1);
        connection.update_bytes(|total| total + bytes);
        connection.label().len()
    }

    fn bill(&self, connection: &Arc<Connection>) -> Option<(String, u64, u64)> {
        Some((connection.user()?, connection.requests(), connection.bytes()))
    }

    fn clean_up(&self) {
        assoc_core::collect();
    }
}

#[derive(Default)]
struct Entry {
    /// Stops the address from being reused, and tells of the death.
    pin: Weak<Connection>,
    user: String,
    requests: AtomicU64,
    bytes: AtomicU64,
    label: OnceLock<String>,
}

/// One map for all four, so that a request is one lookup under a read lock.
#[derive(Default)]
struct ByHand {
    entries: DashMap<usize, Entry, FixedState>,
    logins: AtomicUsize,
    /// The login at which the dead are next removed: as many later as there were survivors.
    next_sweep: AtomicUsize,
}

fn address(connection: &Arc<Connection>) -> usize {
    Arc::as_ptr(connection).addr()
}

impl Middleware for ByHand {
    fn log_in(&self, connection: &Arc<Connection>, user: String) {
        let entry = Entry { pin: Arc::downgrade(connection), user, ..Entry::default() };
        self.entries.insert(address(connection), entry);
        let login = self.logins.fetch_add(1, Relaxed);
        if self.next_sweep.fetch_update(Relaxed, Relaxed, |due| (login >= due).then_some(usize::MAX)).is_ok()
        {
            self.clean_up();
            self.next_sweep.store(login + self.entries.len().max(64), Relaxed);
        }
    }

    fn request(&self, connection: &Arc<Connection>, bytes: u64) -> usize {
        let entry = self.entries.get(&address(connection)).expect("it has logged in");
        entry.requests.fetch_add(1, Relaxed);
        entry.bytes.fetch_add(bytes, Relaxed);
        entry.label.get_or_init(|| connection.describe()).len()
    }

    fn bill(&self, connection: &Arc<Connection>) -> Option<(String, u64, u64)> {
        let entry = self.entries.get(&address(connection))?;
        Some((entry.user.clone(), entry.requests.load(Relaxed), entry.bytes.load(Relaxed)))
    }

    fn clean_up(&self) {
        self.entries.retain(|_, entry| entry.pin.strong_count() > 0);
    }
}

/// One connection's life. Returns a checksum of all that the middleware said.
async fn serve(middleware: &impl Middleware, id: u64) -> u64 {
    let connection = Arc::new(Connection { id, _buffer: Vec::with_capacity(256) });
    let (mut rng, mut logged) = (fastrand::Rng::with_seed(id), 0);
    middleware.log_in(&connection, format!("user {}", rng.u16(..)));
    for _ in 0..rng.u64(1..=MOST_REQUESTS) {
        task::yield_now().await;
        logged += middleware.request(&connection, rng.u64(..1500));
    }
    let (user, requests, bytes) = middleware.bill(&connection).unwrap();
    (logged + user.len()) as u64 + requests * bytes
}

/// Each of `open` tasks serves one connection after another.
fn run<M: Middleware>(runtime: &Runtime, middleware: &Arc<M>, open: usize) -> u64 {
    let task = |first| {
        let middleware = middleware.clone();
        async move {
            let mut checksum = 0;
            for id in (first..CONNECTIONS).step_by(open) {
                checksum += serve(&*middleware, id as u64).await;
            }
            checksum
        }
    };
    let checksums = runtime.block_on(async { (0..open).map(task).collect::<JoinSet<_>>().join_all().await });
    middleware.clean_up();
    checksums.into_iter().sum()
}

fn rows<M: Middleware, Rival: Middleware>(bench: &Bench) {
    let runtime = Builder::new_multi_thread().worker_threads(WORKERS).build().unwrap();
    let middleware = Arc::<M>::default();
    let row = format!("serve {CONNECTIONS} connections, and clean up");
    bench.program(&row, || timed(|| _ = run(&runtime, &middleware, bench.hosts)));
    assert_eq!(run(&runtime, &middleware, bench.hosts), run(&runtime, &Arc::<Rival>::default(), bench.hosts));
}
