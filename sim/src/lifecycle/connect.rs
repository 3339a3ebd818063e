//! Points inserters and routes at other entities, once those exist.

use cogline_ecs::{All, Entity, World};

use super::ring_of;
use crate::alarm::Alarm;
use crate::blueprint::Placed;
use crate::clock::Clock;
use crate::entity::{Building, SiteMap};
use crate::error::Error;
use crate::inserters::{Inserter, InserterAlarm, Reach};
use crate::resources::Resources;
use crate::slots::{End, SlotId, Slots};
use crate::units::Tile;
use crate::vehicles::{Stop, Vehicle};

/// Connects a new entity to those that it names or faces.
pub(super) fn connect(world: &mut World, placed: &Placed) -> Result<(), Error> {
    let entity = placed.index.entity();
    for (instance, spec) in placed.spec.inserters.iter().enumerate() {
        let ends = placed.ends(spec.ends, &world.the::<SiteMap>().0);
        let [source, target] = ends.map(|end| end.map_or(SlotId::NONE, |end| ring_of(world, end.entity())));
        let inserter = &mut world.instances_mut::<Inserter>(entity)[instance];
        (inserter.source, inserter.target) = (End::of(source), End::of(target));
        let slots = world.the_mut::<Slots>();
        slots.note_taker(source);
        slots.note_dropper(target);
    }
    if let Some(spec) = &placed.spec.vehicle {
        let stops = spec.route.iter().map(|stop| {
            let building = placed.resolve(stop.stop).entity();
            match world.get::<Building>(building) {
                Some(site) => Stop::new(stop, building, site.at, ring_of(world, building)),
                None => Stop::new(stop, Entity::NONE, Tile::default(), SlotId::NONE),
            }
        });
        let (route, now): (Vec<_>, _) = (stops.collect(), world.the::<Clock>().now);
        if let Some(vehicle) = world.get_mut::<Vehicle>(entity) {
            vehicle.start(&route, now);
        }
        world.insert(entity, route)?;
    }
    Ok(())
}

/// Lets the inserters that face the tiles of a new building reach it.
pub(super) fn attach_facing_inserters(world: &mut World, entity: Entity, building: Building) {
    let (ring, now) = (ring_of(world, entity), world.the::<Clock>().now);
    let mut slots = world.take::<Slots>();
    world.query::<(&Reach, All<&mut Inserter>, &mut InserterAlarm)>().for_each(|(reach, inserters, alarm)| {
        let inserter = &mut inserters[reach.inserter as usize];
        if building.covers(reach.from) {
            (inserter.source, alarm.0) = (End::of(ring), Alarm::ringing(now));
            slots.note_taker(ring);
        }
        if building.covers(reach.to) {
            (inserter.target, alarm.0) = (End::of(ring), Alarm::ringing(now));
            slots.note_dropper(ring);
        }
    });
    world.insert_resource(slots);
}
