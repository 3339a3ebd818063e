//! Systems, and running them side by side with the result of running them in order.
#![allow(unsafe_code)]

mod access;
mod news_params;
mod param;
mod plan;
mod slot;
mod state_params;
mod system;

use std::sync::Arc;
use std::time::Duration;

pub use news_params::{EventReader, EventWriter, Links, Removed};
pub use param::{OneOf, SystemParam};
use plan::Phase;
pub use plan::Plan;
use slot::Slot;
pub use slot::SystemTime;
pub use state_params::{Local, NonSend, NonSendMut, Res, ResMut, Scratch};
pub use system::{IntoSystem, System};

use crate::error::Result;
use crate::threads::{self, Pool};
use crate::world::World;

/// A wave goes to the pool if its systems, all but the slowest, last took longer than this together.
const WORTH_SPLITTING: Duration = Duration::from_micros(40);
/// Reading the clock would slow tiny systems, so only one run in this many is timed for that choice.
const TIMED_RUN_PERIOD: u64 = 32;

/// What [`Schedule::run_watched`] calls after each system.
pub type Watch<'a> = &'a mut (dyn FnMut(&str, &World) + Send);

/// Systems, in stages.
///
/// Systems that do not conflict run side by side, and the result always equals running them one by one in the listed
/// order. Commands are applied at the end of each stage and before each exclusive system, in that order too. Systems
/// too quick for threads to pay stay on the calling thread.
///
/// ```
/// use cogline_ecs::{Component, IntoSystem, Query, Res, Resource, Schedule, World};
///
/// #[derive(Component)]
/// struct Height(f32);
/// #[derive(Resource)]
/// struct Gravity(f32);
///
/// fn fall(mut heights: Query<&mut Height>, gravity: Res<Gravity>) {
///     heights.par_for_each(|height| height.0 -= gravity.0);
/// }
///
/// let mut world = World::new();
/// let apple = world.spawn(Height(3.0));
/// world.insert_resource(Gravity(1.0));
///
/// let mut schedule = Schedule::new();
/// schedule.add(fall.run_if(|gravity: Res<Gravity>| gravity.0 > 0.0));
/// schedule.run(&mut world)?;
/// assert_eq!(world.get::<Height>(apple).unwrap().0, 2.0);
/// # Ok::<(), cogline_ecs::Error>(())
/// ```
pub struct Schedule {
    stages: Vec<String>,
    /// The stage that `add` adds to.
    current_stage: usize,
    slots: Vec<Slot>,
    plan: Option<Plan>,
    /// The edition of the world's system states that the slots are bound to.
    bound_to: Option<Arc<()>>,
    runs: u64,
    keeps_times: bool,
    /// Stays set if a system panics.
    is_running: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Self::new()
    }
}

impl Schedule {
    /// A schedule with no systems, and one stage, `main`.
    pub fn new() -> Self {
        Self {
            stages: vec!["main".to_owned()],
            current_stage: 0,
            slots: Vec::new(),
            plan: None,
            bound_to: None,
            runs: 0,
            keeps_times: false,
            is_running: false,
        }
    }

    /// Lists a system at the end of the current stage.
    pub fn add<M>(&mut self, system: impl IntoSystem<M>) -> &mut Self {
        self.slots.push(Slot::new(system.into_system(), self.current_stage));
        (self.plan, self.bound_to) = (None, None);
        self
    }

    /// Makes this the current stage. A new one runs after all those that there are.
    pub fn stage(&mut self, name: &str) -> &mut Self {
        self.current_stage = self.stages.iter().position(|stage| stage == name).unwrap_or_else(|| {
            self.stages.push(name.to_owned());
            self.stages.len() - 1
        });
        self
    }

    /// How the schedule runs, to print.
    ///
    /// # Errors
    /// If a system's parameters conflict with each other, or `after` and `before` cannot be met.
    pub fn plan(&mut self) -> Result<&Plan> {
        Ok(match &mut self.plan {
            Some(plan) => plan,
            missing => {
                let systems: Vec<_> = self.slots.iter().map(|slot| (slot.stage, &slot.system)).collect();
                missing.insert(Plan::new(&self.stages, &systems)?)
            }
        })
    }

    /// Turns the timing of every system on or off.
    pub fn keep_times(&mut self, keeps_times: bool) -> &mut Self {
        self.keeps_times = keeps_times;
        self
    }

    /// Each system's time while [`keep_times`](Self::keep_times) was on, in the order added.
    pub fn times(&self) -> Vec<SystemTime> {
        self.slots.iter().map(|slot| slot.time.clone()).collect()
    }

    /// Runs every system once, on the current rayon pool.
    ///
    /// # Errors
    /// As [`plan`](Self::plan), and then nothing has run. Or the error of the first listed system that fails: the others
    /// up to the next point at which commands are applied still run, and later ones do not.
    pub fn run(&mut self, world: &mut World) -> Result<()> {
        self.run_with(world, Pool::default(), None)
    }

    /// As [`run`](Self::run), but one system after another, showing `watch` each one's name and the world as it left
    /// it. When commands are applied, the name is that of the system that gave them, and ` (commands)`.
    pub fn run_watched(&mut self, world: &mut World, watch: Watch<'_>) -> Result<()> {
        self.run_with(world, Pool::default(), Some(watch))
    }

