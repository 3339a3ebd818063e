//! Runs one world in several ways that must give one result, and finds where they part.

use std::fmt;

use crate::error::{Error, Result};
use crate::options::{Layout, Options};
use crate::schedule::{Schedule, Watch};
use crate::snapshot::{Diff, Loader, Saver, State};
use crate::threads::OwnPool;
use crate::world::World;

/// One way to run a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// The world's layout.
    pub layout: Layout,
    /// The size of the current pool. With more than one, work is split however little there is.
    pub threads: usize,
    /// Whether the world is saved and loaded before every tick.
    pub reloads: bool,
}

/// What all other runs are compared with.
const PLAIN: Setup = Setup { layout: Layout::Archetype, threads: 1, reloads: false };

/// The plain setup comes again, first, to catch what depends on hash seeds, addresses or the time.
const SETUPS: [Setup; 5] = [
    PLAIN,
    Setup { layout: Layout::Sorted, ..PLAIN },
    Setup { threads: 2, ..PLAIN },
    Setup { layout: Layout::Sorted, threads: 5, ..PLAIN },
    Setup { reloads: true, ..PLAIN },
];

impl Setup {
    /// The options of a world in this setup.
    pub fn options(self) -> Options {
        let options = Options::new().layout(self.layout);
        if self.threads > 1 { options.always_split(true).segment_rows(16) } else { options }
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layout = if self.layout == Layout::Sorted { "sorted" } else { "archetype" };
        write!(f, "{layout} layout, {} thread{}", self.threads, if self.threads == 1 { "" } else { "s" })?;
        if self.reloads { f.write_str(", saved and loaded on every tick") } else { Ok(()) }
    }
}

/// Where a run parts from the plain one, which has the archetype layout and one thread.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Divergence {
    /// The run that parts. If several do on one tick, it is the plainest of them.
    pub setup: Setup,
    /// The tick in which it parts, counted from 1; 0 if the two start differently.
    pub tick: u64,
    /// The first system after which the worlds differ, or `(start)`, `(load)` or `(end of tick)`. It is `None` if they
    /// did not part again when their systems were watched one by one.
    pub system: Option<String>,
    /// From the plain run to this one, at that moment.
    pub diff: Diff,
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Two runs part at tick {}", self.tick)?;
        match &self.system {
            Some(system) => writeln!(f, ", in `{system}`.")?,
            None => writeln!(f, ", but not when their systems are watched one by one.")?,
        }
        write!(f, "The first: {PLAIN}. The second: {}.\n{}", self.setup, self.diff)
    }
}

/// Something that owns a world and ticks it, for [`hunt`].
pub trait Subject: Sync {
    /// One run of it.
    type Run: Send;
    /// Why a run could not go on.
    type Error: From<Error> + Send;

    /// A new run, at tick 0.
    fn start(&self, setup: Setup) -> Result<Self::Run, Self::Error>;

    /// Saves a run, and loads that as a new one.
    fn reload(&self, run: &Self::Run, setup: Setup) -> Result<Self::Run, Self::Error>;

    /// Runs one tick on the current pool, through [`Schedule::run_watched`] if there is a `watch`.
    fn tick(&self, run: &mut Self::Run, watch: Option<Watch<'_>>) -> Result<(), Self::Error>;

    /// The run's world.
    fn world<'a>(&self, run: &'a Self::Run) -> &'a World;

    /// Tells two worlds apart, which may be in the middle of a tick.
    fn diff(&self, old: &World, new: &World) -> Result<Diff, Self::Error> {
        Ok(State::of(old)?.diff(&State::of(new)?))
    }
}

/// Runs a world in both layouts, on 1, 2 and 5 threads, and with a save and a load on every tick, and names the first
/// tick, system and field in which two runs differ. A loaded world has no hooks: if yours needs them, use [`hunt`].
///
/// ```
/// use cogline_ecs::regression::find_nondeterminism;
/// use cogline_ecs::snapshot::Loader;
/// use cogline_ecs::{Component, Query, Schedule, World};
///
/// #[derive(Component)]
/// struct Age { ticks: u32 }
///
/// fn grow(mut ages: Query<&mut Age>) {
///     ages.par_for_each(|age| age.ticks += 1);
/// }
///
/// let fill = |world: &mut World| _ = world.spawn(Age { ticks: 0 });
/// let add_systems = |schedule: &mut Schedule| _ = schedule.add(grow);
/// if let Some(divergence) = find_nondeterminism(fill, add_systems, &Loader::new().component::<Age>(), 100)? {
///     panic!("{divergence}");
/// }
/// # Ok::<(), cogline_ecs::Error>(())
/// ```
pub fn find_nondeterminism(
    fill: impl Fn(&mut World) + Sync,
    add_systems: impl Fn(&mut Schedule) + Sync,
    loader: &Loader,
    ticks: u64,
) -> Result<Option<Divergence>> {
    hunt(&Scheduled { fill: &fill, add_systems: &add_systems, loader }, ticks)
}

