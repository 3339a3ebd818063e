//! Remembers which long rings have been found full or empty, so that a thousand inserters at one warehouse do not each
//! walk its thousand slots.
//!
//! A finding holds for one pass, and only in a pass in which no ring gains the room or the items that were looked for.
//! It saves time and never changes a result, so it does not matter which thread gets there first.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::id::SlotId;
use crate::base::content::{FilterId, ItemId};

/// A ring is worth remembering if it has more slots than this.
pub(super) const LONG_RING: usize = 32;
const PLACES: usize = 61;
/// A finding is a ring's 28 bits, and these for what it lacks and for the pass.
const LACK_BITS: u32 = 17;
const PASS_BITS: u32 = 19;

/// What a ring has been searched for in vain.
#[derive(Clone, Copy)]
pub(super) enum Lack {
    RoomFor(ItemId),
    ItemsOf(FilterId),
}

/// The number of a pass, or zero for one that remembers nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct PassNumber(u64);

/// The latest findings. Each has one place, and takes it over from any other.
#[derive(Debug)]
pub(super) struct Exhausted {
    latest_pass: AtomicU64,
    findings: [AtomicU64; PLACES],
}

impl Default for Exhausted {
    fn default() -> Self {
        Self { latest_pass: AtomicU64::new(0), findings: [const { AtomicU64::new(0) }; PLACES] }
    }
}

impl Exhausted {
    pub fn begin_pass(&self) -> PassNumber {
        let number = (self.latest_pass.fetch_add(1, Relaxed) + 1) % (1 << PASS_BITS);
        // The numbers start again, so the findings of the last round must go.
        if number == 0 {
            for finding in &self.findings {
                finding.store(0, Relaxed);
            }
        }
        PassNumber(number)
    }

    #[cold]
    #[inline(never)]
    pub fn note(&self, pass: PassNumber, ring: SlotId, lack: Lack) {
        let (place, finding) = self.locate(pass, ring, lack);
        place.store(finding, Relaxed);
    }

    #[cold]
    #[inline(never)]
    pub fn is_noted(&self, pass: PassNumber, ring: SlotId, lack: Lack) -> bool {
        let (place, finding) = self.locate(pass, ring, lack);
        pass.0 != 0 && place.load(Relaxed) == finding
    }

    fn locate(&self, pass: PassNumber, ring: SlotId, lack: Lack) -> (&AtomicU64, u64) {
        let lack = match lack {
            Lack::RoomFor(item) => u64::from(item.0),
            Lack::ItemsOf(filter) => 1 << u16::BITS | u64::from(filter.0),
        };
        let subject = u64::from(ring.0) << LACK_BITS | lack;
        (&self.findings[(subject % PLACES as u64) as usize], subject << PASS_BITS | pass.0)
    }
}
