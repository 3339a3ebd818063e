//! The single-writer rule: within a pass, each ring is changed by one job at most.
//!
//! Slots are changed by a load and then a store, so two jobs at one ring could lose or duplicate items by their timing.
//! A debug build checks the rule by job and not by thread, so that a small test on one thread finds a breach too.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::id::SlotId;

/// Names one job. The cell keeps it, and so its writer, from being shared between threads.
pub(super) struct WriterId(Cell<u64>);

/// Which job last changed each ring. A release build keeps nothing.
#[derive(Debug, Default)]
pub(super) struct Writers {
    by_ring: Vec<AtomicU64>,
    latest: AtomicU64,
    /// The latest job of earlier passes.
    before_this_pass: u64,
}

impl Writers {
    pub fn fit(&mut self, slots: usize) {
        if cfg!(debug_assertions) {
            self.by_ring.resize_with(slots, AtomicU64::default);
        }
    }

    pub fn begin_pass(&mut self) {
        self.before_this_pass = *self.latest.get_mut();
    }

    #[inline(always)]
    pub fn new_writer(&self) -> WriterId {
        let number = if cfg!(debug_assertions) { self.latest.fetch_add(1, Relaxed) + 1 } else { 0 };
        WriterId(number.into())
    }

    /// Makes it the id of a new job.
    #[inline(always)]
    pub fn renew(&self, writer: &WriterId) {
        if cfg!(debug_assertions) {
            writer.0.swap(&self.new_writer().0);
        }
    }

    #[inline(always)]
    pub fn claim(&self, ring: SlotId, writer: &WriterId) {
        if cfg!(debug_assertions) {
            let earlier = self.by_ring[ring.index()].swap(writer.0.get(), Relaxed);
            let is_free = earlier <= self.before_this_pass || earlier == writer.0.get();
            assert!(is_free, "two writers change ring {} in one pass: take turns at it", ring.0);
        }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    fn after_one_claim() -> Writers {
        let mut writers = Writers::default();
        writers.fit(3);
        writers.begin_pass();
        let writer = writers.new_writer();
        writers.claim(SlotId(1), &writer);
        writers.claim(SlotId(1), &writer);
        writers
    }

    #[test]
    fn another_writer_may_change_another_ring_or_the_same_in_a_later_pass() {
        let mut writers = after_one_claim();
        writers.claim(SlotId(2), &writers.new_writer());
        writers.begin_pass();
        writers.claim(SlotId(1), &writers.new_writer());
        assert_eq!(writers.by_ring[1].load(Relaxed), 3);
    }

    #[test]
    #[should_panic(expected = "two writers change ring 1")]
    fn a_second_writer_of_a_ring_in_one_pass_is_caught() {
        let writers = after_one_claim();
        writers.claim(SlotId(1), &writers.new_writer());
    }
}
