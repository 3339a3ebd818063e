//! How a simulation is run. No option changes any result.

use std::sync::Arc;

use cogline_ecs::Layout;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::brains::BrainTypes;
use crate::error::Error;

/// A world with fewer entities than this runs on the calling thread, which saves a hand-over for each step.
const ENTITIES_FOR_THREADS: usize = 1024;

/// The settings of a [`Simulation`](crate::Simulation).
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    world: cogline_ecs::Options,
    threads: usize,
    always_split: bool,
    pub(super) sleep: bool,
    pub(super) brain_types: BrainTypes,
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
            always_split: false,
            sleep: true,
            brain_types: BrainTypes::new(),
        }
    }

    /// Sets the layout of the world.
    pub fn layout(self, layout: Layout) -> Self {
        Self { world: self.world.layout(layout), ..self }
    }

    /// Gives the simulation a pool of its own with this many threads. With 0 it uses the current rayon pool.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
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

    /// For tests: splits work among threads however little there is, so that a small factory takes the paths of a
    /// large one.
    pub fn always_split(self, always_split: bool) -> Self {
        Self { always_split, ..self }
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
        Ok(Self { pool: pool.map(Arc::new), always_split: options.always_split })
    }

    /// Runs the ticks of a world with so many entities inside the pool, so that its passes need no hand-over.
    pub fn run<T: Send>(&self, entities: usize, ticks: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            _ if entities < ENTITIES_FOR_THREADS && !self.always_split => ticks(),
            Some(pool) => pool.install(ticks),
            None => rayon::scope(|_| ticks()),
        }
    }
}
