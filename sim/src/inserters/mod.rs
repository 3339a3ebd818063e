//! Inserters move items from one ring of slots to another. Within a tick all drops come before all grabs.
//!
//! Most rings have one inserter that drops into them and one that takes from them, and those act on the spot, on
//! whichever thread visits them. Where several share an end they bid instead, and take their turns afterwards.

mod arm;
mod pass;

use cogline_ecs::{Component, ResMut, Schedule};

use self::arm::{Drop, Grab};
pub(crate) use self::arm::{Inserter, InserterKinds};
use crate::alarm::Alarm;
use crate::slots::Slots;
use crate::units::Tile;

/// When any of an entity's inserters next needs looking at.
#[derive(Component, Clone, Copy, Debug)]
#[component(transient)]
pub(crate) struct InserterAlarm(pub Alarm);

/// The tiles that an inserter with `facing` reaches, so that it notices a building that is put there later.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "reach", multi)]
pub(crate) struct Reach {
    /// Which of the entity's inserters.
    pub inserter: u32,
    pub from: Tile,
    pub to: Tile,
}

pub(crate) fn add_systems(schedule: &mut Schedule) {
    use cogline_ecs::IntoSystem;
    schedule
        .add(pass::run::<Drop>.named("drop_items"))
        .add(begin_grabs)
        .add(pass::run::<Grab>.named("grab_items"))
        .add(take_grabbed_items);
}

fn begin_grabs(mut slots: ResMut<Slots>) {
    slots.changes.advance();
}

/// Grabbed items leave their slots only now, so that every grab has seen the room as it stood after the drops.
fn take_grabbed_items(mut slots: ResMut<Slots>) {
    slots.keep_promises();
}
