//! How rows are arranged for each kind of host, and which shard and hint an address leads to.

use super::hints::UNBOUNDED;

pub(super) const CHUNK: usize = 64;
pub(super) const SCOPED_WIDTH: usize = 16;
pub(crate) const SHARDS: usize = 16;

/// Allocators keep `Arc`s and `Rc`s at least this many bytes apart, but for the very smallest.
pub(super) const SHARED_SPACING: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// How many places are tried for a hint.
    pub(super) window: usize,
    /// The rows in a block, and so in the first chunk.
    pub(super) width: usize,
    /// Hosts in one region of `1 << region` bytes share a shard.
    region: u32,
    /// Places among the hints for each byte of address, as a fraction of `1 << 32`.
    scale: u64,
    /// Whether one thread does all the writing.
    pub(super) is_local: bool,
}

/// A little more than one place for each host. An exact one would send hosts that lie a power of two
/// apart to the same few places.
const fn scale(spacing: usize) -> u64 {
    (0x1_091b_6a4d / if spacing == 0 { 1 } else { spacing as u64 }) | 1
}

impl Plan {
    /// There is a table to ask about those that have no hint.
    pub(super) const ARCS: Self =
        Self { window: 8, width: CHUNK, region: 20, scale: scale(SHARED_SPACING), is_local: false };
    pub(super) const RCS: Self = Self { window: UNBOUNDED, ..Self::ARCS };

    /// For hosts that are mostly `spacing` bytes apart, or more. A scope should be cheap to make. With
    /// no threads to keep apart, a local one has shards only so as to take more hosts.
    pub(super) const fn scoped(is_local: bool, spacing: usize) -> Self {
        let region = if is_local { 27 } else { Self::ARCS.region };
        Self { window: UNBOUNDED, width: SCOPED_WIDTH, region, scale: scale(spacing), is_local }
    }

    /// Neighbours get neighbouring hints, so a pass in the order of allocation reads those in order too.
    #[inline(always)]
    pub(super) fn hash(self, id: usize) -> u64 {
        (id as u64).wrapping_mul(self.scale)
    }

    #[inline(always)]
    pub(super) fn shard_of(self, id: usize) -> usize {
        (((id >> self.region) as u32).wrapping_mul(0x9e37_79b9) >> (u32::BITS - SHARDS.ilog2())) as usize
    }

    /// A bit for each row that a chunk has. Small ones use only some of their row numbers.
    #[inline]
    pub(super) fn rows_of(self, chunk: usize) -> u64 {
        u64::MAX >> (CHUNK - (self.width << chunk.min(2)).min(CHUNK))
    }
}

/// Neighbours share a shard. So a few hosts fill few shards, a pass in allocation order stays in the
/// cache, and threads, which allocate far apart, seldom meet.
#[inline(always)]
pub(crate) fn shard_of(id: usize) -> usize {
    Plan::ARCS.shard_of(id)
}
