//! What a mover holds: its place in a ring, and the items in its hand.
//!
//! Whoever moves items remembers the slot that it used last, and walks the ring from there. After a source, input or
//! output slot it starts next time from the following one, so that an entity's instances take turns.

use cogline_ecs::Reflect;

use super::filter::Role;
use super::id::SlotId;
use super::slot::Slot;
use crate::base::content::ItemId;

/// A ring, and where to start in it.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct End {
    pub ring: SlotId,
    pub slot: SlotId,
}

impl End {
    pub fn of(ring: SlotId) -> Self {
        Self { ring, slot: ring }
    }

    /// Whether it is on a belt. Its slot is then none, and its ring is no ring but names the belt.
    #[inline(always)]
    pub fn is_on_belt(self) -> bool {
        self.ring.is_belt()
    }

    #[inline(always)]
    pub(super) fn remember(&mut self, used: &Slot, role: Role) {
        self.slot = if matches!(role, Role::Source | Role::Input | Role::Output) { used.next } else { used.id };
    }
}

/// Items on their way.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hand {
    pub item: ItemId,
    pub count: u16,
}

impl Hand {
    pub const EMPTY: Self = Self { item: ItemId::NONE, count: 0 };
}
