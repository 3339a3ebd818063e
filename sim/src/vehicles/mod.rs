//! Vehicles drive straight between their stops, round their route for ever, at most one stop a tick. At a stop they
//! unload and then load, at once; at one with a dock they then queue.

mod cargo;
mod dock;
mod vehicle;

use cogline_ecs::{All, Entity, Query, Res, Schedule, Scratch, Without};

pub(crate) use self::dock::{Dock, DockQueue};
pub(crate) use self::vehicle::{Stop, TILE, Vehicle};
use crate::clock::Clock;
use crate::entity::Disabled;
use crate::slots::{Ring, Stock, StockParts};

pub(crate) fn add_systems(schedule: &mut Schedule) {
    schedule.add(arrive).add(dock::serve_vehicles);
}

type Fleet<'a> = (&'a mut Vehicle, All<&'a Stop>, Option<&'a Ring>, Entity);

/// Handles the vehicles whose drive ends on this tick, in order of id.
fn arrive(
    mut fleet: Query<Fleet, Without<Disabled>>,
    mut queues: Query<&mut DockQueue>,
    clock: Res<Clock>,
    mut stock: StockParts,
    mut arrivals: Scratch<Vec<Entity>>,
) {
    let (now, stock) = (clock.now, Stock::of(&mut stock));
    arrivals.clear();
    fleet.par_for_each_with(&mut *arrivals, |(vehicle, _, _, entity), arrivals| {
        if vehicle.arrives_on(now) {
            arrivals.send(entity);
        }
    });
    for &entity in arrivals.iter() {
        let Some((vehicle, route, cargo, _)) = fleet.get_mut(entity) else { continue };
        let stop = vehicle.arrive(route);
        if let Some(cargo) = cargo {
            cargo::exchange(cargo.first_slot, stop, &stock);
        }
        match queues.get_mut(stop.building) {
            Some(queue) => queue.vehicles.push_back(entity),
            None => vehicle.leave(route, now.next()),
        }
    }
}
