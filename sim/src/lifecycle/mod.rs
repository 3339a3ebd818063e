//! Entities come, go, and are switched off and on: when a world is built, by an event, or by a host between ticks.

mod build;
mod connect;
mod creatures;
mod remove;
mod restore;
mod retool;
mod switch;

use cogline_ecs::{Entity, World};

pub(crate) use self::build::{build, build_one, build_part};
pub(crate) use self::creatures::{parts_of, prepare_for_creatures, restore_creatures};
pub(crate) use self::remove::remove;
pub(crate) use self::restore::restore;
pub(crate) use self::retool::retool;
pub(crate) use self::switch::{disable, enable};
use crate::alarm::{Alarm, Due};
use crate::catalog::Catalog;
use crate::clock::Clock;
use crate::inserters::{InserterAlarm, InserterDue};
use crate::production::{MachineAlarm, MachineDue};
use crate::resources::Resources;
use crate::slots::{Ledger, Ring, SlotId, Slots, Stock};
use crate::units::Tick;

/// An entity's ring; [`SlotId::NONE`] if it has no slots or is gone.
pub(crate) fn ring_of(world: &World, entity: Entity) -> SlotId {
    world.get::<Ring>(entity).map_or(SlotId::NONE, |ring| ring.first_slot)
}

/// Has an entity's machines and inserters looked at on the next occasion, after something else has changed them.
pub(crate) fn wake(world: &mut World, entity: Entity) {
    let now = world.the::<Clock>().now;
    if let Some((due, alarm)) = world.query::<(&mut MachineDue, &mut MachineAlarm)>().get_mut(entity) {
        (*due, *alarm) = machines_awake(now);
    }
    if let Some((due, alarm)) = world.query::<(&mut InserterDue, &mut InserterAlarm)>().get_mut(entity) {
        (*due, *alarm) = inserters_awake(now);
    }
}

fn machines_awake(now: Tick) -> (MachineDue, MachineAlarm) {
    (MachineDue(Due::at(now)), MachineAlarm(Alarm::ringing(now)))
}

fn inserters_awake(now: Tick) -> (InserterDue, InserterAlarm) {
    (InserterDue::at(now), InserterAlarm(Alarm::ringing(now)))
}

/// Lends the slots and the ledger outside a system.
pub(crate) fn with_stock<T>(world: &mut World, act: impl FnOnce(&World, &Stock) -> T) -> T {
    let (mut slots, mut ledger) = (world.take::<Slots>(), world.take::<Ledger>());
    let result = act(world, &Stock::new(&mut slots, &mut ledger, world.the(), &world.the::<Catalog>().content));
    world.insert_resource(slots);
    world.insert_resource(ledger);
    result
}
