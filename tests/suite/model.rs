//! Random sequences of operations agree with a plain reference model.
//!
//! The model keeps each host's properties as numbers. After every step, the values that are alive
//! must include all that the model can still read; after a `collect`, they must be exactly those.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::mem;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use assoc_core::__private::disable_hints;
use assoc_core::{
    Key, LocalObject, LocalScope, Object, Scope, category, collect, copy_all, make_mut, policy, remove_all,
};
use fastrand::Rng;

use crate::isolate::isolated;
use crate::scale::seeds;
use crate::tracked::{Census, Tracked};

const STEPS: usize = 2000;
/// What an unset `owned` reads as.
const DEFAULT: u64 = 1;

#[derive(Clone, Default)]
struct State {
    small: u64,
    large: Option<u64>,
    /// An index into the world's targets.
    watched: Option<usize>,
    shared: Option<u64>,
    owned: Option<u64>,
    keyed: Option<u64>,
    lent: Option<u64>,
    cached: Option<u64>,
    tried: Option<u64>,
}

impl State {
    fn without_lazy(&self) -> Self {
        Self { lent: None, cached: None, tried: None, ..self.clone() }
    }

    /// Zero is never written to `small`, so it stands for unset.
    fn copy_from(&mut self, from: &Self) {
        self.small = if from.small == 0 { self.small } else { from.small };
        self.large = from.large.or(self.large);
        (self.shared, self.owned, self.keyed) =
            (from.shared.or(self.shared), from.owned.or(self.owned), from.keyed.or(self.keyed));
        self.watched = from.watched.or(self.watched);
    }
}

/// How many values these hosts keep alive. Copies of a `retain` property share theirs.
fn values(states: &[State]) -> usize {
    let own = |state: &State| [state.owned, state.keyed, state.lent, state.cached, state.tried];
    let shared: HashSet<u64> = states.iter().filter_map(|state| state.shared).collect();
    states.iter().flat_map(own).flatten().count() + shared.len()
}

struct World {
    rng: Rng,
    census: Census,
    targets: Vec<Option<Arc<u64>>>,
}

/// Prints each seed, so that the last one is that of a failure.
fn worlds() -> impl Iterator<Item = World> {
    (0..seeds()).map(|seed| {
        println!("seed {seed}");
        World { rng: Rng::with_seed(seed), census: Census::default(), targets: vec![Some(Arc::new(0))] }
    })
}

static KEYED: Key<Tracked, policy::Copy> = Key::new();

/// Checks one accessor of a writable property. `read` turns a value into the model's terms.
macro_rules! writable {
    ($world:ident, $host:ident.($get:ident $set:ident $replace:ident $update:ident $reset:ident), $old:expr, $new:expr, $read:expr, $written:expr, $unset:expr) => {
        match $world.rng.u8(..5) {
            0 => assert_eq!($read($host.$get()), $old),
            1 => _ = ($host.$set($new), $written),
            2 => _ = (assert_eq!($read($host.$replace($new)), $old), $written),
            3 => _ = ($host.$update(|old| (assert_eq!($read(old), $old), $new).1), $written),
            _ => _ = ($host.$reset(), $unset),
        }
    };
}

