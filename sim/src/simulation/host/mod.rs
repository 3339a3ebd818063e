//! What a host does between ticks. Each call checks first and changes afterwards, so a refused one changes nothing.

mod build;
mod catalogue;
mod details;
mod field;
mod figure;
mod frame;
mod items;
mod lookup;
mod places;
mod players;

use cogline_ecs::World;

pub use self::catalogue::{Catalogue, ItemEntry, PrototypeEntry, RecipeEntry};
pub use self::details::{EntityDetails, StatusEntry};
pub use self::field::{Field, FieldValues};
pub(super) use self::figure::Figure;
pub use self::frame::Frame;
pub(super) use self::lookup::unknown;
pub(crate) use self::places::MapEntry;
use super::Simulation;
use crate::factory::power::Balances;

impl Simulation {
    /// The whole state, for the host's own components, resources and entities.
    ///
    /// The factory's entities go with [`remove`](Self::remove) and are switched with
    /// [`set_enabled`](Self::set_enabled). Despawning one here leaves its slots behind, which
    /// [`verify`](Self::verify) reports.
    pub fn world_mut(&mut self) -> &mut World {
        // The host may make a consumer or a supplier dormant, and nothing else would tell of that.
        if let Some(balances) = self.world.resource_mut::<Balances>() {
            balances.outdate();
        }
        &mut self.world
    }
}
