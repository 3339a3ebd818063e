//! Vehicles reach their stops.

use cogline_ecs::{All, Entity, Query, Res, Scratch, Without};

use super::cargo;
use super::dock::DockQueue;
use super::drive::{Stop, Vehicle};
use crate::base::clock::Clock;
use crate::base::units::Tick;
use crate::factory::alarms::Pass;
use crate::factory::slots::{Ring, SlotPass, SlotResources};
use crate::factory::{Disabled, Rounds};

type Fleet<'a> = (&'a mut Vehicle, All<&'a Stop>, Option<&'a Ring>);

/// Handles the vehicles whose drive ends on this tick, in order of id.
pub(super) fn arrive(
    mut fleet: Query<(Entity, Fleet), Without<Disabled>>,
    mut queues: Query<&mut DockQueue>,
    clock: Res<Clock>,
    mut resources: SlotResources,
    (mut rounds, mut arrivals): (Scratch<Rounds<Vec<Entity>>>, Scratch<Vec<Entity>>),
) {
    let now = clock.now;
    rounds.begin(Pass::Arrive, &mut resources.slots.alarms);
    rounds.visit_due_or_all(&mut fleet, &resources.slots.alarms, |entity, (vehicle, ..), bookings, arrived| {
        match vehicle.ticks_left(now) {
            Tick::ZERO => arrived.push(entity),
            ticks => bookings.book(Pass::Arrive, entity, ticks),
        }
    });
    rounds.gather(&mut arrivals);
    rounds.end(&mut resources.slots.alarms);
    let writer = SlotPass::of(&mut resources).writer();
    for entity in arrivals.drain(..) {
        let Some((_, (vehicle, route, cargo))) = fleet.get_mut(entity) else { continue };
        let stop = vehicle.arrive(route);
        if let Some(cargo) = cargo {
            cargo::exchange(cargo.first_slot, stop, &writer);
        }
        match queues.get_mut(stop.building) {
            Some(queue) => queue.vehicles.push_back(entity),
            None => {
                writer.ledger.listener.departed(entity, stop.building);
                vehicle.leave(route, now.next());
            }
        }
        writer.slots.alarms.wake(Pass::Arrive, entity);
    }
}
