//! How much work the sweep and `collect` do, counted in looks at hosts and not in time.

use std::cell::Cell;
use std::rc::Rc;

use super::super::generations::{Generations, STEP};
use super::super::testing::tethered;
use super::super::{Record, Table, Tether};
use crate::release::Fault;

/// Hosts that are known by number. Each may own one other, which dies when its record goes.
struct World {
    is_dead: Vec<Cell<bool>>,
    looks: Cell<usize>,
    released: Cell<usize>,
    /// Stands for another thread: at every so many looks, one more host dies, anywhere in the queue.
    doomed: Cell<Option<usize>>,
}

const LOOKS_PER_DOOM: usize = 1000;

struct Host {
    world: Rc<World>,
    number: usize,
    owned: Option<usize>,
}

// SAFETY: nothing ever borrows these hosts.
unsafe impl Tether for Host {
    fn is_dead(&self) -> bool {
        let World { is_dead, looks, doomed, .. } = &*self.world;
        looks.set(looks.get() + 1);
        if let Some(next) =
            doomed.get().filter(|&next| looks.get() % LOOKS_PER_DOOM == 0 && next < is_dead.len())
        {
            is_dead[next * 7919 % is_dead.len()].set(true);
            doomed.set(Some(next + 1));
        }
        is_dead[self.number].get()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.world.released.set(self.world.released.get() + 1);
        self.owned.inspect(|&owned| self.world.is_dead[owned].set(true));
    }
}

struct Fixture {
    table: Box<Table<2, 1>>,
    world: Rc<World>,
    made: usize,
}

impl Fixture {
    fn with_room_for(hosts: usize) -> Self {
        let is_dead = vec![Cell::new(false); hosts];
        let world = World { is_dead, looks: Cell::new(0), released: Cell::new(0), doomed: Cell::new(None) };
        Self { table: Box::new(Table::new()), world: Rc::new(world), made: 0 }
    }

    /// Returns the looks that it paid for.
    fn add(&mut self, owned: Option<usize>) -> usize {
        let host = Host { world: self.world.clone(), number: self.made, owned };
        self.table.adopt(tethered(host, self.made), &mut Fault::default());
        self.made += 1;
        self.world.looks.take()
    }

    fn add_short_lived(&mut self) -> usize {
        let looks = self.add(None);
        self.world.is_dead[self.made - 1].set(true);
        looks
    }

    /// Adds hosts of which each owns the next in `order`, and lets go of the first.
    fn add_dead_chain(&mut self, order: &[usize]) {
        let (base, mut owned) = (self.made, vec![None; order.len()]);
        order.windows(2).for_each(|pair| owned[pair[0]] = Some(base + pair[1]));
        owned.into_iter().for_each(|owned| _ = self.add(owned));
        order.first().inspect(|&first| self.world.is_dead[base + first].set(true));
    }

    /// Returns the hosts released, and the looks that it took.
    fn collect(&self) -> (usize, usize) {
        (self.table.collect(&mut Fault::default()), self.world.looks.take())
    }
}

#[test]
fn a_live_host_is_checked_a_logarithmic_number_of_times() {
    const HOSTS: usize = 100_000;
    let mut fixture = Fixture::with_room_for(HOSTS);
    let looks: Vec<usize> = (0..HOSTS).map(|_| fixture.add(None)).collect();
    let generations = (HOSTS / STEP).ilog(4) as usize + 1;
    assert!((3 * HOSTS..=generations * HOSTS).contains(&looks.iter().sum()));
    assert!(looks.iter().all(|&looks| looks <= 4 * STEP * generations));
}

#[test]
fn deaths_that_keep_pace_with_new_hosts_cause_no_repeated_rounds() {
    const LIVE: usize = 40_000;
    const NEW: usize = 300_000;
    let (mut fixture, mut rng) = (Fixture::with_room_for(LIVE + NEW), fastrand::Rng::with_seed(1));
    let mut live: Vec<usize> = (0..LIVE).inspect(|_| _ = fixture.add(None)).collect();
    let replace = |number| {
        fixture.world.is_dead[std::mem::replace(&mut live[rng.usize(..LIVE)], number)].set(true);
        fixture.add(None)
    };
    let looks: usize = (LIVE..LIVE + NEW).map(replace).sum();
    assert!(looks <= 17 * NEW, "{looks}");
}

#[test]
fn the_sweep_takes_an_old_chain_in_one_round_at_a_linear_cost() {
    const LEN: usize = 5000;
    for order in [(0..LEN).collect::<Vec<_>>(), (0..LEN).rev().collect()] {
        let mut fixture = Fixture::with_room_for(41 * LEN);
        fixture.add_dead_chain(&order);
        let looks: usize = (0..40 * LEN).map(|_| fixture.add_short_lived()).sum();
        assert!(fixture.made - fixture.world.released.get() <= 4 * STEP);
        assert!(looks <= 2 * fixture.made, "{looks}");
    }
}

#[test]
fn collect_looks_once_at_live_hosts_and_a_few_times_at_a_chain() {
    const LEN: usize = 10_000;
    for order in [(0..LEN).collect::<Vec<_>>(), (0..LEN).rev().collect()] {
        let mut fixture = Fixture::with_room_for(2 * LEN);
        (0..LEN).for_each(|_| _ = fixture.add(None));
        assert_eq!(fixture.collect(), (0, LEN));
        fixture.add_dead_chain(&order);
        let (released, looks) = fixture.collect();
        assert!(released == LEN && looks <= 7 * LEN, "{released} in {looks}");
    }
}

#[test]
fn collect_ends_although_every_pass_finds_a_host_that_has_just_died() {
    const HOSTS: usize = 20 * LOOKS_PER_DOOM;
    let mut fixture = Fixture::with_room_for(HOSTS);
    (0..HOSTS).for_each(|_| _ = fixture.add(None));
    fixture.world.doomed.set(Some(0));
    let (released, looks) = fixture.collect();
    assert!(released > 0 && looks < 5 << 20, "{released} in {looks}");
}

#[test]
fn collect_finishes_a_shuffled_chain_however_many_passes_it_takes() {
    let mut order: Vec<usize> = (0..6000).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    let mut fixture = Fixture::with_room_for(order.len());
    fixture.add_dead_chain(&order);
    let (released, looks) = fixture.collect();
    assert!(released == order.len() && looks > 5 << 20, "{released} in {looks}");
}

#[test]
fn collect_keeps_the_survivors_in_their_order_and_nothing_else() {
    // These take from one to four passes.
    let chains: [&[usize]; 4] = [&[], &[0], &[1, 0], &[1, 0, 2]];
    for chain in chains {
        let mut fixture = Fixture::with_room_for(8);
        (0..4).for_each(|_| _ = fixture.add(None));
        fixture.add_dead_chain(chain);
        fixture.collect();
        let mut generations = fixture.table.stripes[0].generations.lock();
        let numbers = generations.arrivals(0).iter().map(|record| record.map(Record::number));
        assert_eq!(numbers.collect::<Vec<_>>(), [0, 1, 2, 3].map(Some));
    }
}

#[test]
fn the_last_generation_keeps_its_survivors() {
    let mut generations = Generations::new();
    generations.arrivals(usize::MAX).push(None);
    assert_eq!((generations.arrivals(14).len(), generations.arrivals(15).len()), (0, 1));
}
