//! The bells of rings, by the rings' ids. A belt has none, and whatever is asked of it does nothing.

use cogline_ecs::Entity;

use super::array::Slots;
use super::id::SlotId;
use crate::factory::alarms::{Bell, Pass, Watch};

impl Slots {
    /// Forgets all alarms, in a world with ids up to `last`. Every entity must then be enrolled again.
    pub fn reset_alarms(&mut self, are_heeded: bool, tracks_status: bool, last: Entity) {
        self.alarms.reset(are_heeded, tracks_status, last);
        self.slots.iter_mut().for_each(|slot| slot.bell = Bell::default());
    }

    /// Hangs the subscriptions of the entities that have just been enrolled on their bells.
    pub fn close_enrolment(&mut self) {
        self.alarms.close_enrolment(&mut self.slots, |slot| &mut slot.bell);
    }

    /// Has the ring's next such change wake those that have subscribed to it.
    #[inline(always)]
    pub fn watch(&self, ring: SlotId, watch: Watch) {
        if let Some(bell) = self.bell(ring) {
            bell.watch(watch, self.alarms.sharing.company());
        }
    }

    /// Replaces what a pass watches for at a ring, for the only subscriber of that pass, while it is the ring's writer.
    #[inline(always)]
    pub fn watch_own(&self, ring: SlotId, pass: Pass, watch: Watch) {
        if let Some(bell) = self.bell(ring) {
            bell.rewatch_alone(Watch::either(pass), watch);
        }
    }

    #[inline(always)]
    fn bell(&self, ring: SlotId) -> Option<&Bell> {
        self.slots.get(ring.index()).map(|slot| &slot.bell)
    }
}
