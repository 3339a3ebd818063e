//! When an entity's inserters wake.

use cogline_ecs::{Component, Entity};

use crate::base::units::Tick;
use crate::factory::alarms::{Alarms, Bookings, Pass, Watch};
use crate::factory::slots::{End, SlotId, Slots};

/// Marks an entity with inserters. Snapshots name their tables by it.
#[derive(Component, Clone, Copy, Debug)]
#[component(transient)]
pub(crate) struct InserterDue;

/// Sets the alarms of one inserter.
pub(super) struct SleepPlan<'a, 'b> {
    pub entity: Entity,
    pub slots: &'a Slots,
    pub bookings: &'a mut Bookings<'b>,
}

impl SleepPlan<'_, '_> {
    /// Wakes the entity for its drops or its grabs after so many ticks; with zero, when that pass next runs.
    #[inline(always)]
    pub fn after(&mut self, pass: Pass, ticks: Tick) {
        self.bookings.book(pass, self.entity, ticks);
    }

    #[inline(always)]
    pub fn watch(&self, ring: SlotId, watch: Watch) {
        self.slots.watch(ring, watch);
    }
}

/// Enrols an entity for one of its inserters, which has these ends. A belt has no bell: it says how long to sleep.
pub(super) fn enrol(entity: Entity, source: End, target: End, alarms: &mut Alarms) {
    for pass in [Pass::Drop, Pass::Grab, Pass::INSERTER_TIMESHEETS] {
        alarms.enrol(pass, entity);
    }
    if !source.is_on_belt() {
        alarms.subscribe(entity, source.ring.index(), Watch::filled(Pass::Grab) | Watch::OFFER_CHANGED);
    }
    if !target.is_on_belt() {
        let at_target = Watch::emptied(Pass::Drop) | Watch::emptied(Pass::Grab) | Watch::ROOM_CHANGED;
        alarms.subscribe(entity, target.ring.index(), at_target);
    }
}
