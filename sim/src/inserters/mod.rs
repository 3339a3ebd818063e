//! Inserters move items from one ring of slots to another. Within a tick all drops come before all grabs.
//!
//! Most rings have one inserter that drops into them and one that takes from them, and those act on the spot, on
//! whichever thread visits them. Where several share an end they bid instead, and take their turns afterwards.

mod arm;
mod pass;

use cogline_ecs::{Component, IntoSystem, Query, Res, ResMut, Schedule};

use self::arm::{Drop, Grab, Step};
pub(crate) use self::arm::{Inserter, InserterKinds};
use crate::alarm::{Alarm, Bell, Due, Sleep};
use crate::clock::Clock;
use crate::slots::Slots;
use crate::units::{Tick, Tile};

/// When any of an entity's inserters next needs looking at, for the drops and for the grabs.
#[derive(Component, Clone, Copy, Debug)]
#[component(transient)]
pub(crate) struct InserterDue([Due; 2]);

impl InserterDue {
    pub fn at(now: Tick) -> Self {
        Self([Due::at(now); 2])
    }
}

/// What an entity's inserters wait for.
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
    schedule
        .add(pass::run::<Drop>.named("drop_items"))
        .add(wake_inserters)
        .add(pass::run::<Grab>.named("grab_items"))
        .add(take_grabbed_items);
}

/// Makes due the inserters at whose ends something has changed, this tick's drops included.
fn wake_inserters(
    mut inserters: Query<(&InserterAlarm, &mut InserterDue)>,
    (clock, sleep): (Res<Clock>, Res<Sleep>),
    mut slots: ResMut<Slots>,
) {
    slots.changes.advance();
    if sleep.0 {
        let (now, bell) = (Due::at(clock.now), Bell::new(clock.now, &slots.changes, *sleep));
        inserters.pick(move |(alarm, _)| bell.has_changed(&alarm.0)).par_for_each(|(_, due)| due.0[Grab::PASS] = now);
    }
}

/// Grabbed items leave their slots only now, so that every grab has seen the room as it stood after the drops.
fn take_grabbed_items(mut slots: ResMut<Slots>) {
    slots.keep_promises();
}
