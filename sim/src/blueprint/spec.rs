//! An entity and its components as a scenario describes them, with defaults filled in.

use super::{BodySpec, BrainSpec, EntityIndex, LogSpec};
use crate::content::{Amount, CategoryId, FilterId, GridId, ItemId, RecipeId};
use crate::units::{Direction, Energy, Power, Ratio, Size, Tick, Tile};

/// One entity, with its prototype merged in. Components stand in the order of their slots in the ring.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "each field is described by its type")]
#[non_exhaustive]
pub struct EntitySpec {
    /// The top-left tile in the first copy of its block.
    pub at: Option<Tile>,
    pub size: Size,
    pub chests: Vec<ChestSpec>,
    pub sources: Vec<SourceSpec>,
    pub sinks: Vec<SinkSpec>,
    pub assemblers: Vec<AssemblerSpec>,
    pub furnaces: Vec<FurnaceSpec>,
    /// The limits of all its `store` tables, in order of item name; no item comes twice.
    pub store: Vec<Amount>,
    pub inserters: Vec<InserterSpec>,
    pub electrics: Vec<ElectricSpec>,
    pub burners: Vec<BurnerSpec>,
    pub generators: Vec<GeneratorSpec>,
    pub accumulators: Vec<AccumulatorSpec>,
    pub vehicle: Option<VehicleSpec>,
    pub docks: Vec<DockSpec>,
    pub hopper: Option<HopperSpec>,
    pub body: Option<BodySpec>,
    pub brains: Vec<BrainSpec>,
    pub log: Option<LogSpec>,
    pub is_carrier: bool,
}

impl EntitySpec {
    /// Whether it stands on tiles that no other building may cover.
    pub fn is_building(&self) -> bool {
        self.at.is_some() && self.vehicle.is_none() && self.hopper.is_none() && self.body.is_none()
    }

    /// Whether it has any component of a factory.
    pub(crate) fn is_in_factory(&self) -> bool {
        let power = self.electrics.len() + self.generators.len() + self.accumulators.len();
        self.has_open_slots() || self.store.len() + self.inserters.len() + self.docks.len() + power > 0
    }

    /// Whether it has a component whose slots an inserter can reach.
    pub fn has_open_slots(&self) -> bool {
        let containers = self.chests.len() + self.sources.len() + self.sinks.len();
        containers + self.assemblers.len() + self.furnaces.len() + self.burners.len() > 0
    }
}

/// Another entity, as a spec names it. [`Placed::resolve`](super::Placed::resolve) gives its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// The same entity for every copy of the block.
    Fixed(EntityIndex),
    /// This member of the same copy.
    Sibling(u32),
}

impl Link {
    pub(crate) fn resolve(self, first_of_copy: EntityIndex) -> EntityIndex {
        match self {
            Self::Fixed(index) => index,
            Self::Sibling(member) => EntityIndex(first_of_copy.0 + member),
        }
    }
}

/// Slots that hold one stack each.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChestSpec {
    /// How many slots; at least 1.
    pub slots: u16,
    /// What they take.
    pub filter: FilterId,
    /// What it starts with, in order of name. It fits the slots and passes the filter.
    pub contents: Vec<Amount<u32>>,
}

/// An endless supply.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SourceSpec {
    /// What it gives.
    pub item: ItemId,
}

/// Takes everything.
#[derive(Clone, Debug, PartialEq)]
pub struct SinkSpec;

/// Crafts one recipe.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AssemblerSpec {
    /// What it crafts.
    pub recipe: RecipeId,
    /// Never zero.
    pub speed: Ratio,
    /// What it draws while it works; zero if it needs no energy.
    pub power: Power,
}

/// Picks a recipe from its input item.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FurnaceSpec {
    /// Where it picks from. The category has at least one recipe with one ingredient.
    pub category: CategoryId,
    /// The ingredients of those recipes.
    pub filter: FilterId,
    /// Never zero.
    pub speed: Ratio,
    /// What it draws while it works; zero if it needs no energy.
    pub power: Power,
}

/// Moves items from one entity to another.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InserterSpec {
    /// From one grab to the next: at least 1 tick, and it fits in 32 bits.
    pub cycle: Tick,
    /// The most that it carries; at least 1.
    pub hand: u16,
    /// What it draws while it moves; zero if it needs no energy.
    pub power: Power,
    /// What `allow` and `deny` together let through.
    pub filter: FilterId,
    /// Where it takes and drops.
    pub ends: Ends,
}

/// How an inserter finds its source and its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ends {
    /// By name. Neither is a vehicle.
    Named {
        /// The source.
        from: Link,
        /// The target.
        to: Link,
    },
    /// By position. The inserter's entity has an `at`.
    Facing {
        /// Where the target lies.
        direction: Direction,
        /// Tiles to either end; at least 1.
        reach: u16,
    },
}

impl Ends {
    /// Whether the ends are found by position.
    pub fn is_facing(self) -> bool {
        matches!(self, Self::Facing { .. })
    }
}

/// A connection to a grid. All of an entity's are to the same one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ElectricSpec {
    /// The grid that it draws from.
    pub grid: GridId,
    /// What it draws even when idle.
    pub drain: Power,
}

/// Turns fuel into energy.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BurnerSpec {
    /// What it burns. Only items with a fuel value pass.
    pub filter: FilterId,
    /// What its slot starts with. It fits and passes the filter.
    pub contents: Option<Amount>,
}

impl BurnerSpec {
    /// How many items a burner's slot holds.
    pub const SLOT_LIMIT: u16 = 5;
}

/// Supplies a grid.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeneratorSpec {
    /// The most that it gives.
    pub power: Power,
    /// The grid that it supplies.
    pub grid: GridId,
}

/// Stores a grid's surplus.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AccumulatorSpec {
    /// The most that it holds.
    pub capacity: Energy,
    /// The most that it takes or gives.
    pub power: Power,
    /// The grid that it serves.
    pub grid: GridId,
}

/// Drives round a route. Its entity has an `at`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VehicleSpec {
    /// Tiles a second; never zero.
    pub speed: Ratio,
    /// At least one stop.
    pub route: Vec<StopSpec>,
    /// `None` if it needs no charge.
    pub battery: Option<BatterySpec>,
}

/// A vehicle's cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BatterySpec {
    /// How many it has when fully charged; at least 1.
    pub cells: u16,
    /// How many it starts with; at most `cells`.
    pub charge: u16,
    /// Tiles driven on one cell; never zero.
    pub range: Ratio,
}

/// One stop of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StopSpec {
    /// A building.
    pub stop: Link,
    /// What to unload there, if anything.
    pub unload: Option<FilterId>,
    /// What to load afterwards, if anything.
    pub load: Option<FilterId>,
}

/// Turns a vehicle into an item and back. All three items are in the entity's store.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DockSpec {
    /// What an entering vehicle becomes.
    pub takes: ItemId,
    /// What lets a vehicle leave.
    pub gives: ItemId,
    /// What a vehicle's cells become.
    pub cell: ItemId,
}

/// Moves from tile to tile. Its entity has an `at`, on open ground that nothing else takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HopperSpec {
    /// From take-off to landing: at least 1 tick, and it fits in 32 bits.
    pub hop: Tick,
}
