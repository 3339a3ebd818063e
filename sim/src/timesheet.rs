//! Totals the time that each machine and inserter spends in each [`Status`].
//!
//! Timesheets exist only while a run asks for them, and are no part of the state. A status is taken after power has
//! been shared out and before any work is done, so it says whether the tick was one of work.

use cogline_ecs::{All, Component, Entity, Has, Query, Res, World};

use crate::alarm::{Bell, Sleep};
use crate::catalog::Catalog;
use crate::clock::Clock;
use crate::entity::Disabled;
use crate::inserters::{Inserter, InserterAlarm, InserterKinds};
use crate::power::Capacitor;
use crate::production::{Assembler, Furnace, MachineAlarm, MachineKinds};
use crate::slots::{Shelves, SlotFilters, Slots};
use crate::status::Status;
use crate::units::{Power, Tick};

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

/// The supply that an entity's timesheets were last written under; `None` before the first time.
#[derive(Component, Clone, Copy, Debug)]
#[component(transient)]
pub(crate) struct Observed(Option<Supply>);

/// The times of one machine or inserter. An entity has one for each assembler, then each furnace, then each inserter.
#[derive(Component, Clone, Debug)]
#[component(transient, multi)]
pub(crate) struct Timesheet {
    status: Status,
    advances: bool,
    /// The first tick of the present status that counts.
    since: Tick,
    /// While its work does not go forward: the first tick on which it did not.
    stopped_on: Tick,
    /// Earlier times, in order of status.
    past: Vec<(Status, Tick)>,
}

impl Timesheet {
    /// Writes the time spent in each status before `now` over `times`, in order of status.
    pub fn times(&self, now: Tick, times: &mut Vec<(Status, Tick)>) {
        times.clone_from(&self.past);
        add_time(times, self.status, now - self.since);
    }

    /// The tick after the last one on which its work went forward.
    pub fn worked_until(&self, now: Tick) -> Tick {
        if self.advances { now } else { self.stopped_on }
    }

    pub fn restart(&mut self, now: Tick) {
        self.past.clear();
        self.since = now;
    }

    fn enter(&mut self, now: Tick, status: Status, advances: bool) {
        if status != self.status {
            add_time(&mut self.past, self.status, now - self.since);
            (self.status, self.since) = (status, now);
        }
        (self.stopped_on, self.advances) = (self.worked_until(now), advances);
    }
}

fn add_time(times: &mut Vec<(Status, Tick)>, status: Status, time: Tick) {
    match times.binary_search_by_key(&status, |&(status, _)| status) {
        Ok(found) => times[found].1 += time,
        Err(place) if time > Tick::ZERO => times.insert(place, (status, time)),
        Err(_) => {}
    }
}

/// Gives an entity its timesheets, if it has machines or inserters.
pub(crate) fn open(world: &mut World, entity: Entity, now: Tick) {
    let machines = world.instances::<Assembler>(entity).len() + world.instances::<Furnace>(entity).len();
    let sheets = machines + world.instances::<Inserter>(entity).len();
    if sheets > 0 {
        let sheet =
            Timesheet { status: Status::Working, advances: false, since: now, stopped_on: now, past: Vec::new() };
        let inserted = world.insert(entity, (Observed(None), vec![sheet; sheets]));
        debug_assert!(inserted.is_ok(), "an entity with components is alive");
    }
}

/// Takes all timesheets away.
pub(crate) fn close_all(world: &mut World) {
    let entities: Vec<_> = world.view::<(&Observed, Entity)>().iter().map(|(_, entity)| entity).collect();
    for entity in entities {
        // Both are there, so neither can fail.
        _ = world.remove::<Observed>(entity);
        _ = world.retain_instances::<Timesheet>(entity, |_| false);
    }
}

/// The components of an entity that its statuses follow from.
pub(crate) type Workers<'a> =
    (All<&'a Assembler>, All<&'a Furnace>, All<&'a Inserter>, Option<&'a Capacitor>, Has<Disabled>);
pub(crate) type WorkersItem<'a> = (&'a [Assembler], &'a [Furnace], &'a [Inserter], Option<&'a Capacitor>, bool);

/// Reads statuses from the state.
#[derive(Clone, Copy)]
pub(crate) struct Inspector<'a> {
    pub shelves: Shelves<'a>,
    pub machines: &'a MachineKinds,
    pub inserters: &'a InserterKinds,
}

impl Inspector<'_> {
    /// The status of each assembler, furnace and inserter of an entity, and whether its work goes forward.
    pub fn statuses(&self, workers: WorkersItem) -> impl Iterator<Item = (Status, bool)> {
        let (assemblers, furnaces, inserters, capacitor, is_disabled) = workers;
        let crafts =
            assemblers.iter().map(|assembler| &assembler.craft).chain(furnaces.iter().map(|furnace| &furnace.craft));
        let machines = crafts.map(|craft| {
            let kind = &self.machines[craft.kind];
            (craft.status(kind, self.shelves.slots), kind.power)
        });
        let inserters = inserters.iter().map(|inserter| {
            let kind = &self.inserters[inserter.kind];
            (inserter.status(kind, &self.shelves), kind.power)
        });
        let supply = Supply::of(capacitor);
        let shortage = if capacitor.and_then(Capacitor::grid).is_some() { Status::LowPower } else { Status::NoFuel };
        machines.chain(inserters).map(move |(status, power)| match status {
            _ if is_disabled => (Status::Disabled, false),
            Status::Working if power != Power::ZERO && supply != Supply::Full => (shortage, supply == Supply::Short),
            status => (status, status == Status::Working),
        })
    }
}

type Sheets<'a> =
    (&'a mut Observed, Option<&'a MachineAlarm>, Option<&'a InserterAlarm>, All<&'a mut Timesheet>, Workers<'a>);

pub(crate) fn fill_in_timesheets(
    mut entities: Query<Sheets>,
    (clock, sleep): (Res<Clock>, Res<Sleep>),
    (slots, filters, catalog): (Res<Slots>, Res<SlotFilters>, Res<Catalog>),
    (machines, inserters): (Res<MachineKinds>, Res<InserterKinds>),
) {
    let shelves = Shelves { slots: &slots, filters: &filters, content: &catalog.content };
    let inspector = Inspector { shelves, machines: &machines, inserters: &inserters };
    let (now, bell) = (clock.now, Bell::new(clock.now, &slots.changes, *sleep));
    let changed = entities.pick(move |(observed, machine_alarm, inserter_alarm, _, workers)| {
        let is_disturbed = machine_alarm.is_some_and(|alarm| bell.is_disturbed(&alarm.0))
            | inserter_alarm.is_some_and(|alarm| bell.is_disturbed(&alarm.0));
        is_disturbed | (observed.0 != Some(Supply::of(workers.3)))
    });
    changed.par_for_each(|(observed, _, _, sheets, workers)| {
        observed.0 = Some(Supply::of(workers.3));
        for (sheet, (status, advances)) in sheets.iter_mut().zip(inspector.statuses(workers)) {
            sheet.enter(now, status, advances);
        }
    });
}
