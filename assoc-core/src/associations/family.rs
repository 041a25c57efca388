//! The keys of a generic category. Its one `static` is shared by every instantiation.

use std::any::TypeId;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::FixedState;

use super::{CategoryKey, Fields, Kind};

const CHAINS: usize = 8;

/// One key for each instantiation that has been used. The first of each chain needs no allocation.
pub struct KeyFamily {
    name: &'static str,
    chains: [OnceLock<Member>; CHAINS],
}

struct Member {
    category: TypeId,
    kind: Kind,
    next: OnceLock<Box<Member>>,
}

impl KeyFamily {
    pub const fn new(name: &'static str) -> Self {
        Self { name, chains: [const { OnceLock::new() }; CHAINS] }
    }

    #[inline(always)]
    pub fn key<C: Fields>(&'static self) -> &'static CategoryKey<C> {
        let category = TypeId::of::<C>();
        let chain = &self.chains[FixedState::default().hash_one(category) as usize % CHAINS];
        let member = match chain.get() {
            Some(member) if member.category == category => member,
            _ => self.find_or_add::<C>(chain),
        };
        // SAFETY: this member's kind came from a `CategoryKey<C>`, which is transparent over it.
        unsafe { &*(&raw const member.kind).cast() }
    }

    #[cold]
    fn find_or_add<C: Fields>(&self, chain: &'static OnceLock<Member>) -> &'static Member {
        let category = TypeId::of::<C>();
        let new =
            || Member { category, kind: CategoryKey::<C>::new(self.name).into_kind(), next: OnceLock::new() };
        let mut member = chain.get_or_init(new);
        while member.category != category {
            member = member.next.get_or_init(|| Box::new(new()));
        }
        member
    }
}
