//! Items that have been grabbed, but still take up room until all grabs of the tick are decided.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering::Relaxed};

use cogline_ecs::prefetch;

use super::id::SlotId;
use crate::base::bit_set::BitSet;
use crate::base::parallel;
use crate::base::sharing::{Company, Sharing};

/// Slots that are searched for promises together. Their counts fill half a cache line.
const RUN: usize = 16;

/// The promises of one tick.
#[derive(Debug, Default)]
pub(super) struct Promises {
    /// By slot.
    counts: Vec<AtomicU16>,
    /// By ring, whether any of its slots has a promise.
    rings: Vec<AtomicBool>,
    /// The runs in which either has anything.
    runs: BitSet,
    list: Vec<usize>,
}

impl Promises {
    pub fn fit(&mut self, slots: usize) {
        self.counts.resize_with(slots.next_multiple_of(RUN), AtomicU16::default);
        self.rings.resize_with(slots.next_multiple_of(RUN), AtomicBool::default);
        self.runs.fit(slots.div_ceil(RUN));
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    #[inline(always)]
    pub fn prefetch(&self, slot: SlotId) {
        prefetch(self.counts.as_ptr().wrapping_add(slot.index()));
    }

    #[inline(always)]
    pub fn count(&self, slot: SlotId) -> u16 {
        self.counts[slot.index()].load(Relaxed)
    }

    #[inline(always)]
    pub fn add(&self, slot: SlotId, count: u16) {
        self.counts[slot.index()].store(self.count(slot) + count, Relaxed);
    }

    /// Ends a slot's promises, and gives their count.
    #[inline(always)]
    pub fn take(&self, slot: SlotId) -> u16 {
        let count = self.count(slot);
        self.counts[slot.index()].store(0, Relaxed);
        count
    }

    /// Leaves a slot's promises for [`keep`](Self::keep).
    #[inline(never)]
    pub fn defer(&self, ring: SlotId, slot: SlotId, company: Company) {
        self.rings[ring.index()].store(true, Relaxed);
        self.runs.insert(slot.index() / RUN, company);
        self.runs.insert(ring.index() / RUN, company);
    }

    /// Ends all promises. Gives each slot with its count, and each of their rings, in no order.
    pub fn keep(&mut self, sharing: &Sharing, take: impl Fn(SlotId, u16) + Sync, note_emptied: impl Fn(SlotId) + Sync) {
        let Self { counts, rings, runs, list } = self;
        list.clear();
        runs.drain(|run| list.push(run * RUN));
        let keep = |_, &first: &usize| {
            for (slot, (count, has_promise)) in (first..).zip(counts[first..][..RUN].iter().zip(&rings[first..])) {
                if count.load(Relaxed) > 0 {
                    take(SlotId(slot as u32), count.load(Relaxed));
                    count.store(0, Relaxed);
                }
                if has_promise.load(Relaxed) {
                    note_emptied(SlotId(slot as u32));
                    has_promise.store(false, Relaxed);
                }
            }
        };
        sharing.run(list.len(), &mut || parallel::for_each(list, |_| {}, keep));
    }
}
