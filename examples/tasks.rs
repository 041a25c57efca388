//! Counts the uses of tokio's `Semaphore`, and lends a cached label, from many tasks.

use std::sync::Arc;

use assoc_core::category;
use tokio::sync::Semaphore;
use tokio::task::{self, JoinSet};

#[category(Semaphore)]
trait Metered {
    #[property(assign)]
    fn uses(&self) -> u64;

    #[property(lazy)]
    fn label(&self) -> &str {
        format!("pool of {}", self.available_permits())
    }
}

/// No lock is held across `.await`, so the future is `Send` and cannot deadlock.
async fn work(pool: Arc<Semaphore>) -> usize {
    let label = pool.label();
    let _permit = pool.acquire().await.unwrap();
    task::yield_now().await;
    pool.update_uses(|uses| uses + 1);
    label.len()
}

#[tokio::main]
async fn main() {
    let pools = [2, 16].map(|permits| Arc::new(Semaphore::new(permits)));
    let tasks: JoinSet<usize> = (0..300).map(|n| work(pools[n % 3 / 2].clone())).collect();
    let logged: usize = tasks.join_all().await.into_iter().sum();

    for pool in &pools {
        println!("{}: {} uses", pool.label(), pool.uses());
    }
    println!("{logged} bytes of labels read");
}
