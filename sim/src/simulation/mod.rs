//! A factory that runs: the one type that the command and all bindings use.

mod creatures;
mod host;
mod hunt;
mod inspect;
mod options;
mod saved_types;
mod saving;
mod statuses;
mod summary;
mod verify;

use std::mem::take;
use std::sync::Arc;

use cogline_ecs::{Entity, Schedule, Watch, World};

pub use self::host::{EntityDetails, Field, FieldValues, StatusEntry};
pub use self::inspect::Selection;
pub use self::options::Options;
use self::options::Threads;
pub use self::statuses::{Part, Placement, StatusRow};
pub use self::summary::{EntitySummary, ItemSummary, Summary};
use crate::alarm::Sleep;
use crate::blueprint::{Blueprint, Names};
use crate::brains::Assembly;
use crate::catalog::{Catalog, Directory};
use crate::clock::Clock;
use crate::content::{Content, GridId, ItemId};
use crate::entity::SiteMap;
use crate::error::Error;
use crate::events::Agenda;
use crate::inserters::InserterKinds;
use crate::power::{Balances, Demand, GridFigures, Grids};
use crate::production::MachineKinds;
use crate::resources::Resources;
use crate::slots::{ItemTotals, Ledger, SlotFilters, Slots};
use crate::units::Tick;
use crate::{events, inserters, lifecycle, power, production, timesheet, vehicles};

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
    tracks_status: bool,
}

/// The systems of a tick, in the order of the rules, and then the host's.
fn tick_schedule(options: &Options, tracks_status: bool) -> Schedule {
    let mut schedule = Schedule::new();
    schedule.add(begin_tick);
    crate::creatures::add_muster(&mut schedule);
    schedule.add(production::ask_for_power);
    power::add_systems(&mut schedule);
    if tracks_status {
        schedule.add(timesheet::fill_in_timesheets);
    }
    schedule.add(production::produce);
    inserters::add_systems(&mut schedule);
    vehicles::add_systems(&mut schedule);
    crate::creatures::add_systems(&mut schedule);
    options.add_host_systems(&mut schedule);
    schedule
}

/// How much there is to share among threads, in entities. A few chests can hold a great many slots.
fn size(world: &World) -> usize {
    world.len().max(world.the::<Slots>().all().len() / 64)
}

fn begin_tick(world: &mut World) {
    world.the_mut::<Slots>().changes.advance();
    events::apply_events(world);
}

impl Simulation {
    /// Builds the factory that a blueprint describes, at tick 0.
    pub fn new(mut blueprint: Blueprint, options: Options) -> Result<Self, Error> {
        let mut world = World::with_options(options.world());
        world.insert_resource(Clock::default());
        world.insert_resource(Slots::new());
        world.insert_resource(Ledger::new());
        world.insert_resource(Grids::default());
        world.insert_resource(Catalog { content: Arc::new(take(&mut blueprint.content)) });
        world.insert_resource(Directory {
            names: Arc::new(take(&mut blueprint.names)),
            prototypes: Arc::new(take(&mut blueprint.prototypes)),
        });
        world.insert_resource(Agenda::new(take(&mut blueprint.events)));
        world.insert_resource(SlotFilters::default());
        world.insert_resource(MachineKinds::default());
        world.insert_resource(InserterKinds::default());
        world.insert_resource(SiteMap(take(&mut blueprint.sites)));
        world.insert_resource(Demand::new(0));
        world.insert_resource(Balances::new());
        lifecycle::prepare_for_creatures(&mut world, &mut blueprint);
        lifecycle::build(&mut world, || blueprint.entities())?;
        Self::start(world, &options)
    }

    /// Goes on from a simulation's world that has been loaded or forked. The world keeps its layout.
    pub fn from_world(mut world: World, options: Options) -> Result<Self, Error> {
        verify::verify(&world).map_err(Error::Inconsistent)?;
        lifecycle::restore(&mut world)?;
        timesheet::close_all(&mut world);
        Self::start(world, &options)
    }

    fn start(mut world: World, options: &Options) -> Result<Self, Error> {
        lifecycle::restore_creatures(&mut world, options.brain_types.clone())?;
        world.insert_resource(Sleep(options.sleep));
        let (schedule, threads) = (tick_schedule(options, false), Threads::new(options)?);
        Ok(Self { world, schedule, threads, options: options.clone(), tracks_status: false })
    }

    /// Runs this many ticks. If a system fails, its tick still counts, and is the last.
    pub fn step(&mut self, ticks: u64) -> Result<(), Error> {
        self.step_watched(ticks, None)
    }

    fn step_watched(&mut self, ticks: u64, mut watch: Option<Watch<'_>>) -> Result<(), Error> {
        let Self { world, schedule, threads, .. } = self;
        threads.run(size(world), || {
            (0..ticks).try_for_each(|_| {
                let outcome = match &mut watch {
                    Some(watch) => schedule.run_watched(world, watch),
                    None => schedule.run(world),
                };
                let clock = world.the_mut::<Clock>();
                clock.now = clock.now.next();
                world.the_mut::<Assembly>().take_failure().map_or(Ok(()), Err)?;
                Ok(outcome?)
            })
        })
    }

    /// How many ticks have been run.
    pub fn tick(&self) -> Tick {
        self.world.the::<Clock>().now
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
        &self.world.the::<Catalog>().content
    }

    /// The names of the entities, those that have been removed included.
    pub fn names(&self) -> &Names {
        &self.world.the::<Directory>().names
    }

    /// The living entity of this name, such as `gears` or `line[3].out`.
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.names().find(name).map(|index| index.entity()).filter(|&entity| self.world.contains(entity))
    }

    /// How many of an item have come and gone. This walks nothing, so it can be asked on every tick.
    pub fn item_totals(&self, item: ItemId) -> ItemTotals {
        self.world.the::<Ledger>().totals(item)
    }

    /// What a grid has done. This walks nothing, so it can be asked on every tick.
    pub fn grid_figures(&self, grid: GridId) -> GridFigures {
        self.world.the::<Grids>().figures(grid)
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