/// As [`find_nondeterminism`], for any [`Subject`]. Naming the system takes a world that can be [forked](World::fork).
pub fn hunt<S: Subject>(subject: &S, ticks: u64) -> Result<Option<Divergence>, S::Error> {
    let mut hashes = Vec::new();
    Runner::start(subject, PLAIN)?.run_while(ticks, |_, hash| {
        hashes.push(hash);
        true
    })?;
    let mut first: Option<Runner<'_, S>> = None;
    for setup in SETUPS {
        let Some(ticks) = first.as_ref().map_or(Some(ticks), |first| first.tick.checked_sub(1)) else { break };
        let mut runner = Runner::start(subject, setup)?;
        if !runner.run_while(ticks, |tick, hash| hash == hashes[tick as usize])? {
            first = Some(runner);
        }
    }
    let Some(stray) = first else { return Ok(None) };

    // A fault that comes by chance may come on another tick this time, so the second try watches them all.
    for unwatched_ticks in [stray.tick.saturating_sub(1), 0] {
        if let Some(divergence) = watch_for_parting(&stray, unwatched_ticks)? {
            return Ok(Some(divergence));
        }
    }
    let mut plain = Runner::start(subject, PLAIN)?;
    plain.run_while(stray.tick, |_, _| true)?;
    let diff = subject.diff(plain.world(), stray.world())?;
    Ok(Some(Divergence { setup: stray.setup, tick: stray.tick, system: None, diff }))
}

/// Runs the plain setup and a stray run's again, side by side, and compares them after each system.
fn watch_for_parting<S: Subject>(stray: &Runner<'_, S>, unwatched_ticks: u64) -> Result<Option<Divergence>, S::Error> {
    let Runner { subject, setup, .. } = *stray;
    let (mut plain, mut other) = (Runner::start(subject, PLAIN)?, Runner::start(subject, setup)?);
    plain.run_while(unwatched_ticks, |_, _| true)?;
    other.run_while(unwatched_ticks, |_, _| true)?;
    if plain.world().state_hash()? != other.world().state_hash()? {
        let (system, diff) = (Some("(start)".to_owned()), subject.diff(plain.world(), other.world())?);
        return Ok((unwatched_ticks == 0).then_some(Divergence { setup, tick: 0, system, diff }));
    }
    while other.tick < stray.tick {
        let (mut moments, mut parting) = (Vec::new(), None);
        plain.watch_tick(&mut |_, world| moments.push(world.fork()))?;
        let mut moments = moments.into_iter().flatten();
        other.watch_tick(&mut |system, world| {
            if let Some(expected) = moments.next()
                && parting.is_none()
                && expected.state_hash().ok() != world.state_hash().ok()
            {
                parting = Some((system.to_owned(), subject.diff(&expected, world)));
            }
        })?;
        if let Some((system, diff)) = parting {
            return Ok(Some(Divergence { setup, tick: other.tick, system: Some(system), diff: diff? }));
        }
    }
    Ok(None)
}

/// One run, with its own threads.
struct Runner<'a, S: Subject> {
    subject: &'a S,
    setup: Setup,
    pool: OwnPool,
    run: S::Run,
    tick: u64,
}

impl<'a, S: Subject> Runner<'a, S> {
    fn start(subject: &'a S, setup: Setup) -> Result<Self, S::Error> {
        let pool = OwnPool::new(setup.threads)?;
        Ok(Self { subject, setup, run: pool.install(|| subject.start(setup))?, pool, tick: 0 })
    }

    fn world(&self) -> &World {
        self.subject.world(&self.run)
    }

    /// Runs up to tick `end`, as long as `goes_on` accepts each tick's hash, and returns whether it accepted all.
    fn run_while(&mut self, end: u64, mut goes_on: impl FnMut(u64, u64) -> bool + Send) -> Result<bool, S::Error> {
        let Self { subject, setup, pool, run, tick } = self;
        pool.install(|| {
            while goes_on(*tick, subject.world(run).state_hash()?) {
                if *tick == end {
                    return Ok(true);
                }
                if setup.reloads {
                    *run = subject.reload(run, *setup)?;
                }
                subject.tick(run, None)?;
                *tick += 1;
            }
            Ok(false)
        })
    }

    fn watch_tick(&mut self, watch: Watch<'_>) -> Result<(), S::Error> {
        let Self { subject, setup, pool, run, tick } = self;
        *tick += 1;
        pool.install(|| {
            if setup.reloads {
                *run = subject.reload(run, *setup)?;
            }
            watch("(load)", subject.world(run));
            subject.tick(run, Some(watch))?;
            watch("(end of tick)", subject.world(run));
            Ok(())
        })
    }
}

/// A world whose tick is one run of one schedule.
struct Scheduled<'a> {
    fill: &'a (dyn Fn(&mut World) + Sync),
    add_systems: &'a (dyn Fn(&mut Schedule) + Sync),
    loader: &'a Loader,
}

impl Scheduled<'_> {
    fn with_schedule(&self, world: World) -> (World, Schedule) {
        let mut schedule = Schedule::new();
        (self.add_systems)(&mut schedule);
        (world, schedule)
    }
}

impl Subject for Scheduled<'_> {
    type Run = (World, Schedule);
    type Error = Error;

    fn start(&self, setup: Setup) -> Result<Self::Run> {
        let mut world = World::with_options(setup.options());
        (self.fill)(&mut world);
        Ok(self.with_schedule(world))
    }

    fn reload(&self, (world, _): &Self::Run, setup: Setup) -> Result<Self::Run> {
        let snapshot = Saver::new().compress(false).to_bytes(world)?;
        Ok(self.with_schedule(self.loader.clone().options(setup.options()).load(&snapshot)?))
    }

    fn tick(&self, (world, schedule): &mut Self::Run, watch: Option<Watch<'_>>) -> Result<()> {
        match watch {
            Some(watch) => schedule.run_watched(world, watch),
            None => schedule.run(world),
        }
    }

    fn world<'a>(&self, (world, _): &'a Self::Run) -> &'a World {
        world
    }
}
