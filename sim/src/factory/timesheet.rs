//! Totals the time that each machine and inserter spends in each [`Status`].
//!
//! Timesheets exist only while a run asks for them, and are no part of the state. A status is taken after power has
//! been shared out and before any work is done, so it says whether the tick was one of work.

use cogline_ecs::{
    All, Component, Entity, Has, IntoSystem, Query, Res, ResMut, Resource, Scratch, System, With, World,
};

use super::alarms::Pass;
use super::catalog::Catalog;
use super::entity::Disabled;
use super::events::EventKind;
use super::power::Capacitor;
use super::sleep::{Rounds, is_due};
use super::slots::{Ledger, Ring, SlotFilters, SlotId, SlotReader, Slots};
use super::status::{Part, Status};
use crate::base::clock::Clock;
use crate::base::content::RecipeId;
use crate::base::resources::Resources;
use crate::base::units::{Power, Tick};

/// A component that has a status.
pub(crate) trait Worker: Component {
    const PART: Part;
    /// What it looks its kind up in.
    type Table: Resource;

    /// Whether it is in the middle of its work. Its wish is then to work, and it has no ring to watch.
    fn is_busy(&self) -> bool;

    /// Whether it can work on this tick, given the energy, and if not, why; and the power that it would draw.
    fn wish(&self, table: &Self::Table, reader: &SlotReader) -> (Status, Power);

    /// Watches the rings whose change could end this `wish`. Its own passes wake its timesheet when it starts or stops.
    /// If that is not enough, it says false, and is looked at again on the next tick. `ring` is its entity's.
    fn watch(&self, _wish: Status, _ring: SlotId, _slots: &Slots) -> bool {
        false
    }

    fn task(&self, table: &Self::Table) -> WorkerTask;
}

/// What a worker works on.
#[derive(Clone, Copy, Default)]
pub(crate) struct WorkerTask {
    pub recipe: Option<RecipeId>,
    /// The rings that it takes from and drops into.
    pub source: SlotId,
    pub target: SlotId,
}

/// One worker as it is now.
pub(crate) struct WorkerRow {
    pub part: Part,
    pub instance: usize,
    pub status: Status,
    pub task: WorkerTask,
}

/// Lists an entity's workers of one type.
pub(crate) type WorkerFinder<'w> = Box<dyn Fn(Entity, &mut Vec<WorkerRow>) + 'w>;

pub(crate) fn worker_finder<W: Worker>(world: &World) -> WorkerFinder<'_> {
    let entities = world.view::<(All<&W>, Option<&Capacitor>, Has<Disabled>)>();
    let table = world.expect_resource::<W::Table>();
    let reader = SlotReader::of(world).remembering();
    Box::new(move |entity, rows| {
        let Some((workers, capacitor, is_disabled)) = entities.get(entity) else { return };
        for (instance, worker) in workers.iter().enumerate() {
            let (status, _) = outcome(worker.wish(table, &reader), capacitor, is_disabled);
            rows.push(WorkerRow { part: W::PART, instance, status, task: worker.task(table) });
        }
    })
}

/// The status that a host is shown for a worker with this wish.
#[inline(always)]
pub(crate) fn present_status(wish: (Status, Power), capacitor: Option<&Capacitor>, is_disabled: bool) -> Status {
    outcome(wish, capacitor, is_disabled).0
}

/// A worker's status with its entity's energy and switch taken into account, and whether its work goes forward.
#[inline(always)]
fn outcome((wish, power): (Status, Power), capacitor: Option<&Capacitor>, is_disabled: bool) -> (Status, bool) {
    if is_disabled {
        return (Status::Disabled, false);
    }
    let supply = Supply::of(capacitor);
    if wish != Status::Working || power == Power::ZERO || supply == Supply::Full {
        return (wish, wish == Status::Working);
    }
    let is_on_grid = capacitor.and_then(Capacitor::grid).is_some();
    (if is_on_grid { Status::LowPower } else { Status::NoFuel }, supply == Supply::Short)
}

