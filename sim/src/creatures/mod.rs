//! The creatures' part of a tick: controllers and regions say who is there, brains and tasks write intent, and
//! movement settles it.

mod players;

use cogline_ecs::{IntoSystem, Schedule, World};

use crate::brains::{self, Assembly};
use crate::error::Error;
use crate::regions::{self, Regions};
use crate::resources::Resources;
use crate::{movement, tasks};

/// Adds the one system that needs the whole world. It goes ahead of the factory's, so that the rest can run beside them.
pub(crate) fn add_muster(schedule: &mut Schedule) {
    schedule.add(muster.named("creatures"));
}

pub(crate) fn add_systems(schedule: &mut Schedule) {
    schedule
        .add(brains::think.named("brains"))
        .add(brains::remember.named("memories"))
        .add(tasks::assign.named("logs"))
        .add(tasks::carry.named("carriers"))
        .add(movement::take_off.named("hops"))
        .add(movement::apply_pushes.named("pushes"))
        .add(movement::step_bodies.named("physics"));
}

fn muster(world: &mut World) -> Result<(), Error> {
    players::come_and_go(world)?;
    let has_regions = world.resource::<Regions>().is_some();
    if has_regions || !world.the::<Assembly>().is_current() {
        let mut assembly = world.take::<Assembly>();
        let outcome = if has_regions { regions::update(world, &mut assembly) } else { assembly.refresh(world) };
        world.insert_resource(assembly);
        outcome?;
    }
    Ok(())
}
