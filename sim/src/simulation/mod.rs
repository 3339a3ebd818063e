//! A factory that runs: the one type that the command and all bindings use.

mod events;
mod host;
mod hunt;
mod inspect;
mod lifecycle;
mod listening;
mod many;
mod options;
mod players;
pub mod regression;
mod revision;
mod saved_types;
mod saving;
mod statuses;
mod summary;
mod survey;
mod tick;
mod verify;

use std::sync::Arc;

use cogline_ecs::{Entity, Schedule, Watch, World};

use self::events::Agenda;
pub(crate) use self::host::MapEntry;
pub use self::host::{
    Catalogue, EntityDetails, Field, FieldValues, Frame, ItemEntry, PrototypeEntry, RecipeEntry, StatusEntry,
};
pub(crate) use self::lifecycle::PastWork;
pub use self::lifecycle::{ChangeKind, EntityChange};
pub use self::options::Options;
use self::options::Threads;
pub use self::statuses::StatusRow;
pub use self::summary::{EntitySummary, ItemSummary, Summary};
use self::tick::{Steps, TickPlan};
use crate::base::clock::Clock;
use crate::base::content::{Content, GridId, ItemId};
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::base::sharing::Sharing;
use crate::base::units::Tick;
use crate::blueprint::Blueprint;
use crate::buildings::KINDS;
use crate::creatures::brains::Breeds;
use crate::creatures::movement::Land;
use crate::creatures::{self, Regions};
use crate::factory::power::{Balances, Demand, GridFigures, GridTotals, Grids};
use crate::factory::slots::{ItemTotals, Ledger, SlotFilters, Slots};
use crate::factory::{Catalog, Directory, Names, SiteMap, timesheet};

/// A factory and its clock. All of its state is in its [`World`].
///
/// ```
/// use cogline_sim::scenario::Scenario;
/// use cogline_sim::{Options, Simulation};
///
/// let text = r#"
///     items.ore = { stack = 50 }
///     entities = [
///         { name = "mine", source = { item = "ore" } },
///         { name = "yard", sink = {} },
///         { inserter = { from = "mine", to = "yard", cycle = "0.5s" } },
///     ]
/// "#;
/// let mut simulation = Simulation::new(Scenario::from_text(text).load()?.blueprint, Options::new())?;
/// simulation.step(600)?;
/// assert_eq!(simulation.summary()?.items["ore"].consumed, 20);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Simulation {
    world: World,
    schedule: Schedule,
    threads: Threads,
    options: Options,
    plan: TickPlan,
    /// Whether the host has asked for status times. Events can need timesheets too.
    wants_times: bool,
}

/// How much there is to share among threads, in entities. A few chests can hold a great many slots.
fn size(world: &World) -> usize {
    world.len().max(world.expect_resource::<Slots>().all().len() / 64)
}

impl Simulation {
    /// Builds the factory that a blueprint describes, at tick 0.
    ///
    /// # Errors
    /// If the factory is past a limit, or a program has edited the blueprint into one that cannot run.
    pub fn new(mut blueprint: Blueprint, options: Options) -> Result<Self, Error> {
        blueprint.check()?;
        let mut world = World::with_options(options.world());
        world.insert_resource(Clock::default());
        world.insert_resource(Slots::new());
        world.insert_resource(Ledger::new());
        world.insert_resource(Grids::default());
        world.insert_resource(Catalog { content: Arc::new(blueprint.content) });
        world.insert_resource(Directory {
            names: Arc::new(blueprint.names),
            prototypes: Arc::new(blueprint.prototypes),
        });
        world.insert_resource(Agenda::new(blueprint.events));
        world.insert_resource(SlotFilters::default());
        world.insert_resource(SiteMap(blueprint.sites));
        world.insert_resource(Demand::new(0));
        world.insert_resource(Balances::new());
        world.insert_resource(Land { ground: blueprint.ground.map(Arc::new), spawn: blueprint.spawn });
        world.insert_resource(Breeds::new(blueprint.seed, blueprint.scripts));
        if let Some(regions) = blueprint.regions {
            world.insert_resource(Regions(regions));
        }
        for kind in KINDS {
            kind.prepare(&mut world);
        }
        revision::mark(&mut world);
        lifecycle::build_blocks(&mut world, &blueprint.blocks)?;
        Self::start(world, &options)
    }

    /// Goes on from a simulation's world that has been loaded or forked. The world keeps its layout.
    pub fn from_world(mut world: World, options: Options) -> Result<Self, Error> {
        revision::upgrade(&mut world)?;
        verify::verify(&world).map_err(Error::Inconsistent)?;
        lifecycle::restore(&mut world)?;
        timesheet::close_all(&mut world);
        listening::forget(&mut world);
        Self::start(world, &options)
    }

