//! Where each vehicle can ever be, so that a frame passes over those whose routes lie elsewhere.

use std::sync::{Arc, OnceLock};

use cogline_ecs::{All, Entity, Resource, World};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::drive::{Stop, Vehicle};
use crate::base::resources::Resources;
use crate::base::units::Tile;
use crate::factory::frame::Area;

/// The rectangle round a vehicle and its stops. It never leaves that, since it drives straight and gains no stop.
type Territory = GeomWithData<Rectangle<[f64; 2]>, Entity>;

/// The territories of all vehicles. The first frame makes the tree, so a factory that is never drawn pays nothing.
#[derive(Resource, Clone, Default)]
#[resource(transient)]
pub(super) struct Territories {
    /// Forks share it.
    tree: OnceLock<Arc<RTree<Territory>>>,
    /// How many vehicles in the tree have been removed.
    removed: usize,
}

/// The vehicles that may be in an area, in order of id. Some may have been removed.
pub(super) fn near(world: &World, area: Area) -> Vec<Entity> {
    let tree = world.expect_resource::<Territories>().tree.get_or_init(|| {
        let vehicles = world.view::<(&Vehicle, All<&Stop>, Entity)>().including_dormant();
        let territories = vehicles.iter().map(|(vehicle, route, entity)| territory(vehicle, route, entity));
        Arc::new(RTree::bulk_load(territories.collect()))
    });
    let [x, y] = point(area.at);
    let envelope = AABB::from_corners([x, y], [x + f64::from(area.width), y + f64::from(area.height)]);
    let mut found: Vec<_> = tree.locate_in_envelope_intersecting(&envelope).map(|territory| territory.data).collect();
    found.sort_unstable();
    found
}

/// Takes note of a vehicle that has been given its route.
pub(super) fn admit(world: &mut World, entity: Entity) {
    let Some(vehicle) = world.get::<Vehicle>(entity) else { return };
    let territory = territory(vehicle, world.instances(entity), entity);
    if let Some(tree) = world.expect_resource_mut::<Territories>().tree.get_mut() {
        Arc::make_mut(tree).insert(territory);
    }
}

/// Takes note of entities that are about to be removed. Vehicles stay in the tree until half of it is out of date,
/// since finding one among many of the same route would cost as much as they are.
pub(super) fn dismiss(world: &mut World, entities: &[Entity]) {
    let leaving = entities.iter().filter(|&&entity| world.has::<Vehicle>(entity)).count();
    if leaving == 0 {
        return;
    }
    let territories = world.expect_resource_mut::<Territories>();
    territories.removed += leaving;
    if territories.tree.get().is_none_or(|tree| 2 * territories.removed > tree.size()) {
        *territories = Territories::default();
    }
}

fn territory(vehicle: &Vehicle, route: &[Stop], entity: Entity) -> Territory {
    let corners: Vec<_> = vehicle.waypoints(route).map(point).collect();
    Territory::new(Rectangle::from_aabb(AABB::from_points(&corners)), entity)
}

fn point(tile: Tile) -> [f64; 2] {
    [tile.x.into(), tile.y.into()]
}