macro_rules! modelled {
    ($module:ident, $option:ident $(, $scoped:ident)?) => { modelled!($module, $option, [Census $(, $scoped)?]); };
    ($module:ident, $option:ident, [$($args:tt)*]) => {
        mod $module {
            use super::*;

            #[category($($args)*)]
            pub trait Modelled {
                #[property($option, assign)]
                fn small(&self) -> u64;
                #[property($option, assign)]
                fn large(&self) -> [u64; 3];
                #[property($option, weak)]
                fn watched(&self) -> Option<Arc<u64>>;
                #[property($option, retain)]
                fn shared(&self) -> Option<Arc<Tracked>>;
                #[property($option, copy)]
                fn owned(&self) -> Tracked { self.value(DEFAULT) }
                #[property($option, lazy)]
                fn lent(&self) -> &Tracked { self.value(self.small()) }
                #[property($option, lazy)]
                fn cached(&self) -> Tracked { self.value(self.small()) }
                #[property($option, try_lazy)]
                fn tried(&self) -> Result<Tracked, ()> { (self.small() % 2 == 1).then(|| self.value(self.small())).ok_or(()) }
            }

            pub fn access(host: &impl Modelled, state: &mut State, world: &mut World) {
                let (n, census) = (world.rng.u64(2..), world.census.clone());
                let maybe = Some(n).filter(|n| n % 4 != 0);
                match world.rng.u8(..16) {
                    0 => writable!(world, host.(small set_small replace_small update_small reset_small),
                        state.small, n, |n| n, state.small = n, state.small = 0),
                    1 => writable!(world, host.(large set_large replace_large update_large reset_large),
                        [*state.large.get_or_insert(0); 3], [n; 3], |n| n, state.large = Some(n), state.large = None),
                    2 => {
                        let at = world.rng.usize(..world.targets.len());
                        let (old, new) = (state.watched.and_then(|old| world.targets[old].clone()), world.targets[at].clone());
                        writable!(world, host.(watched set_watched replace_watched update_watched reset_watched),
                            old, new.clone(), |n| n, state.watched = new.as_ref().map(|_| at), state.watched = None)
                    }
                    3 => writable!(world, host.(shared set_shared replace_shared update_shared reset_shared),
                        state.shared, maybe.map(|n| Arc::new(census.value(n))), |old: Option<Arc<Tracked>>| old.map(|old| old.id),
                        state.shared = maybe, state.shared = None),
                    4 => writable!(world, host.(owned set_owned replace_owned update_owned reset_owned),
                        *state.owned.get_or_insert(DEFAULT), census.value(n), |old: Tracked| old.id, state.owned = Some(n), state.owned = None),
                    5 => {
                        let old = KEYED.replace(host, maybe.map(|n| census.value(n)));
                        assert_eq!(old.map(|old| old.id), mem::replace(&mut state.keyed, maybe));
                    }
                    6 => assert_eq!(host.lent().id, *state.lent.get_or_insert(state.small)),
                    7 => assert_eq!(host.cached().id, *state.cached.get_or_insert(state.small)),
                    8 => {
                        state.tried = state.tried.or(Some(state.small).filter(|small| small % 2 == 1));
                        assert_eq!(host.tried().ok().map(|tried| tried.id), state.tried);
                    }
                    9 => _ = (host.reset_cached(), host.reset_tried(), (state.cached, state.tried) = (None, None)),
                    10 => {
                        let old = host.modify_owned(|owned| mem::replace(&mut owned.id, n));
                        assert_eq!(old, state.owned.replace(n).unwrap_or(DEFAULT));
                    }
                    11 => {
                        let old = KEYED.modify(host, |keyed| mem::replace(keyed, maybe.map(|n| census.value(n))));
                        assert_eq!(old.map(|old| old.id), mem::replace(&mut state.keyed, maybe));
                    }
                    12 => {
                        assert_eq!(host.inspect_owned(|owned| owned.id), *state.owned.get_or_insert(DEFAULT));
                        assert_eq!(host.inspect_shared(|shared| shared.as_ref().map(|shared| shared.id)), state.shared);
                        assert_eq!(KEYED.inspect(host, |keyed| keyed.map(|keyed| keyed.id)), state.keyed);
                    }
                    13 => assert_eq!(host.inspect_cached(|cached| cached.id), *state.cached.get_or_insert(state.small)),
                    14 => assert_eq!(
                        [host.peek_lent(), host.peek_cached().as_ref(), host.peek_tried().as_ref()].map(|value| value.map(|value| value.id)),
                        [state.lent, state.cached, state.tried]
                    ),
                    _ if n % 4 == 0 => _ = (remove_all(host), *state = State { lent: state.lent, ..State::default() }),
                    _ => {}
                }
            }
        }
    };
}

modelled!(atomic, atomic);
modelled!(nonatomic, nonatomic);
modelled!(scoped, atomic, scoped);
modelled!(scoped_nonatomic, nonatomic, scoped);
modelled!(handle, atomic, [Id, handle]);
modelled!(handle_nonatomic, nonatomic, [Id, handle]);

/// A handle that, like the other hosts, can make values.
#[derive(Clone)]
struct Id(usize, Census);

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Id {}

impl Hash for Id {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl Deref for Id {
    type Target = Census;

    fn deref(&self) -> &Census {
        &self.1
    }
}

/// Some handles to hosts of one kind. Handles to one host share its state.
struct Population<H>(Vec<(H, Rc<RefCell<State>>)>);

/// What can be done to hosts of one kind.
struct Kind<'k, H> {
    new: &'k dyn Fn(&mut World) -> H,
    access: &'k dyn Fn(&H, &mut State, &mut World),
    copy_all: &'k dyn Fn(&H, &H),
    /// Whether a clone is the same host, as opposed to a copy of it.
    is_shared: bool,
    make_mut: Option<fn(&mut H)>,
    collect: &'k dyn Fn(),
}

impl<H: Clone> Population<H> {
    fn values(&self) -> usize {
        let is_first = |at: &usize| !self.0[..*at].iter().any(|(_, state)| Rc::ptr_eq(state, &self.0[*at].1));
        values(
            &(0..self.0.len()).filter(is_first).map(|at| self.0[at].1.borrow().clone()).collect::<Vec<_>>(),
        )
    }