/// What an entity's energy does to those of its components that need it and could work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Supply {
    Full,
    Short,
    Nothing,
}

impl Supply {
    #[inline(always)]
    fn of(capacitor: Option<&Capacitor>) -> Self {
        match capacitor {
            Some(capacitor) if capacitor.is_starved() => Self::Nothing,
            Some(capacitor) if capacitor.is_short() => Self::Short,
            _ => Self::Full,
        }
    }
}

/// The times of one machine or inserter. An entity's are in the order of their parts, and then of instance.
#[derive(Component, Clone, Debug)]
#[component(transient, multi)]
pub(crate) struct Timesheet {
    part: Part,
    status: Status,
    advances: bool,
    /// Whether a host that listens has been told of its status.
    is_told: bool,
    /// The first tick of the present status that counts.
    since: Tick,
    /// While its work does not go forward: the first tick on which it did not.
    stopped_on: Tick,
    past: PastTimes,
}

impl Timesheet {
    /// Writes the time spent in each status before `now` over `times`, in order of status.
    pub fn times(&self, now: Tick, times: &mut Vec<(Status, Tick)>) {
        self.past.write_over(times);
        add_time(times, self.status, now - self.since);
    }

    /// The tick after the last one on which its work went forward.
    pub fn worked_until(&self, now: Tick) -> Tick {
        if self.advances { now } else { self.stopped_on }
    }

    pub fn restart(&mut self, now: Tick) {
        self.past = PastTimes::default();
        self.since = now;
    }

    /// Forgets all that went before, for a worker that has been given something else to do.
    pub fn begin_task(&mut self, now: Tick) {
        self.restart(now);
        self.stopped_on = now;
    }

    #[inline(always)]
    fn enter(&mut self, now: Tick, status: Status, advances: bool) {
        if (status, advances) != (self.status, self.advances) {
            self.change(now, status, advances);
        }
    }

    fn change(&mut self, now: Tick, status: Status, advances: bool) {
        if status != self.status {
            self.past.add(self.status, now - self.since);
            self.status = status;
            self.since = now;
        }
        self.stopped_on = self.worked_until(now);
        self.advances = advances;
    }
}

/// The time spent in earlier statuses. Few workers ever have more than three, and those need no memory of their own.
#[derive(Clone, Debug)]
struct PastTimes {
    statuses: [Status; 3],
    /// A place is free while its time is zero.
    ticks: [u32; 3],
    /// Whatever has not fitted.
    #[expect(clippy::box_collection, reason = "it keeps every timesheet 16 bytes smaller")]
    more: Option<Box<Vec<(Status, Tick)>>>,
}

impl Default for PastTimes {
    fn default() -> Self {
        Self { statuses: [Status::Working; 3], ticks: [0; 3], more: None }
    }
}

impl PastTimes {
    #[inline]
    fn add(&mut self, status: Status, time: Tick) {
        for (own, ticks) in self.statuses.iter_mut().zip(&mut self.ticks) {
            if (*own == status || *ticks == 0)
                && let Ok(sum) = u32::try_from(time.0 + u64::from(*ticks))
            {
                (*own, *ticks) = (status, sum);
                return;
            }
        }
        add_time(self.more.get_or_insert_default(), status, time);
    }

    fn write_over(&self, times: &mut Vec<(Status, Tick)>) {
        times.clear();
        times.extend(self.more.iter().flat_map(|more| more.iter()));
        for (&status, &ticks) in self.statuses.iter().zip(&self.ticks) {
            add_time(times, status, Tick(ticks.into()));
        }
    }
}

fn add_time(times: &mut Vec<(Status, Tick)>, status: Status, time: Tick) {
    match times.binary_search_by_key(&status, |&(status, _)| status) {
        Ok(found) => times[found].1 += time,
        Err(place) if time > Tick::ZERO => times.insert(place, (status, time)),
        Err(_) => {}
    }
}

