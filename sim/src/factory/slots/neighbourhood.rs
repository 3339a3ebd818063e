//! The rings that, in one pass, only the inserters of one shard reach. Their turns and promises stay on its thread.

use std::cell::RefCell;

use super::array::Slots;
use super::id::SlotId;
use crate::factory::alarms::SlotChange;

/// It keeps its buffer from shard to shard.
#[derive(Default)]
pub(crate) struct Neighbourhood {
    /// Whether no other shard takes part in the pass.
    pub is_all: bool,
    /// The ring and the slot of each promise.
    promises: RefCell<Vec<(SlotId, SlotId)>>,
}

impl Neighbourhood {
    /// Whether a ring or a belt that one of the shard's inserters reaches is among them.
    #[inline(always)]
    pub fn has(&self, ring: SlotId, slots: &Slots) -> bool {
        self.is_all || slots.is_heard_in_one_shard(ring)
    }

    #[inline(always)]
    pub(super) fn note_promise(&self, ring: SlotId, slot: SlotId) {
        self.promises.borrow_mut().push((ring, slot));
    }

    /// As [`Slots::keep_promises`], once all of the shard's inserters have acted and set their alarms.
    #[inline]
    pub fn keep_promises(&mut self, slots: &Slots) {
        for (ring, slot) in self.promises.get_mut().drain(..) {
            slots[slot].keep_promises();
            slots.alarms.note(&slots[ring].bell, SlotChange::TAKEN);
        }
    }
}
