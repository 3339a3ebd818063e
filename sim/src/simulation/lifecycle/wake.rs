//! Keeps alarms and balances right when something outside the factory's systems changes the world.

use cogline_ecs::{Entity, World};

use crate::base::resources::Resources;
use crate::buildings::KINDS;
use crate::factory::power::Balances;
use crate::factory::slots::Slots;

/// Writes out all that the systems have put off, so that the world shows the true state.
pub(crate) fn catch_up(world: &mut World) {
    for kind in KINDS {
        kind.catch_up(world);
    }
}

/// Comes before an entity is built, removed or switched.
pub(crate) fn prepare_edit(world: &mut World) {
    catch_up(world);
    world.expect_resource_mut::<Balances>().outdate();
}

/// Sets all alarms anew, with everything due.
pub(crate) fn wake_all(world: &mut World, sleeps: bool, tracks_status: bool) {
    let last = world.next_entity();
    world.expect_resource_mut::<Slots>().reset_alarms(sleeps, tracks_status, last);
    enrol(world, None);
}

/// Has an entity looked at on the next occasion, after it has been built or changed.
pub(super) fn wake(world: &mut World, entity: Entity) {
    let alarms = &world.expect_resource::<Slots>().alarms;
    if alarms.need_reset_for(entity) {
        let (sleeps, tracks_status) = (alarms.are_heeded(), alarms.tracks_status());
        wake_all(world, sleeps, tracks_status);
    } else {
        enrol(world, Some(entity));
    }
}

fn enrol(world: &mut World, only: Option<Entity>) {
    let mut slots = world.take_resource::<Slots>();
    for kind in KINDS {
        kind.enrol(world, only, &mut slots.alarms);
    }
    slots.close_enrolment();
    world.insert_resource(slots);
}
