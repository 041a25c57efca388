//! An insert-only trie from a key's address to a block. Neither lookups nor inserts take a lock.
//!
//! A link is null, a block or a branch. It changes only from null to a block, and from a block to a
//! branch that holds that block, so a reader can never miss what has been inserted.
//!
//! Orderings: a link is written with release and read with acquire, which publishes the node.

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{Block, Heap, Kind};
use crate::release::Fault;
use crate::sync::{AtomicPtr, array_of, const_fn};

/// The golden ratio's fraction. Multiplying by it spreads any run of numbers evenly over the top bits.
pub(crate) const SPREAD: usize = (0x9e37_79b9_7f4a_7c15_u64 >> (64 - usize::BITS)) as usize | 1;

const DIGIT_BITS: u32 = 4;

/// Points to a node's first word: a block's kind, or null in a branch.
type Link = AtomicPtr<*const Kind>;

#[repr(C)]
struct Branch {
    no_kind: *const Kind,
    links: [Link; 1 << DIGIT_BITS],
}

enum Node<'t> {
    Empty,
    Block(Block),
    Branch(&'t Branch),
}

#[inline(always)]
fn follow(link: &Link) -> Node<'_> {
    let Some(node) = NonNull::new(link.load(Acquire)) else { return Node::Empty };
    // SAFETY: nodes live as long as the trie, and their first word never changes.
    unsafe {
        if node.read().is_null() { Node::Branch(node.cast().as_ref()) } else { Node::Block(Block(node)) }
    }
}

/// Multiplying by an odd number is one-to-one, so two keys differ in some digit.
#[inline(always)]
pub(crate) fn digit(kind: &Kind, depth: u32) -> usize {
    ptr::from_ref(kind).addr().wrapping_mul(SPREAD) << (depth * DIGIT_BITS) >> (usize::BITS - DIGIT_BITS)
}

/// Owns its blocks. Its own owner decides which threads may see them.
pub(crate) struct Associations(Link);

impl Associations {
    const_fn! {
        #[inline]
        pub(crate) fn new() -> Self {
            Self(AtomicPtr::new(ptr::null_mut()))
        }
    }

    #[inline(always)]
    pub(crate) fn find(&self, kind: &Kind) -> Option<Block> {
        let (mut link, mut depth) = (&self.0, 0);
        loop {
            let node = NonNull::new(link.load(Acquire))?;
            // SAFETY: as in `follow`, with the likely case first.
            let first_word = unsafe { node.read() };
            if ptr::eq(first_word, kind) {
                return Some(Block(node));
            }
            if !first_word.is_null() {
                return None;
            }
            // SAFETY: a null first word marks a branch.
            link = &unsafe { node.cast::<Branch>().as_ref() }.links[digit(kind, depth)];
            depth += 1;
        }
    }

    pub(crate) fn find_or_insert(&self, kind: &'static Kind) -> Block {
        let (mut link, mut depth) = (&self.0, 0);
        loop {
            match follow(link) {
                Node::Block(block) if block.is(kind) => return block,
                Node::Block(other) => Self::push_down(link, other, depth),
                Node::Branch(branch) => (link, depth) = (&branch.links[digit(kind, depth)], depth + 1),
                Node::Empty => {
                    let block = Block::new(kind, 0, &Heap);
                    if link.compare_exchange(ptr::null_mut(), block.0.as_ptr(), Release, Relaxed).is_ok() {
                        return block;
                    }
                    // SAFETY: the block was never shared.
                    unsafe { block.destroy(0, &Heap, &mut Fault::default()) };
                }
            }
        }
    }

    /// Replaces `block` with a branch that holds it, unless another thread does so first.
    fn push_down(link: &Link, block: Block, depth: u32) {
        let links = array_of![AtomicPtr::new(ptr::null_mut()); 1 << DIGIT_BITS];
        let mut branch = Box::new(Branch { no_kind: ptr::null(), links });
        branch.links[digit(block.kind(), depth)] = AtomicPtr::new(block.0.as_ptr());
        let branch = Box::into_raw(branch);
        if link.compare_exchange(block.0.as_ptr(), branch.cast(), Release, Relaxed).is_err() {
            // SAFETY: the branch was never shared, and dropping it does not touch the block.
            drop(unsafe { Box::from_raw(branch) });
        }
    }

    pub(crate) fn list(&self, blocks: &mut Vec<Block>) {
        fn visit(link: &Link, blocks: &mut Vec<Block>) {
            match follow(link) {
                Node::Empty => {}
                Node::Block(block) => blocks.push(block),
                Node::Branch(branch) => branch.links.iter().for_each(|link| visit(link, blocks)),
            }
        }
        visit(&self.0, blocks);
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.load(Relaxed).is_null()
    }
}

impl Drop for Associations {
    #[inline]
    fn drop(&mut self) {
        /// The link must belong to a trie that is being dropped.
        unsafe fn destroy(link: &Link, fault: &mut Fault) {
            match follow(link) {
                Node::Empty => {}
                // SAFETY: the trie owns its nodes, and nobody can borrow it any more.
                Node::Block(block) => unsafe { block.destroy(0, &Heap, fault) },
                // SAFETY: likewise.
                Node::Branch(_) => unsafe {
                    let branch = Box::from_raw(link.load(Relaxed).cast::<Branch>());
                    branch.links.iter().for_each(|link| destroy(link, fault));
                },
            }
        }
        if !self.is_empty() {
            // SAFETY: this is the drop.
            unsafe { destroy(&self.0, &mut Fault::default()) };
        }
    }
}

#[cfg(all(test, not(assoc_loom)))]
mod tests {
    use super::*;
    use crate::Key;

    /// So any two keys part ways before the digits run out.
    #[test]
    fn the_digits_spell_a_keys_whole_hash() {
        static KEY: Key<u8> = Key::new();
        let digits = (0..usize::BITS / DIGIT_BITS).map(|depth| digit(KEY.kind(), depth));
        let hash = ptr::from_ref(KEY.kind()).addr().wrapping_mul(SPREAD);
        assert_eq!(digits.fold(0, |spelt, digit| spelt << DIGIT_BITS | digit), hash);
    }
}