    fn start(mut world: World, options: &Options) -> Result<Self, Error> {
        creatures::restore(&mut world, options.brain_types.clone())?;
        world.insert_resource(lifecycle::ChangeLog::new(world.expect_resource::<Clock>().now));
        world.expect_resource_mut::<Slots>().alarms.sharing = Sharing::new(options.threads == 1, options.always_split);
        lifecycle::wake_all(&mut world, options.sleep, false);
        let plan = TickPlan::new(&world, false);
        let schedule = plan.schedule(options);
        Ok(Self {
            world,
            schedule,
            threads: Threads::new(options)?,
            options: options.clone(),
            plan,
            wants_times: false,
        })
    }

    /// Makes the schedule anew if it lacks a system that the world needs, or has one too many.
    fn replan(&mut self, tracks_status: bool) {
        let plan = TickPlan::new(&self.world, tracks_status);
        if plan != self.plan {
            self.schedule = plan.schedule(&self.options);
            self.plan = plan;
            lifecycle::wake_all(&mut self.world, self.options.sleep, tracks_status);
        }
    }

    /// Runs this many ticks. If a system fails, its tick still counts, and is the last.
    pub fn step(&mut self, ticks: u64) -> Result<(), Error> {
        self.step_watched(ticks, None)
    }

    fn step_watched(&mut self, ticks: u64, watch: Option<Watch<'_>>) -> Result<(), Error> {
        let Self { world, schedule, threads, options, plan, .. } = self;
        let is_alone = options.sleep && !options.has_host_systems() && watch.is_none();
        threads.run(size(world), || tick::run(world, schedule, plan, Steps { ticks, is_alone, watch }))
    }

    /// How many ticks have been run.
    pub fn tick(&self) -> Tick {
        self.world.expect_resource::<Clock>().now
    }

    /// A hash of all that changes as the simulation runs. It depends on none of the [`Options`].
    pub fn hash(&self) -> Result<u64, Error> {
        let world = &self.world;
        Ok(self.threads.run(size(world), || world.state_hash())?)
    }

    /// Whether it is large enough to share its ticks among threads. A small one runs on the calling thread alone.
    pub fn uses_threads(&self) -> bool {
        self.threads.are_worth(size(&self.world))
    }

    /// The whole state.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The scenario's items, recipes and grids.
    pub fn content(&self) -> &Content {
        &self.world.expect_resource::<Catalog>().content
    }

    /// The names of the entities, those that have been removed included.
    pub fn names(&self) -> &Names {
        &self.world.expect_resource::<Directory>().names
    }

    /// The living entity of this name, such as `gears` or `line[3].out`.
    #[deprecated = "use `entity`, which also takes labels and says why it finds nothing"]
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.names().find(name).map(|index| index.entity()).filter(|&entity| self.world.contains(entity))
    }

    /// How many of an item have come and gone. This walks nothing, so it can be asked on every tick.
    pub fn item_totals(&self, item: ItemId) -> ItemTotals {
        self.world.expect_resource::<Ledger>().totals(item)
    }

    /// What a grid has done. This walks nothing, so it can be asked on every tick.
    pub fn grid_figures(&self, grid: GridId) -> GridFigures {
        self.world.expect_resource::<Grids>().figures(grid)
    }

    pub(crate) fn grid_totals(&self, grid: GridId) -> GridTotals {
        self.world.expect_resource::<Balances>().long_totals.of(grid, self.grid_figures(grid))
    }

    /// Removes an entity. What it held counts as consumed.
    pub fn remove(&mut self, entity: Entity) -> Result<(), Error> {
        self.require(entity)?;
        lifecycle::remove(&mut self.world, &[entity]);
        Ok(())
    }

    /// Enables or disables an entity. A disabled one neither acts, draws nor supplies.
    pub fn set_enabled(&mut self, entity: Entity, enabled: bool) -> Result<(), Error> {
        self.require(entity)?;
        let switch = if enabled { lifecycle::enable } else { lifecycle::disable };
        switch(&mut self.world, entity);
        Ok(())
    }

    /// Checks that the state keeps its own rules: that every slot is in one ring or free, that whatever points at a
    /// slot stays in the right ring, and that the books of items and energy balance.
    pub fn verify(&self) -> Result<(), Error> {
        verify::verify(&self.world).map_err(Error::Inconsistent)
    }

    fn require(&self, entity: Entity) -> Result<(), Error> {
        if self.world.contains(entity) { Ok(()) } else { Err(Error::NoSuchEntity(entity)) }
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation")
            .field("tick", &self.tick().0)
            .field("entities", &self.world.len())
            .finish_non_exhaustive()
    }
}
