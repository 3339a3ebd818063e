//! How a simulation is run. But for the host's own systems and brains, no option changes any result.

use std::sync::Arc;

use cogline_ecs::snapshot::{Loader, Saver};
use cogline_ecs::{Layout, Schedule};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::error::Error;
use crate::creatures::brains::BrainTypes;

/// A world with fewer entities than this runs on the calling thread, which saves a hand-over for each step.
const ENTITIES_FOR_THREADS: usize = 1024;

/// The settings of a [`Simulation`](crate::Simulation).
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    world: cogline_ecs::Options,
    pub(super) threads: usize,
    pool: Option<Arc<ThreadPool>>,
    systems: Vec<HostSystems>,
    pub(super) always_split: bool,
    pub(super) sleep: bool,
    pub(super) brain_types: BrainTypes,
    pub(super) loader: Loader,
    revision: u32,
}

#[derive(Clone)]
struct HostSystems(Arc<dyn Fn(&mut Schedule) + Send + Sync>);

impl std::fmt::Debug for HostSystems {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("HostSystems").finish_non_exhaustive()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Options {
    /// The archetype layout, on the current rayon pool, with sleep.
    pub fn new() -> Self {
        Self {
            world: cogline_ecs::Options::new(),
            threads: 0,
            pool: None,
            systems: Vec::new(),
            always_split: false,
            sleep: true,
            brain_types: BrainTypes::new(),
            loader: Loader::new(),
            revision: 0,
        }
    }

    /// Sets the layout of the world.
    pub fn layout(self, layout: Layout) -> Self {
        Self { world: self.world.layout(layout), ..self }
    }

    /// Gives the simulation a pool of its own with this many threads. With 0 it uses the current rayon pool.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, pool: None, ..self }
    }

    /// Runs on the host's pool, which any number of simulations may share. This replaces [`threads`](Self::threads).
    pub fn pool(self, pool: Arc<ThreadPool>) -> Self {
        Self { threads: 0, pool: Some(pool), ..self }
    }

    /// Adds the host's own systems to each tick, after the factory's. `add` is called for each schedule that is made,
    /// a fork's too, so what a system remembers belongs in the world: in a resource or a `Local`.
    pub fn systems(mut self, add: impl Fn(&mut Schedule) + Send + Sync + 'static) -> Self {
        self.systems.push(HostSystems(Arc::new(add)));
        self
    }

    /// Whether machines and inserters that wait are passed over. Without sleep, each is looked at on every tick: the
    /// slow and plain form that the other is tested against.
    pub fn sleep(self, sleep: bool) -> Self {
        Self { sleep, ..self }
    }

    /// The brain types that the world may have, in place of the built-in ones alone.
    pub fn brain_types(self, brain_types: BrainTypes) -> Self {
        Self { brain_types, ..self }
    }

    /// The host's own component, resource and event types, and their migrations, for loading a snapshot.
    pub fn loader(self, loader: Loader) -> Self {
        Self { loader, ..self }
    }

    /// The revision of the host's own types, which snapshots carry so that no [migration](Loader::migrate) is applied
    /// to them twice. It is never less than that of the [loader](Self::loader)'s latest migration, so few hosts need
    /// to set it. The simulation's own types have a revision apart from this one.
    pub fn revision(self, revision: u32) -> Self {
        Self { revision, ..self }
    }

    /// For tests: splits work among threads however little there is, so that a small factory takes the paths of a
    /// large one.
    #[doc(hidden)]
    pub fn always_split(self, always_split: bool) -> Self {
        Self { always_split, ..self }
    }

    pub(super) fn has_host_systems(&self) -> bool {
        !self.systems.is_empty()
    }

    pub(super) fn add_host_systems(&self, schedule: &mut Schedule) {
        for systems in &self.systems {
            systems.0(schedule);
        }
    }

    pub(super) fn saver(&self) -> Saver {
        Saver::new().revision(self.revision.max(self.loader.latest_revision()))
    }

    pub(super) fn world(&self) -> cogline_ecs::Options {
        if self.always_split { self.world.always_split(true).segment_rows(4) } else { self.world }
    }
}

/// Where ticks run.
#[derive(Clone, Debug)]
pub(super) struct Threads {
    pool: Option<Arc<ThreadPool>>,
    always_split: bool,
}

impl Threads {
    pub fn new(options: &Options) -> Result<Self, Error> {
        let pool = (options.threads > 0).then(|| ThreadPoolBuilder::new().num_threads(options.threads).build());
        let pool = pool.transpose().map_err(|cause| Error::Threads(cause.to_string()))?;
        Ok(Self { pool: pool.map(Arc::new).or_else(|| options.pool.clone()), always_split: options.always_split })
    }

    pub fn are_worth(&self, entities: usize) -> bool {
        entities >= ENTITIES_FOR_THREADS || self.always_split
    }

    /// Runs the ticks of a world with so many entities inside the pool, so that its passes need no hand-over.
    pub fn run<T: Send>(&self, entities: usize, ticks: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            _ if !self.are_worth(entities) || cogline_ecs::is_serial() => cogline_ecs::serially(ticks),
            Some(pool) => pool.install(ticks),
            None => rayon::scope(|_| ticks()),
        }
    }
}
