//! The rings that only the entities of one shard reach. Their turns, promises and bells stay on its thread.

use std::cell::RefCell;

use super::array::Slots;
use super::id::SlotId;
use super::reader::SlotReader;
use crate::factory::alarms::{Alarms, Bell, Bookings, Peal, SlotChange};

/// What is left to do at those rings when all of a shard's entities have acted. It keeps its buffers for the next.
#[derive(Default)]
pub(crate) struct Neighbourhood {
    /// Whether no other shard takes part in the pass.
    pub is_all: bool,
    /// The ring and the slot of each promise.
    promises: RefCell<Vec<(SlotId, SlotId)>>,
    /// Lists of subscribers are loaded while the visits go on.
    peals: RefCell<Vec<Peal>>,
}

impl Neighbourhood {
    /// Whether a ring or a belt that one of the shard's inserters reaches is among them.
    #[inline(always)]
    pub fn has(&self, ring: SlotId, slots: &SlotReader) -> bool {
        self.is_all || !ring.is_belt() && slots.slot(ring).bell.is_heard_in_one_shard()
    }

    #[inline(always)]
    pub(super) fn note_promise(&self, ring: SlotId, slot: SlotId) {
        self.promises.borrow_mut().push((ring, slot));
    }

    /// Sees to it that those who wait for this change to the ring with this bell are woken.
    #[inline(always)]
    pub(super) fn note(&self, bell: &Bell, change: SlotChange, alarms: &Alarms) {
        if !bell.is_awaited(change) {
            return;
        }
        if bell.is_heard_in_one_shard() {
            self.peals.borrow_mut().push(alarms.ring_nearby(bell, change));
        } else {
            alarms.note(bell, change);
        }
    }

    /// Leaves the promises so far until the whole pass is over.
    pub fn put_off_promises(&mut self, slots: &Slots) {
        for (ring, slot) in self.promises.get_mut().drain(..) {
            slots.promises.note(ring, slot, slots.alarms.sharing.company());
        }
    }

    /// Keeps the promises, as [`Slots::keep_promises`] does, and wakes those whose bells have rung.
    #[inline]
    pub fn settle(&mut self, slots: &Slots, bookings: &mut Bookings) {
        for (ring, slot) in self.promises.borrow_mut().drain(..) {
            slots[slot].keep_promises();
            self.note(&slots[ring].bell, SlotChange::TAKEN, &slots.alarms);
        }
        for peal in self.peals.get_mut().drain(..) {
            bookings.answer(peal);
        }
    }
}