    fn step(&mut self, kind: &Kind<'_, H>, world: &mut World) {
        if self.0.is_empty() || world.rng.u8(..12) == 0 {
            return self.0.push(((kind.new)(world), Rc::default()));
        }
        let (at, other) = (world.rng.usize(..self.0.len()), world.rng.usize(..self.0.len()));
        let (host, state) = &self.0[at];
        let copied = state.borrow().without_lazy();
        match world.rng.u8(..40) {
            0..5 => drop(self.0.swap_remove(at)),
            5 if kind.is_shared => self.0.push((host.clone(), state.clone())),
            5 => self.0.push((host.clone(), Rc::new(copied.into()))),
            6 => {
                (kind.copy_all)(host, &self.0[other].0);
                self.0[other].1.borrow_mut().copy_from(&copied);
            }
            7 => {
                if let Some(make_mut) = kind.make_mut {
                    make_mut(&mut self.0[at].0);
                    self.0[at].1 = Rc::new(copied.into());
                }
            }
            8 => {
                (kind.collect)();
                assert_eq!(world.census.alive(), self.values());
            }
            9 => {
                let at = world.rng.usize(..world.targets.len());
                world.targets[at] = None;
                world.targets.extend([0, 1].map(|_| Some(Arc::new(world.rng.u64(..)))));
            }
            _ => (kind.access)(host, &mut state.borrow_mut(), world),
        }
        assert!(world.census.alive() >= self.values(), "a value was dropped before its time");
    }
}

fn run<H: Clone>(kind: Kind<'_, H>) {
    for mut world in worlds() {
        let mut population = Population(Vec::new());
        (0..STEPS).for_each(|_| population.step(&kind, &mut world));
        drop(population);
        (kind.collect)();
        assert_eq!(world.census.alive(), 0);
    }
}

/// The first few keys that are used on `Rc`s are kept apart from the rest.
fn use_other_keys() {
    static OTHERS: [assoc_core::Key<u8>; 16] = [const { assoc_core::Key::new() }; 16];
    OTHERS.iter().for_each(|key| key.set(&Rc::new(0), Some(0)));
}

macro_rules! unscoped {
    ($($test:ident: $host:ident, $module:ident, $is_shared:expr, $make_mut:expr $(, $prepare:expr)?;)*) => {$(
        #[test]
        fn $test() {
            isolated(|| { $($prepare;)? run(Kind {
                new: &|world| $host::new(world.census.clone()),
                access: &|host, state, world| $module::access(host, state, world),
                copy_all: &copy_all,
                is_shared: $is_shared,
                make_mut: $make_mut,
                collect: &|| _ = $is_shared.then(collect),
            })});
        }
    )*};
}

unscoped! {
    arc: Arc, atomic, true, Some(|host| _ = make_mut(host));
    rc: Rc, nonatomic, true, Some(|host| _ = make_mut(host));
    arc_without_hints: Arc, atomic, true, Some(|host| _ = make_mut(host)), disable_hints();
    rc_after_other_keys: Rc, nonatomic, true, Some(|host| _ = make_mut(host)), use_other_keys();
    object: Object, atomic, false, None;
    local_object: LocalObject, nonatomic, false, None;
}

macro_rules! scoped {
    ($($shared:ident: $scope:ident, $pointer:ident, $module:ident;)*) => {$(
        #[test]
        fn $shared() {
            let scope = $scope::new();
            run(Kind {
                new: &|world| $pointer::new(world.census.clone()),
                access: &|host, state, world| $module::access(&scope.of_shared(host), state, world),
                copy_all: &|from, to| copy_all(&scope.of_shared(from), &scope.of_shared(to)),
                is_shared: true,
                make_mut: None,
                collect: &|| _ = scope.collect(),
            });
        }
    )*};
}

scoped! {
    scope_shared: Scope, Arc, scoped;
    local_scope_shared: LocalScope, Rc, scoped_nonatomic;
}

/// Borrowed hosts and handles cannot die, so `clear` takes the place of dropping them.
macro_rules! immortal {
    ($($test:ident: $scope:ident, $module:ident, $of:ident($host:expr);)*) => {$(
        #[test]
        fn $test() {
            for mut world in worlds() {
                let hosts: Vec<_> = (0..20).map(|at| Id(at, world.census.clone())).collect();
                let mut states = vec![State::default(); 20];
                let mut scope = $scope::new();
                for _ in 0..STEPS {
                    let (at, other) = (world.rng.usize(..20), world.rng.usize(..20));
                    match world.rng.u16(..500) {
                        0 => _ = (scope.clear(), states.fill(State::default())),
                        1..20 => {
                            copy_all(&scope.$of($host(&hosts[at])), &scope.$of($host(&hosts[other])));
                            let copied = states[at].clone();
                            states[other].copy_from(&copied);
                        }
                        _ => $module::access(&scope.$of($host(&hosts[at])), &mut states[at], &mut world),
                    }
                    assert_eq!(world.census.alive(), values(&states));
                }
                drop(scope);
                assert_eq!(world.census.alive(), 0);
            }
        }
    )*};
}

immortal! {
    scope_borrowed: Scope, scoped, of(Id::deref);
    local_scope_borrowed: LocalScope, scoped_nonatomic, of(Id::deref);
    scope_handle: Scope, handle, of_handle(Id::clone);
    local_scope_handle: LocalScope, handle_nonatomic, of_handle(Id::clone);
}
