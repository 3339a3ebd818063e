//! Vehicles drive straight between their stops, round their route for ever, at most one stop a tick. At a stop they
//! unload and then load, at once; at one with a dock they then queue.
//!
//! A removed stop is skipped, and with none left a vehicle parks. A removed dock lets its vehicles go, those inside
//! with no charge.

mod arrival;
mod cargo;
mod dock;
mod drive;
mod fleet;
mod sketch;
mod spec;

use std::collections::BTreeSet;

use ahash::AHashSet;
use cogline_ecs::snapshot::Loader;
use cogline_ecs::{All, Entity, IntoSystem, Schedule, World};

use self::dock::{Dock, DockQueue};
use self::drive::{Stop, TILE, Vehicle};
use self::fleet::Territories;
pub(super) use self::sketch::sketch;
pub use self::spec::{BatterySpec, DockSpec, StopSpec, VehicleSpec};
use crate::base::clock::Clock;
use crate::base::content::ItemId;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::base::units::{Tick, Tile};
use crate::factory::alarms::{Alarms, Pass};
use crate::factory::links::Profile;
use crate::factory::ports::{Change, Mover, Port, Repair};
use crate::factory::slots::{End, Slots};
use crate::factory::{
    Disabled, EntityText, Kind, Metric, MetricSink, Phase, Placement, Survey, Unit, Verdict, Verifier, is_due,
    visit_holders,
};

pub(super) struct Vehicles;

impl Kind for Vehicles {
    fn add_systems(&self, phase: Phase, schedule: &mut Schedule) {
        if phase == Phase::Drive {
            schedule.add(arrival::arrive.only_when(|world| is_due(world, Pass::Arrive)));
            schedule.add(dock::serve_vehicles.only_when(has_docks));
        }
    }

    fn saved_types(&self, loader: Loader) -> Loader {
        loader.component::<Vehicle>().component::<Stop>().component::<Dock>().component::<DockQueue>()
    }

    fn verify(&self, verifier: &Verifier) -> Verdict {
        verifier.each::<Dock>("dock", &|dock, entity| verifier.owns(entity, &[dock.takes, dock.gives, dock.cell]))?;
        verifier.each::<Stop>("route", &|stop, _| {
            verifier.has_end(End::of(stop.ring)) && verifier.has_filter(stop.load) && verifier.has_filter(stop.unload)
        })?;
        verifier.each::<Vehicle>("vehicle", &|vehicle, entity| vehicle.fits(verifier.world.instances(entity)))
    }

    fn prepare(&self, world: &mut World) {
        world.insert_resource(Territories::default());
    }

    fn restore(&self, world: &mut World) -> Result<(), Error> {
        self.prepare(world);
        Ok(())
    }

    fn resume(&self, world: &mut World, entity: Entity, pause: Tick) {
        if let Some(vehicle) = world.get_mut::<Vehicle>(entity) {
            vehicle.postpone(pause);
        }
    }

    fn mover(&self) -> Option<&dyn Mover> {
        Some(self)
    }

    fn describe(&self, entity: &mut EntityText) {
        entity.reword("vehicle", &["from"], Unit::Point(TILE));
        entity.reword("vehicle", &["range_left", "range_of_a_cell"], Unit::Decimal(TILE));
        entity.reword("stop", &["at"], Unit::TILE);
        entity.reword("stop", &["load", "unload"], Unit::Filter);
        entity.expand::<Stop>("stop", &["ring"], |_, _| Vec::new());
        entity.reword("dock", &["takes", "gives", "cell"], Unit::OwnSlot);
    }

    fn is_in_use(&self, world: &World) -> bool {
        !world.view::<&Vehicle>().including_dormant().is_empty()
    }

    fn enrol(&self, world: &World, only: Option<Entity>, alarms: &mut Alarms) {
        visit_holders::<Vehicle>(world, only, &mut |entity, _| alarms.enrol(Pass::Arrive, entity));
    }

    fn needs_every_tick(&self, world: &World) -> bool {
        has_docks(world)
    }

