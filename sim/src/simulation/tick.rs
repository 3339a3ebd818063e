//! The systems of a tick and their order, and the loop that runs ticks or skips them.

use cogline_ecs::{IntoSystem, Schedule, Watch, World};

use super::options::Options;
use super::{events, lifecycle, listening, players};
use crate::base::clock::Clock;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::base::units::Tick;
use crate::buildings::{self, KINDS};
use crate::creatures::{self, brains::BrainIndex};
use crate::factory::Phase;
use crate::factory::power::Balances;
use crate::factory::slots::{Ledger, Slots};

/// Hosts order their own systems against those of the first kinds, so for a host these are there even if unused.
const KINDS_FOR_HOSTS: usize = 9;

/// The most ticks that are skipped in one go, so that what they add up to cannot overflow.
const LONGEST_SKIP: Tick = Tick(255);

/// Which systems a tick has, besides the host's.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct TickPlan {
    pub tracks_status: bool,
    collects_events: bool,
    /// The positions in [`KINDS`] of those whose systems are needed.
    in_use: Vec<usize>,
    has_tasks: bool,
    may_skip: bool,
}

impl TickPlan {
    pub fn new(world: &World, tracks_status: bool) -> Self {
        let collects_events = world.expect_resource::<Ledger>().listener.wants_any();
        let in_use: Vec<_> = (0..KINDS.len()).filter(|&kind| KINDS[kind].is_in_use(world)).collect();
        let has_tasks = creatures::has_tasks(world);
        let may_skip = !has_tasks && !in_use.iter().any(|&kind| KINDS[kind].needs_every_tick(world));
        Self { tracks_status, collects_events, in_use, has_tasks, may_skip }
    }

    /// The systems in the order of the rules, and then the host's.
    pub fn schedule(&self, options: &Options) -> Schedule {
        let mut schedule = Schedule::new();
        let has_events = |world: &World| events::next_due(world, now(world)) == now(world);
        schedule.add(events::apply_events.named("begin_tick").only_when(has_events));
        // This needs the whole world. It goes ahead of the factory, so that the creatures' other systems run beside that.
        schedule.add(refresh_creatures.named("creatures").only_when(creatures::need_refresh));
        for phase in Phase::ALL {
            if phase == Phase::Timesheets && !self.tracks_status {
                continue;
            }
            for (position, kind) in KINDS.iter().enumerate() {
                if self.in_use.contains(&position) || position < KINDS_FOR_HOSTS && options.has_host_systems() {
                    kind.add_systems(phase, &mut schedule);
                }
            }
        }
        creatures::add_systems(&mut schedule, self.has_tasks || options.has_host_systems());
        options.add_host_systems(&mut schedule);
        if self.collects_events {
            schedule.add(listening::collect_events);
        }
        schedule
    }
}

/// One call of `step`.
pub(super) struct Steps<'a> {
    pub ticks: u64,
    /// Whether nobody looks at the world between the ticks. Only then may ticks be skipped, and work be put off.
    pub is_alone: bool,
    pub watch: Option<Watch<'a>>,
}

/// Runs ticks until they are done or one fails, and leaves the true state in the world.
pub(super) fn run(world: &mut World, schedule: &mut Schedule, plan: &TickPlan, mut steps: Steps) -> Result<(), Error> {
    world.expect_resource_mut::<Balances>().may_put_off = steps.is_alone;
    if !steps.is_alone {
        lifecycle::prepare_edit(world);
    }
    let mut outcome = Ok(());
    while steps.ticks > 0 && outcome.is_ok() {
        let quiet = if steps.is_alone && plan.may_skip { quiet_ticks(world, steps.ticks) } else { 0 };
        if quiet > 0 {
            let skipped = buildings::serve_quiet_ticks(world, quiet);
            world.expect_resource_mut::<Clock>().now += Tick(skipped);
            steps.ticks -= skipped;
            if steps.ticks == 0 || skipped == LONGEST_SKIP.0 {
                continue;
            }
        }
        outcome = run_one(world, schedule, &mut steps.watch);
        steps.ticks -= 1;
    }
    lifecycle::catch_up(world);
    outcome
}

/// How many ticks from now on have nothing to do but serve the grids, up to `most`.
#[inline]
fn quiet_ticks(world: &World, most: u64) -> u64 {
    let now = now(world);
    let mut due = world.expect_resource::<Slots>().alarms.next_due(now);
    if due > now {
        due = due.min(creatures::next_due(world, now)).min(events::next_due(world, now));
    }
    due.saturating_sub(now).min(LONGEST_SKIP).0.min(most)
}

fn run_one(world: &mut World, schedule: &mut Schedule, watch: &mut Option<Watch>) -> Result<(), Error> {
    let now = now(world);
    world.expect_resource_mut::<Slots>().alarms.begin_tick(now);
    let outcome = match watch {
        Some(watch) => schedule.run_watched(world, watch),
        None => schedule.run(world),
    };
    let clock = world.expect_resource_mut::<Clock>();
    clock.now = clock.now.next();
    world.expect_resource_mut::<BrainIndex>().take_failure().map_or(Ok(()), Err)?;
    Ok(outcome?)
}

fn now(world: &World) -> Tick {
    world.expect_resource::<Clock>().now
}

fn refresh_creatures(world: &mut World) -> Result<(), Error> {
    let outcome = players::come_and_go(world).and_then(|()| creatures::refresh(world));
    // The rest of a failed tick is not run, so it must not count as served.
    outcome.inspect_err(|_| lifecycle::prepare_edit(world))
}
