//! When each ring last gained items and last gained room, for whatever sleeps until then.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use super::SlotId;

/// A tick has two periods, so a pass that runs on every tick has seen all that is older than this.
const RECENT_PERIODS: u16 = 2;

/// One kind of change to one ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Watch(u32);

impl Watch {
    /// A change to [`SlotId::NONE`], which never changes.
    pub const NOTHING: Self = Self(0);

    /// The ring has gained items.
    pub fn filled(ring: SlotId) -> Self {
        Self(ring.0 * 2)
    }

    /// The ring has gained room.
    pub fn emptied(ring: SlotId) -> Self {
        Self(ring.0 * 2 + 1)
    }

    /// The other change to the same ring.
    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// The period in which each change last happened. Periods wrap round, which makes an old change seem recent once in
/// a long while: a needless waking, and no more.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    period: u16,
    stamps: Vec<AtomicU16>,
}

impl Changes {
    /// Starts a period: at the start of a tick, and again when its grabs begin.
    pub fn advance(&mut self) {
        self.period = self.period.wrapping_add(1);
    }

    #[inline]
    pub fn note(&self, change: Watch) {
        self.stamps[change.0 as usize].store(self.period, Relaxed);
    }

    /// Whether it has happened since this point of the last tick, or a little earlier.
    #[inline(always)]
    pub fn is_recent(&self, change: Watch) -> bool {
        self.period.wrapping_sub(self.stamps[change.0 as usize].load(Relaxed)) <= RECENT_PERIODS
    }

    pub(super) fn fit(&mut self, slots: usize) {
        self.stamps.resize_with(slots * 2, || self.period.into());
    }
}

impl Clone for Changes {
    fn clone(&self) -> Self {
        Self { period: self.period, stamps: self.stamps.iter().map(|stamp| stamp.load(Relaxed).into()).collect() }
    }
}