    /// As [`run`](Self::run), on the given pool. Unlike `pool.install`, it keeps the systems that take a non-`Send`
    /// resource on this thread, and the exclusive ones too if the world has any such resource.
    #[cfg(feature = "threads")]
    pub fn run_on(&mut self, pool: &rayon::ThreadPool, world: &mut World) -> Result<()> {
        if world.thread_bound.is_empty() {
            pool.install(|| self.run(world))
        } else {
            self.run_with(world, Pool { given: Some(pool) }, None)
        }
    }

    fn run_with(&mut self, world: &mut World, pool: Pool<'_>, mut watch: Option<Watch<'_>>) -> Result<()> {
        self.plan()?;
        let Some(plan) = &self.plan else { return Ok(()) };
        if std::mem::replace(&mut self.is_running, true) {
            self.slots.iter_mut().for_each(Slot::abandon);
        }
        // The first run is slow from cold caches, so the second is timed too.
        let is_sampled = (self.runs < 2 || self.runs.is_multiple_of(TIMED_RUN_PERIOD)) && threads::count() > 1;
        self.runs += 1;
        let mut run = Run {
            plan,
            slots: &mut self.slots,
            pool,
            is_timed: self.keeps_times || is_sampled,
            keeps_times: self.keeps_times,
        };

        run.bind(&mut self.bound_to, world);
        plan.logs.iter().for_each(|&log| world.trim_log(log));
        let outcome = plan.phases.iter().try_for_each(|phase| {
            // An exclusive system or a command may have rolled the world back, or run another schedule.
            run.bind(&mut self.bound_to, world);
            run.phase(phase, world, &mut watch)
        });
        self.is_running = false;
        outcome
    }
}

/// One run of a schedule.
struct Run<'a> {
    plan: &'a Plan,
    slots: &'a mut [Slot],
    pool: Pool<'a>,
    is_timed: bool,
    keeps_times: bool,
}

impl Run<'_> {
    #[inline]
    fn bind(&mut self, bound_to: &mut Option<Arc<()>>, world: &mut World) {
        if bound_to.as_ref().is_none_or(|edition| !Arc::ptr_eq(edition, &world.systems.edition)) {
            *bound_to = None;
            world.forget_dropped_systems();
            self.slots.iter_mut().for_each(|slot| slot.bind(world));
            *bound_to = Some(Arc::clone(&world.systems.edition));
        }
    }

    fn phase(&mut self, phase: &Phase, world: &mut World, watch: &mut Option<Watch<'_>>) -> Result<()> {
        world.storage.tidy();
        // Stamps go by the listed order, not by when a system happens to start.
        for &system in &phase.systems {
            world.clock.0 += 1;
            self.slots[system].now = world.clock;
        }
        world.clock.0 += 1;

        let first = &mut self.slots[phase.systems[0]];
        if first.system.exclusive.is_some() {
            // SAFETY: the slot is bound, and nothing else runs.
            let is_due = unsafe { first.run_steps(world, &self.plan.accesses[phase.systems[0]], self.is_timed) };
            first.note_run(world);
            if is_due {
                first.run_exclusive(world, self.is_timed);
            }
            watch.iter_mut().for_each(|watch| watch(&first.system.name, world));
        } else {
            match watch {
                None => phase.waves.iter().for_each(|wave| self.wave(wave, world)),
                Some(watch) => phase.systems.iter().for_each(|&system| {
                    self.wave(&[system], world);
                    watch(&self.slots[system].system.name, world);
                }),
            }
            phase.systems.iter().for_each(|&system| self.slots[system].note_run(world));
        }

        let mut outcome = Ok(());
        for &system in &phase.systems {
            let slot = &mut self.slots[system];
            if self.keeps_times {
                slot.time.runs += 1;
                slot.time.total += slot.latest;
            }
            if let Err(error) = slot.finish(world, &self.plan.accesses[system]) {
                outcome = outcome.and(Err(error));
            }
            if let Some(watch) = watch.as_mut().filter(|_| self.plan.accesses[system].sends) {
                watch(&format!("{} (commands)", slot.system.name), world);
            }
        }
        outcome
    }

    fn wave(&mut self, wave: &[usize], world: &World) {
        let (accesses, is_timed) = (&self.plan.accesses, self.is_timed);
        let run = |(system, slot): (usize, &mut Slot)| {
            // SAFETY: the slots are bound, the world was lent mutably, and no two systems of a wave conflict.
            unsafe { slot.run_steps(world, &accesses[system], is_timed) };
        };
        let times = || wave.iter().map(|&system| self.slots[system].latest);
        let pays = wave.len() > 1
            && (world.storage.options.always_split
                || (times().any(|time| time > WORTH_SPLITTING / wave.len() as u32)
                    && times().sum::<Duration>() > times().max().unwrap_or_default() + WORTH_SPLITTING));
        if !pays && !self.pool.is_given() {
            return wave.iter().for_each(|&system| run((system, &mut self.slots[system])));
        }
        let slots = self.slots.iter_mut().enumerate().filter(|(system, _)| wave.contains(system));
        let (here, anywhere): (Vec<_>, Vec<_>) = slots.partition(|&(system, _)| accesses[system].is_thread_bound);
        if here.is_empty() && !self.pool.is_given() {
            threads::for_each(anywhere, run);
        } else {
            self.pool.beside(|| threads::for_each(anywhere, run), || here.into_iter().for_each(run));
        }
    }
}
