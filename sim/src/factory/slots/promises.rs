//! Items that have been grabbed, but still take up room until all grabs of the tick are decided.

use super::id::SlotId;
use super::slot::Slot;
use crate::base::bit_set::BitSet;
use crate::base::parallel;
use crate::base::sharing::Company;
use crate::factory::alarms::{Alarms, SlotChange};

/// Where the promises of this tick lie, apart from those that a [`Neighbourhood`](super::Neighbourhood) keeps.
#[derive(Debug, Default)]
pub(super) struct Promises {
    /// The slots that have any, and the first slots of their rings.
    slots: BitSet,
    rings: BitSet,
    list: Vec<usize>,
}

impl Promises {
    pub fn fit(&mut self, slots: usize) {
        self.slots.fit(slots);
        self.rings.fit(slots);
    }

    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    #[inline(never)]
    pub fn note(&self, ring: SlotId, slot: SlotId, company: Company) {
        self.slots.insert(slot.index(), company);
        self.slots.insert(ring.index(), company);
        self.rings.insert(ring.index(), company);
    }

    /// Ends all promises, and rings the bells of their rings.
    pub fn keep(&mut self, slots: &[Slot], alarms: &Alarms) {
        self.list.clear();
        self.slots.drain(|slot| self.list.push(slot));
        let keep = |_, &slot: &usize| {
            slots[slot].keep_promises();
            if self.rings.contains(slot) {
                alarms.note(&slots[slot].bell, SlotChange::TAKEN);
            }
        };
        alarms.sharing.run(self.list.len(), &mut || parallel::for_each(&self.list, |_| {}, keep));
        self.rings.drain(|_| {});
    }
}
