//! The process's one table of `Arc` and `Rc` hosts.
//!
//! Both kinds share the map. An `Rc`'s record goes in a queue that only its own thread sweeps.

use std::cell::Cell;
use std::iter;
use std::mem::ManuallyDrop;

use super::queue::{CHECKS, Queue};
use super::reaper::Reaper;
use super::{Busy, Pin, Record, Table};
use crate::associations::{Heap, Kind};
use crate::pointer::Pointer;
use crate::release::Fault;
use crate::sync::per_thread;
use crate::threading::Threading;

/// Enough that doubling one shard of a million hosts is quick.
const SHARDS: usize = 256;
/// Beyond this many, threads share queues.
const STRIPES: usize = 64;

#[cfg(not(assoc_loom))]
static TABLE: Table<SHARDS, STRIPES> = Table::new();
#[cfg(assoc_loom)]
static TABLE: std::sync::LazyLock<Table<SHARDS, STRIPES>> = std::sync::LazyLock::new(Table::new);

per_thread! {
    static RC_QUEUE: ManuallyDrop<Queue> = ManuallyDrop::new(Queue::new());
    /// Steps that this thread has taken, since only those can sweep its queue.
    static RC_CLOCK: Cell<u64> = Cell::new(0);
}

thread_local! {
    static AT_EXIT: CollectAtExit = const { CollectAtExit };
}

/// Hosts that are still live stay in the map, pinned, because another destructor may yet use them.
struct CollectAtExit;

impl Drop for CollectAtExit {
    fn drop(&mut self) {
        let mut fault = Fault::default();
        RC_QUEUE.with(|queue| {
            // Destructors may make more hosts, so repeat; but not for ever.
            (0..4).find(|_| TABLE.collect_queues(iter::once(&**queue), Busy::Wait, &mut fault) == 0);
            // Frees the queue's buffers.
            queue.drain(&mut queue.generations.lock()).for_each(drop);
        });
        // A panic would abort the process here.
        fault.dismiss();
    }
}

#[inline(always)]
pub(crate) fn find<P: Pointer>(host: &P) -> Option<Record> {
    TABLE.map.find(P::number(host))
}

#[inline]
pub(crate) fn find_or_insert<P: Pointer>(host: &P, kind: &'static Kind, fault: &mut Fault) -> Record {
    find(host).unwrap_or_else(|| {
        let record = Record::new::<_, false>(Pin(P::downgrade(host)), P::number(host), kind, &Heap);
        if P::Threading::ATOMIC { adopt_arc(record, fault) } else { adopt_rc(record, fault) }
    })
}

fn adopt_arc(record: Record, fault: &mut Fault) -> Record {
    TABLE.adopt_into(TABLE.own_stripe(), record, fault, step_rc_queue)
}

fn adopt_rc(record: Record, fault: &mut Fault) -> Record {
    // Fails once the thread's exit has begun; the queue itself still works.
    let _ = AT_EXIT.try_with(|_| {});
    RC_QUEUE.with(|queue| TABLE.adopt_into(queue, record, fault, step_rc_queue))
}

fn step_rc_queue(reaper: &mut Reaper<'_, SHARDS>) {
    let now = RC_CLOCK.with(|clock| clock.replace(clock.get() + 1));
    RC_QUEUE.with(|queue| queue.step(now, CHECKS, reaper));
}

/// Collects every `Arc` host, and this thread's `Rc` hosts.
pub(crate) fn collect(busy: Busy, fault: &mut Fault) -> usize {
    RC_QUEUE.with(|queue| TABLE.collect_queues(TABLE.stripes().chain([&**queue]), busy, fault))
}

/// See [`Map::for_each`](super::Map::for_each).
pub(crate) fn for_each(visit: impl FnMut(Record)) {
    TABLE.map.for_each(visit);
}
