//! Which handles are the same host, and which declarations are the same property.

use std::any::Any;
use std::fmt::Debug;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use assoc_core::{Key, Object, category, policy};

#[category]
trait Marked {
    #[property(assign)]
    fn mark(&self) -> u32;
}

#[test]
fn a_new_host_never_inherits_a_dead_ones_value() {
    for round in 1..=20 {
        Arc::new(0_u64).set_mark(round);
        Rc::new(0_u64).set_mark(round);
        let fresh: Vec<_> = (0..2000_u64).map(|n| (Arc::new(n), Rc::new(n))).collect();
        assert!(fresh.iter().all(|(arc, rc)| arc.mark() + rc.mark() == 0));
        assoc_core::collect();
    }
}

#[test]
fn coercions_in_different_crates_share_one_value() {
    let host = Arc::new(7_u64);
    let (here, there): (Arc<dyn Debug>, _) = (host.clone(), edition_2021::as_debug(host.clone()));
    here.set_mark(5);
    assert_eq!((there.mark(), host.mark()), (5, 5));

    let any: Arc<dyn Any + Send + Sync> = host;
    assert_eq!((any.mark(), any.downcast::<u64>().unwrap().mark()), (5, 5));
    let array = Arc::new([1_u8; 300]);
    array.set_mark(6);
    assert_eq!((array as Arc<[u8]>).mark(), 6);
    let text = Arc::<str>::from("some text");
    text.set_mark(7);
    assert_eq!(Arc::<[u8]>::from(text).mark(), 7);
}