/// Has every status reported when it is next taken.
pub(crate) fn tell_anew(world: &mut World) {
    world.query::<&mut Timesheet>().including_dormant().for_each(|sheet| sheet.is_told = false);
}

/// Takes all timesheets away.
pub(crate) fn close_all(world: &mut World) {
    let entities: Vec<_> = world.view::<(All<&Timesheet>, Entity)>().iter().map(|(_, entity)| entity).collect();
    for entity in entities {
        // They are there, so this cannot fail.
        _ = world.retain_instances::<Timesheet>(entity, |_| false);
    }
}

/// Gives an entity a timesheet for each of these parts.
pub(crate) fn open(world: &mut World, entity: Entity, parts: impl Iterator<Item = Part>, now: Tick) {
    let status = Status::Working;
    let sheet = |part| Timesheet {
        part,
        status,
        advances: false,
        is_told: false,
        since: now,
        stopped_on: now,
        past: PastTimes::default(),
    };
    let sheets: Vec<_> = parts.map(sheet).collect();
    let inserted = world.insert(entity, sheets);
    debug_assert!(inserted.is_ok(), "an entity with components is alive");
}

type Sheets<'a, W> = (All<&'a W>, All<&'a mut Timesheet>, Option<&'a Capacitor>, Option<&'a Ring>, Has<Disabled>);
type SheetsItem<'a, W> = (&'a [W], &'a mut [Timesheet], Option<&'a Capacitor>, Option<&'a Ring>, bool);

/// The system that totals the statuses of one type of worker.
pub(crate) fn timesheet_system<W: Worker>() -> System {
    fill_in_timesheets::<W>.only_when(|world| is_due(world, Pass::Timesheets(W::PART)))
}

fn fill_in_timesheets<W: Worker>(
    mut entities: Query<(Entity, Sheets<W>), With<W>>,
    (clock, table, ledger): (Res<Clock>, Res<W::Table>, Res<Ledger>),
    (mut slots, filters, catalog): (ResMut<Slots>, Res<SlotFilters>, Res<Catalog>),
    mut rounds: Scratch<Rounds>,
) {
    let (pass, now) = (Pass::Timesheets(W::PART), clock.now);
    rounds.begin(pass, &mut slots.alarms);
    let reader = SlotReader::new(&slots, &filters, &catalog.content).remembering();
    let alarms = &*slots.alarms;
    let is_heard = ledger.listener.wants(EventKind::NewStatus);
    // Says whether the entity's alarms cover all that can change its statuses.
    let fill_in = |entity, (workers, sheets, capacitor, ring, is_disabled): SheetsItem<W>| {
        let ring = ring.map_or(SlotId::NONE, |ring| ring.first_slot);
        let mut is_covered = true;
        let is_undisturbed = !is_disabled && !is_heard && Supply::of(capacitor) == Supply::Full;
        // The sheets of one part lie side by side.
        let first = sheets.iter().position(|sheet| sheet.part == W::PART).unwrap_or(sheets.len());
        for ((position, sheet), worker) in (first as u32..).zip(&mut sheets[first..]).zip(workers) {
            if is_undisturbed && worker.is_busy() && (sheet.status, sheet.advances) == (Status::Working, true) {
                continue;
            }
            let wish = worker.wish(&table, &reader);
            let (status, advances) = outcome(wish, capacitor, is_disabled);
            if is_heard && (status != sheet.status || !sheet.is_told) {
                ledger.listener.new_status(entity, position, status);
                sheet.is_told = true;
            }
            sheet.enter(now, status, advances);
            is_covered &= is_disabled || worker.watch(wish.0, ring, reader.slots);
        }
        is_covered
    };
    rounds.visit_due_or_all(&mut entities, alarms, |entity, item, bookings, ()| {
        if !fill_in(entity, item) {
            bookings.wake(pass, entity);
        }
    });
    rounds.end(&mut slots.alarms);
}
