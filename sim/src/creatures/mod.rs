//! Creatures: controllers and regions say who is there, brains and tasks write intent, and movement settles it.

pub mod brains;
pub(crate) mod controller;
mod describe;
mod lifecycle;
pub mod movement;
pub(crate) mod read;
mod regions;
mod sketch;
mod spec;
mod tasks;

use cogline_ecs::{IntoSystem, ResMut, Schedule, World};

use self::brains::BrainIndex;
use self::controller::Controllers;
pub(crate) use self::describe::describe;
pub(crate) use self::lifecycle::{admit, check_ground, check_room, dismiss, equip, parts_of, restore, saved_types};
use self::movement::{Body, Hopping, Intents};
pub(crate) use self::regions::Regions;
pub(crate) use self::sketch::{roles, sketch, walls};
pub(crate) use self::spec::CreatureSpec;
pub use self::spec::{BodySpec, BrainSpec, Breed, Ground, HopperSpec, LogSpec, Owner, RegionsSpec, Script, SpawnSpec};
use crate::base::clock::Clock;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::base::units::Tick;

pub(crate) fn add_systems(schedule: &mut Schedule, has_tasks: bool) {
    let is_time_to_think = |world: &World| brain_index(world).earliest_wake() <= world.expect_resource::<Clock>().now;
    schedule
        .add(brains::think.named("brains").only_when(is_time_to_think))
        .add(brains::remember.named("memories").only_when(|world| brain_index(world).has_new_memories()));
    if has_tasks {
        schedule.add(tasks::assign.named("logs")).add(tasks::carry.named("carriers"));
    }
    schedule
        .add(hop.named("hops").only_when(|world| world.expect_resource::<Intents>().has_hops()))
        .add(movement::apply_pushes.named("pushes").only_when(|world| world.expect_resource::<Intents>().has_pushes()))
        .add(movement::step_bodies.named("physics").only_when(has_bodies));
}

/// Settles the hops, and lets the brains whose hoppers have taken off rest until those land.
fn hop(mut hopping: Hopping, mut index: ResMut<BrainIndex>) {
    hopping.take_off();
    brains::rest(&mut index, &mut hopping.intents);
}

/// The first tick from `now` on in which a brain or a body may do something.
pub(crate) fn next_due(world: &World, now: Tick) -> Tick {
    let wake = brain_index(world).earliest_wake();
    if wake <= now || need_refresh(world) || has_bodies(world) { now } else { wake }
}

/// Whether parts may come, go, fall dormant or wake on this tick.
pub(crate) fn need_refresh(world: &World) -> bool {
    !brain_index(world).is_current()
        || world.resource::<Regions>().is_some()
        || world.resource::<Controllers>().is_some()
}

fn brain_index(world: &World) -> &BrainIndex {
    world.expect_resource()
}

/// Whether there are tasks, which are looked at on every tick.
pub(crate) fn has_tasks(world: &World) -> bool {
    !world.view::<&tasks::Log>().including_dormant().is_empty()
}

fn has_bodies(world: &World) -> bool {
    !world.view::<&Body>().is_empty()
}

/// Brings the index of brains, and who is dormant, up to date.
pub(crate) fn refresh(world: &mut World) -> Result<(), Error> {
    let has_regions = world.resource::<Regions>().is_some();
    if !has_regions && world.expect_resource::<BrainIndex>().is_current() {
        return Ok(());
    }
    let mut index = world.take_resource::<BrainIndex>();
    let outcome = if has_regions { regions::update(world, &mut index, tasks::on_duty) } else { index.refresh(world) };
    world.insert_resource(index);
    Ok(outcome?)
}