macro_rules! lookalikes {
    ($($name:ident $setter:ident $key:ident)*) => {
        #[category(u8)]
        trait Lookalikes {
            $(#[property(assign)] fn $name(&self) -> u32;)*
        }

        #[test]
        fn properties_and_keys_of_one_type_never_merge() {
            $(static $key: Key<u32, policy::Assign> = Key::named("same");)*
            let (host, mut next) = (Arc::new(0), 1..);
            $(
                host.$setter(next.next().unwrap());
                $key.set(&host, next.next());
            )*
            assert_eq!([$(host.$name(), $key.get(&host).unwrap()),*].to_vec(), (1..=100).collect::<Vec<_>>());
        }
    };
}

lookalikes! {
    p0 set_p0 K0  p1 set_p1 K1  p2 set_p2 K2  p3 set_p3 K3  p4 set_p4 K4
    p5 set_p5 K5  p6 set_p6 K6  p7 set_p7 K7  p8 set_p8 K8  p9 set_p9 K9
    p10 set_p10 K10  p11 set_p11 K11  p12 set_p12 K12  p13 set_p13 K13  p14 set_p14 K14
    p15 set_p15 K15  p16 set_p16 K16  p17 set_p17 K17  p18 set_p18 K18  p19 set_p19 K19
    p20 set_p20 K20  p21 set_p21 K21  p22 set_p22 K22  p23 set_p23 K23  p24 set_p24 K24
    p25 set_p25 K25  p26 set_p26 K26  p27 set_p27 K27  p28 set_p28 K28  p29 set_p29 K29
    p30 set_p30 K30  p31 set_p31 K31  p32 set_p32 K32  p33 set_p33 K33  p34 set_p34 K34
    p35 set_p35 K35  p36 set_p36 K36  p37 set_p37 K37  p38 set_p38 K38  p39 set_p39 K39
    p40 set_p40 K40  p41 set_p41 K41  p42 set_p42 K42  p43 set_p43 K43  p44 set_p44 K44
    p45 set_p45 K45  p46 set_p46 K46  p47 set_p47 K47  p48 set_p48 K48  p49 set_p49 K49
}

#[test]
fn one_name_in_two_categories_is_two_properties() {
    #[category]
    trait Other {
        #[property(assign)]
        fn mark(&self) -> u32;
    }

    let host = Arc::new(0);
    Marked::set_mark(&host, 1);
    Other::set_mark(&host, 2);
    assert_eq!((Marked::mark(&host), Other::mark(&host)), (1, 2));
}

#[test]
fn a_thousand_keys_fit_on_one_host() {
    let keys: &[Key<usize>] = (0..1000).map(|_| Key::new()).collect::<Vec<_>>().leak();
    let (arc, object) = (Arc::new(0), Object::new(0));
    for (n, key) in keys.iter().enumerate() {
        assert_eq!((key.replace(&arc, Some(n)), key.replace(&object, Some(n + 1))), (None, None));
    }
    assert!(
        keys.iter().enumerate().all(|(n, key)| (key.get(&arc), key.get(&object)) == (Some(n), Some(n + 1)))
    );
    assert_eq!(assoc_core::describe(&arc).len(), 1000);
    // Keeps the leak checker from reporting the keys.
    static KEYS: std::sync::OnceLock<&[Key<usize>]> = std::sync::OnceLock::new();
    KEYS.set(keys).unwrap();
}

#[test]
fn every_route_to_a_host_reaches_the_same_value() {
    struct Handle(Arc<u8>);

    impl Deref for Handle {
        type Target = Arc<u8>;

        fn deref(&self) -> &Arc<u8> {
            &self.0
        }
    }

    let host = Arc::new(0);
    let twice_borrowed = &&host;
    host.clone().update_mark(|n| n + 1);
    twice_borrowed.update_mark(|n| n + 1);
    Handle(host.clone()).update_mark(|n| n + 1);
    Arc::downgrade(&host).upgrade().unwrap().update_mark(|n| n + 1);
    assert_eq!(host.mark(), 4);
}

fn assert_distinct_as_ptr_eq_says<T: ?Sized>(hosts: Vec<Arc<T>>) {
    hosts.iter().for_each(|host| host.reset_mark());
    hosts.iter().for_each(|host| _ = host.update_mark(|n| n + 1));
    for host in &hosts {
        assert_eq!(host.mark() as usize, hosts.iter().filter(|other| Arc::ptr_eq(host, other)).count());
    }
}

#[test]
fn empty_and_over_aligned_values_are_hosts() {
    #[repr(align(4096))]
    struct Aligned<T>(T);

    assert_distinct_as_ptr_eq_says((0..100).map(|_| Arc::new(())).collect());
    assert_distinct_as_ptr_eq_says((0..100).map(|_| Arc::<str>::from("")).collect());
    assert_distinct_as_ptr_eq_says((0..100).map(|_| Arc::new(Aligned(()))).collect());
    assert_distinct_as_ptr_eq_says((0..100).map(|_| Arc::new(Aligned(1))).collect());
}

#[test]
fn hosts_of_every_size_are_distinct() {
    let lens = (0..600).chain((10..22).flat_map(|bits| [(1 << bits) - 17, (1 << bits) - 16, 1 << bits]));
    assert_distinct_as_ptr_eq_says(
        lens.flat_map(|len| [0, 1].map(|byte| Arc::<[u8]>::from(vec![byte; len]))).collect(),
    );
}

#[test]
fn each_instantiation_has_its_own_values() {
    #[category(Vec<T>)]
    trait Favourite<T: Clone + Send> {
        #[property]
        fn favourite(&self) -> Option<T>;
    }

    #[category(u8)]
    trait Slotted<Tag, const N: usize> {
        #[property(assign)]
        fn slot(&self) -> usize;
    }

    let (numbers, words) = (Arc::new(vec![1]), Arc::new(vec!["a"]));
    numbers.set_favourite(Some(2));
    assert_eq!(words.replace_favourite(Some("b")), None);
    assert_eq!((numbers.favourite(), words.favourite()), (Some(2), Some("b")));

    let host = Arc::new(0);
    macro_rules! check {
        ($($n:literal)*) => {
            $(Slotted::<u8, $n>::set_slot(&host, $n); Slotted::<i8, $n>::set_slot(&host, 100 + $n);)*
            $(assert_eq!((Slotted::<u8, $n>::slot(&host), Slotted::<i8, $n>::slot(&host)), ($n, 100 + $n));)*
        };
    }
    check!(1 2 3 4 5 6 7 8 9 10);
}