    /// Takes vehicles out of the queue or the dock at their present stop.
    fn removing(&self, world: &mut World, entities: &[Entity]) {
        fleet::dismiss(world, entities);
        let station_of = |&entity: &Entity| Some(world.get::<Vehicle>(entity)?.stop(world.instances(entity))?.building);
        let stations: BTreeSet<Entity> = entities.iter().filter_map(station_of).collect();
        if stations.is_empty() {
            return;
        }
        let leaving: AHashSet<Entity> = entities.iter().copied().collect();
        for station in stations {
            if let Some(queue) = world.get_mut::<DockQueue>(station) {
                queue.vehicles.retain(|vehicle| !leaving.contains(vehicle));
            }
            for dock in world.instances_mut::<Dock>(station) {
                dock.inside.retain(|vehicle| !leaving.contains(vehicle));
            }
        }
    }

    fn metric(&self, world: &World, metric: Metric, only: Option<Entity>, each: &mut MetricSink) {
        if metric != Metric::Departures {
            return;
        }
        visit_holders::<Dock>(world, only, &mut |entity, docks| {
            each(entity, ItemId::NONE, docks.iter().map(|dock| dock.departures).sum());
        });
    }

    fn places(&self, world: &World, only: Option<Entity>, each: &mut dyn FnMut(Entity, Tile, Placement)) {
        visit_holders::<Vehicle>(world, only, &mut |entity, vehicles| {
            each(entity, vehicles[0].tile(world.instances(entity), own_time(world, entity)), Placement::Vehicle);
        });
    }

    fn profile(&self, world: &World, entity: Entity, profile: &mut Profile) {
        profile.is_vehicle = world.has::<Vehicle>(entity);
        let slots = world.expect_resource::<Slots>();
        for dock in world.instances::<Dock>(entity) {
            profile.docks.push((slots[dock.gives].item(), slots[dock.cell].item()));
        }
    }

    /// A dock brings one item of its store from outside, and takes another away.
    fn survey(&self, world: &World, survey: &mut Survey) {
        visit_holders::<Stop>(world, None, &mut |vehicle, stops| {
            for stop in stops.iter().filter(|stop| stop.building != Entity::NONE) {
                if stop.load != Stop::NOTHING {
                    survey.link(stop.building, vehicle);
                }
                if stop.unload != Stop::NOTHING {
                    survey.link(vehicle, stop.building);
                }
            }
        });
        let slots = world.expect_resource::<Slots>();
        visit_holders::<Dock>(world, None, &mut |entity, docks| {
            survey.supplies.extend(docks.iter().map(|dock| (entity, slots[dock.takes].item())));
            survey.outlets.push(entity);
        });
    }
}

impl Mover for Vehicles {
    fn ports(&self, world: &World, only: Option<Entity>, each: &mut dyn FnMut(Entity, Port)) {
        visit_holders::<Stop>(world, only, &mut |entity, route| {
            for stop in route {
                each(entity, Port::Entity(stop.building));
            }
        });
    }

    fn repair(&self, world: &mut World, entity: Entity, repair: &mut Repair) {
        let now = own_time(world, entity);
        let mut fleet = world.query::<(&mut Vehicle, All<&mut Stop>)>();
        let Some((vehicle, route)) = fleet.get_mut(entity) else { return };
        for stop in route.iter_mut() {
            match repair.change {
                Change::Moved { entity, new_ring, .. } if stop.building == entity => stop.ring = new_ring,
                Change::Removed { entities, .. } if entities.contains(&stop.building) => stop.forget(),
                _ => {}
            }
        }
        vehicle.skip_removed_stop(route, now);
    }

    /// Cargo lies in a vehicle's chests.
    fn held_items(&self, _: &World, _: Option<Entity>, _: &mut dyn FnMut(ItemId, u64)) {}
}

fn has_docks(world: &World) -> bool {
    !world.view::<&DockQueue>().is_empty()
}

/// For a disabled vehicle, time stands at the tick on which it was disabled.
fn own_time(world: &World, vehicle: Entity) -> Tick {
    world.get::<Disabled>(vehicle).map_or(world.expect_resource::<Clock>().now, |disabled| disabled.since)
}
