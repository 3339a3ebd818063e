//! What a removed entity held counts as consumed, and its slots go back to the free list.
//!
//! An inserter whose target is gone keeps its load. A removed stop is skipped, and with none left a vehicle parks.
//! A removed dock lets its vehicles go, those inside with no charge.

use ahash::AHashSet;
use cogline_ecs::{All, Entity, World};

use super::{creatures, ring_of};
use crate::alarm::Alarm;
use crate::clock::Clock;
use crate::entity::{Building, Disabled, SiteMap};
use crate::inserters::{Inserter, InserterAlarm};
use crate::power::{Capacitor, Demand};
use crate::resources::Resources;
use crate::slots::{End, Ledger, Sink, SlotId, Slots};
use crate::vehicles::{Dock, DockQueue, Stop, Vehicle};

/// Removes entities, and passes over those that are gone already.
pub(crate) fn remove(world: &mut World, entities: &[Entity]) {
    let (mut rings, mut buildings, mut vehicles) = (AHashSet::default(), AHashSet::default(), AHashSet::default());
    for &entity in entities {
        let ring = ring_of(world, entity);
        if ring != SlotId::NONE && world.the::<Slots>().traits(ring).has_inserters() {
            rings.insert(ring);
        }
        if let Some(&Building { at, size }) = world.get(entity) {
            world.the_mut::<SiteMap>().0.remove(at, size);
            buildings.insert(entity);
        }
        if world.has::<Vehicle>(entity) {
            vehicles.insert(entity);
        }
        creatures::dismiss(world, entity);
        dismantle(world, entity, ring);
    }
    if !rings.is_empty() {
        detach_inserters(world, &rings);
    }
    if !buildings.is_empty() {
        skip_stops(world, &buildings);
    }
    if !vehicles.is_empty() {
        let stays = |vehicle: &Entity| !vehicles.contains(vehicle);
        world.query::<&mut DockQueue>().for_each(|queue| queue.vehicles.retain(stays));
        world.query::<&mut Dock>().for_each(|dock| dock.inside.retain(stays));
    }
}

fn dismantle(world: &mut World, entity: Entity, ring: SlotId) {
    let in_slots = world.the::<Slots>().ring(ring).map(|slot| (slot.item(), slot.count()));
    let in_hands = world.instances::<Inserter>(entity).iter().map(|inserter| (inserter.hand.item, inserter.hand.count));
    for (item, count) in in_slots.chain(in_hands).filter(|&(_, count)| count > 0) {
        world.the::<Ledger>().consume(item, count.into());
    }
    for sink in world.instances::<Sink>(entity).to_vec() {
        world.the_mut::<Ledger>().close_account(sink.slot);
    }
    world.the_mut::<Slots>().free_ring(ring);
    if let Some(capacitor) = world.get::<Capacitor>(entity).filter(|_| !world.has::<Disabled>(entity)) {
        world.the::<Demand>().disconnect(capacitor);
    }
    // The only error is that it is gone already.
    _ = world.despawn(entity);
}

/// Leaves no inserter pointing at slots that another entity may get.
fn detach_inserters(world: &mut World, rings: &AHashSet<SlotId>) {
    let now = world.the::<Clock>().now;
    world.query::<(&mut Inserter, &mut InserterAlarm)>().for_each(|(inserter, alarm)| {
        for end in [&mut inserter.source, &mut inserter.target].into_iter().filter(|end| rings.contains(&end.ring)) {
            (*end, alarm.0) = (End::of(SlotId::NONE), Alarm::ringing(now));
        }
    });
}

fn skip_stops(world: &mut World, buildings: &AHashSet<Entity>) {
    let now = world.the::<Clock>().now;
    world.query::<(&mut Vehicle, All<&mut Stop>, Option<&Disabled>)>().for_each(|(vehicle, route, disabled)| {
        route.iter_mut().filter(|stop| buildings.contains(&stop.building)).for_each(Stop::forget);
        // For a disabled vehicle, time stands at the tick on which it was disabled.
        vehicle.skip_removed_stop(route, disabled.map_or(now, |disabled| disabled.since));
    });
}
