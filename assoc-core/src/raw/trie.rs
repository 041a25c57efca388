//! A lock-free set that only grows, and whose members never move. It is one word while it is empty.
//!
//! Each node is a member, and one bit of a hash chooses between its two children. So the first
//! member is found at once, with no hashing.
//!
//! Orderings: linking a node releases it, and following a link acquires it.

use std::alloc::{self, Layout};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use foldhash::fast::FixedState;

use super::cell::MAX_ALIGN;
use crate::hint::{out_of_line, rarely};
use crate::panics::FirstPanic;
use crate::sync::{AtomicPtr, const_fn};

#[inline(always)]
pub(super) fn spread(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// A member that may be followed by more bytes in its allocation.
pub(super) trait Member {
    fn tail_size(&self) -> usize {
        0
    }

    /// Called once, as the member is dropped from a trie that it was linked into.
    fn release_tail(&mut self, _tail: NonNull<u8>, _panic: &mut FirstPanic) {}
}

impl<K, V> Member for (K, V) {}

#[repr(C, align(16))]
pub(super) struct Node<M> {
    children: [AtomicPtr<Self>; 2],
    member: M,
}

impl<M: Member> Node<M> {
    fn layout(member: &M) -> Layout {
        const { assert!(align_of::<Self>() >= MAX_ALIGN) };
        Layout::from_size_align(size_of::<Self>() + member.tail_size(), align_of::<Self>())
            .expect("a row is small")
    }

    /// # Safety
    ///
    /// The node came from `insert`, and nobody uses it again.
    unsafe fn free(node: NonNull<Self>, panic: &mut FirstPanic) {
        // SAFETY: passed on to the caller.
        unsafe {
            let layout = Self::layout(&node.as_ref().member);
            panic.catch(|| node.drop_in_place());
            alloc::dealloc(node.as_ptr().cast(), layout);
        }
    }
}

/// A member, and the bytes after it.
pub(super) type Found<'t, M> = (&'t M, NonNull<u8>);

/// The marker makes it `Sync` only if another thread may both add a member and share one.
pub(super) struct Trie<M: Member>(AtomicPtr<Node<M>>, PhantomData<std::sync::RwLock<M>>);

impl<M: Member> Trie<M> {
    const_fn! {
        pub(super) fn new() -> Self {
            Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
        }
    }

    #[inline(always)]
    fn follow(link: &AtomicPtr<Node<M>>) -> Option<(&Node<M>, NonNull<u8>)> {
        // SAFETY: a linked node lives as long as the trie, and its tail follows it.
        NonNull::new(link.load(Acquire)).map(|node| unsafe { (node.as_ref(), node.add(1).cast()) })
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.0.load(Relaxed).is_null()
    }

    /// The member, or else the empty link where it belongs.
    #[inline(always)]
    fn search(
        &self,
        hash: impl Fn() -> u64,
        is_it: impl Fn(&M) -> bool,
    ) -> Result<Found<'_, M>, &AtomicPtr<Node<M>>> {
        let (mut node, mut tail) = Self::follow(&self.0).ok_or(&self.0)?;
        if is_it(&node.member) {
            return Ok((&node.member, tail));
        }
        rarely();
        let mut hash = hash();
        loop {
            hash = hash.rotate_left(1);
            let link = &node.children[hash as usize & 1];
            (node, tail) = Self::follow(link).ok_or(link)?;
            if is_it(&node.member) {
                return Ok((&node.member, tail));
            }
        }
    }

    #[inline(always)]
    pub(super) fn find(&self, hash: impl Fn() -> u64, is_it: impl Fn(&M) -> bool) -> Option<Found<'_, M>> {
        self.search(hash, is_it).ok()
    }

    #[inline(always)]
    pub(super) fn get_or_insert(
        &self,
        hash: impl Fn() -> u64,
        is_it: impl Fn(&M) -> bool,
        new: impl FnOnce() -> M,
    ) -> &M {
        self.find(&hash, &is_it)
            .unwrap_or_else(|| out_of_line(move || self.insert(hash, is_it, new(), |_| {})))
            .0
    }

    /// Adds `member`, unless another thread is first. `init` prepares its tail.
    #[inline]
    pub(super) fn insert(
        &self,
        hash: impl Fn() -> u64,
        is_it: impl Fn(&M) -> bool,
        member: M,
        init: impl FnOnce(NonNull<u8>),
    ) -> Found<'_, M> {
        let layout = Node::layout(&member);
        // SAFETY: the layout is not empty, and begins with room for the node. A node that loses the
        // race was never shared, and one that wins lives as long as the trie.
        unsafe {
            let node =
                NonNull::new(alloc::alloc(layout)).unwrap_or_else(|| alloc::handle_alloc_error(layout));
            let node = node.cast::<Node<M>>();
            node.write(Node { children: [(); 2].map(|()| AtomicPtr::new(ptr::null_mut())), member });
            init(node.add(1).cast());
            loop {
                match self.search(&hash, &is_it) {
                    Ok(first) => {
                        Node::free(node, &mut FirstPanic::default());
                        return first;
                    }
                    Err(link)
                        if link.compare_exchange(ptr::null_mut(), node.as_ptr(), AcqRel, Acquire).is_ok() =>
                    {
                        return (&node.as_ref().member, node.add(1).cast());
                    }
                    Err(_) => {}
                }
            }
        }
    }

    pub(super) fn for_each<'t>(&'t self, mut visit: impl FnMut(Found<'t, M>)) {
        let mut links = vec![&self.0];
        while let Some(link) = links.pop() {
            if let Some((node, tail)) = Self::follow(link) {
                visit((&node.member, tail));
                links.extend(&node.children);
            }
        }
    }

    /// # Safety
    ///
    /// Nobody uses the link, or the nodes below it, again.
    unsafe fn free_below(link: &AtomicPtr<Node<M>>, panic: &mut FirstPanic) {
        let Some(mut node) = NonNull::new(link.load(Relaxed)) else { return };
        // SAFETY: passed on to the caller.
        unsafe {
            let tail = node.add(1).cast();
            node.as_mut().member.release_tail(tail, panic);
            node.as_ref().children.iter().for_each(|child| Self::free_below(child, panic));
            Node::free(node, panic);
        }
    }
}

impl<M: Member> Drop for Trie<M> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this is the last use.
        unsafe { Self::free_below(&self.0, &mut FirstPanic::default()) };
    }
}
