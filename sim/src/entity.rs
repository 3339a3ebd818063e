//! What any entity of a factory may have: a place on the map, and a switch.

use cogline_ecs::{Component, Entity, Resource};

use crate::blueprint::{EntityIndex, Sites};
use crate::units::{Size, Tick, Tile};

/// Marks an entity that neither acts, draws nor supplies.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "disabled")]
#[non_exhaustive]
pub struct Disabled {
    /// The first tick that it sat out.
    pub since: Tick,
}

/// The tiles that an entity covers.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "building")]
#[non_exhaustive]
pub struct Building {
    /// The top-left tile.
    pub at: Tile,
    /// The tiles from there.
    pub size: Size,
}

impl Building {
    pub(crate) fn covers(&self, tile: Tile) -> bool {
        let within =
            |start: i32, length: u16, at: i32| (0..i64::from(length)).contains(&(i64::from(at) - i64::from(start)));
        within(self.at.x, self.size.width, tile.x) && within(self.at.y, self.size.height, tile.y)
    }
}

/// Which building covers which tile. It follows from the [`Building`] components.
#[derive(Resource, Clone, Debug, Default)]
#[resource(transient)]
pub(crate) struct SiteMap(pub Sites);

impl EntityIndex {
    /// The entity at this position in the order of creation.
    pub fn entity(self) -> Entity {
        Entity::from_id(u64::from(self.0) + 1)
    }

    /// The position of an entity in the order of creation.
    pub fn of(entity: Entity) -> Self {
        Self(u32::try_from(entity.id().wrapping_sub(1)).unwrap_or(u32::MAX))
    }
}
