//! Hoppers, bodies and the parts of brains come and go, and what is derived from them keeps up.

use std::mem::take;
use std::sync::Arc;

use cogline_ecs::{Entity, EntityBuilder, With, World};

use crate::blueprint::{Blueprint, EntitySpec, Owner, Placed};
use crate::brains::{Assembly, BrainId, BrainTypes, Breeds, Membership};
use crate::error::Error;
use crate::movement::{Acceleration, Body, Claims, Force, Hopper, Intents, Land, Map, Vector};
use crate::regions::{Dormitory, Regions, Restless};
use crate::resources::Resources;
use crate::tasks::{Carrier, Log};
use crate::units::Tile;

/// Gives a new world what its scenario says of creatures.
pub(crate) fn prepare_for_creatures(world: &mut World, blueprint: &mut Blueprint) {
    world.insert_resource(Land { ground: blueprint.ground.take().map(Arc::new), spawn: blueprint.spawn });
    world.insert_resource(Breeds::new(blueprint.seed, take(&mut blueprint.scripts)));
    if let Some(regions) = blueprint.regions.take() {
        world.insert_resource(Regions(regions));
    }
}

/// Works out all that follows from the creatures of a world that has been built, loaded or forked.
pub(crate) fn restore_creatures(world: &mut World, mut types: BrainTypes) -> Result<(), Error> {
    let missing = || Error::Inconsistent("it has no ground or no table of brains".to_owned());
    let breeds = world.resource::<Land>().and(world.resource::<Breeds>()).ok_or_else(missing)?;
    breeds.scripts.iter().try_for_each(|(name, script)| types.add_script(name, script))?;
    world.insert_resource(types);

    let mut claims = Claims::default();
    for hopper in world.view::<&Hopper>().including_dormant().iter() {
        if !claims.hold(hopper.at()) {
            return Err(Error::Inconsistent(format!("two hoppers hold the tile {}", hopper.at())));
        }
    }
    let bodies: Vec<_> = world.query_filtered::<Entity, With<Body>>().including_dormant().iter().collect();
    bodies.into_iter().try_for_each(|body| world.insert(body, Acceleration::default()))?;

    let mut assembly = Assembly::default();
    assembly.refresh(world)?;
    world.insert_resource(assembly);
    world.insert_resource(claims);
    world.insert_resource(Intents::default());
    world.remove_resource::<Dormitory>();
    Ok(())
}

/// Adds an entity's components that have to do with creatures.
pub(super) fn equip(builder: &mut EntityBuilder, placed: &Placed, breeds: &mut Breeds) {
    let (spec, Some(at)) = (placed.spec, placed.at) else { return };
    if let Some(hopper) = &spec.hopper {
        builder.add(Hopper::new(at, hopper.hop));
    }
    if let Some(body) = &spec.body {
        builder.add((Body::new(Vector::centre_of(at), body.velocity, body.drag), Acceleration::default()));
        body.forces.iter().for_each(|&push| _ = builder.add(Force { push }));
    }
    for brain in &spec.brains {
        let id = match brain.owner {
            Owner::Controller(controller) => controller.into(),
            Owner::Founder(founder, instance) => BrainId::founded_by(placed.resolve(founder).entity(), instance),
        };
        builder.add(Membership::new(id, breeds.intern(&brain.breed), brain.part));
    }
    if !spec.brains.is_empty() && spec.is_in_factory() {
        builder.add(Restless);
    }
    if let Some(log) = &spec.log {
        builder.add(Log::new(Tile::new(at.x + log.offset.x, at.y + log.offset.y), log.reach));
    }
    if spec.is_carrier {
        builder.add(Carrier);
    }
}

/// Refuses to build a hopper or a building where a hopper could not or does stand, or a second brain for a controller.
pub(super) fn check_room(world: &World, spec: &EntitySpec) -> Result<(), Error> {
    let (map, Some(at)) = (Map::of_world(world), spec.at) else { return Ok(()) };
    if spec.hopper.is_some() && !map.is_free(at) {
        return Err(Error::Blocked(at));
    }
    if let Some(tile) = spec.size.tiles(at).find(|&tile| spec.is_building() && map.claims.is_held(tile)) {
        return Err(Error::Blocked(tile));
    }
    let in_use = spec.brains.iter().find_map(|brain| match brain.owner {
        Owner::Controller(controller) => (!parts_of(world, controller.into()).is_empty()).then_some(controller),
        Owner::Founder(..) => None,
    });
    in_use.map_or(Ok(()), |controller| Err(Error::ControllerInUse(controller.number())))
}

/// The parts of a brain that is awake, in order of id.
pub(crate) fn parts_of(world: &World, brain: BrainId) -> Vec<Entity> {
    let mut parts = world.the::<Assembly>().parts_of(brain).unwrap_or_else(|| {
        let memberships = world.view::<(&Membership, Entity)>();
        memberships.iter().filter(|(membership, _)| membership.id == brain).map(|(_, part)| part).collect()
    });
    parts.sort_unstable();
    parts
}

/// Takes note of an entity that has been built in a running simulation.
pub(super) fn admit(world: &mut World, entity: Entity) {
    if let Some(&hopper) = world.get::<Hopper>(entity) {
        world.the_mut::<Claims>().hold(hopper.at());
    }
    if world.has::<Membership>(entity) {
        world.the_mut::<Assembly>().outdate();
    }
}

/// Takes note of an entity that is about to be removed.
pub(super) fn dismiss(world: &mut World, entity: Entity) {
    if let Some(&hopper) = world.get::<Hopper>(entity) {
        world.the_mut::<Claims>().release(hopper.at());
    }
    if world.has::<Membership>(entity) {
        world.the_mut::<Assembly>().outdate();
        if world.is_dormant(entity) {
            world.remove_resource::<Dormitory>();
        }
    }
}
