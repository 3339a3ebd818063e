//! Production: assemblers and furnaces. The machines of one entity act in instance order, assemblers first.
//!
//! A machine touches only its own entity's ring and capacitor, so entities are split freely among threads.

mod craft;
mod kind;
mod plan;

use cogline_ecs::{All, Component, Query, Res, ResMut, Without};

pub(crate) use self::craft::Craft;
pub(crate) use self::kind::MachineKinds;
use crate::alarm::{Alarm, AlarmSetter, Bell, Pass, Sleep};
use crate::clock::Clock;
use crate::entity::Disabled;
use crate::power::{Capacitor, Demand, Mains};
use crate::slots::{Ring, SlotId, Slots, Stock, StockParts, Watch};
use crate::units::{Power, Tick};

const ASK: Pass = Pass(1);
const WORK: Pass = Pass(2);

/// Crafts one recipe.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "assembler", multi)]
pub(crate) struct Assembler {
    pub craft: Craft,
}

/// Picks, from its input item, the one-ingredient recipe of its category.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "furnace", multi)]
pub(crate) struct Furnace {
    pub craft: Craft,
}

/// When any of an entity's machines next needs looking at.
#[derive(Component, Clone, Copy, Debug)]
#[component(transient)]
pub(crate) struct MachineAlarm(pub Alarm);

/// An entity's machines, in the order in which they act.
#[inline]
pub(crate) fn crafts<'a>(
    assemblers: &'a mut [Assembler],
    furnaces: &'a mut [Furnace],
) -> impl Iterator<Item = &'a mut Craft> {
    let assemblers = assemblers.iter_mut().map(|assembler| &mut assembler.craft);
    assemblers.chain(furnaces.iter_mut().map(|furnace| &mut furnace.craft))
}

type Machines<'a> =
    (&'a mut MachineAlarm, All<&'a mut Assembler>, All<&'a mut Furnace>, Option<&'a mut Capacitor>, &'a Ring);

/// Adds to its entity's demand the power of each waiting machine that can now start.
pub(crate) fn ask_for_power(
    mut machines: Query<Machines, Without<Disabled>>,
    (clock, sleep, kinds): (Res<Clock>, Res<Sleep>, Res<MachineKinds>),
    slots: Res<Slots>,
    mut demand: ResMut<Demand>,
) {
    let (now, demand) = (clock.now, demand.share());
    let bell = Bell::new(ASK, now, &slots.changes, *sleep);
    machines.par_for_each(|(alarm, assemblers, furnaces, capacitor, _)| {
        if bell.rings(&alarm.0) {
            let mut mains = Mains { capacitor, demand, now };
            crafts(assemblers, furnaces).for_each(|craft| craft.ask_for_power(&kinds[craft.kind], &slots, &mut mains));
        }
    });
}

/// Ends the crafts that are due, and starts those that can start.
pub(crate) fn produce(
    mut machines: Query<Machines, Without<Disabled>>,
    (clock, sleep, kinds): (Res<Clock>, Res<Sleep>, Res<MachineKinds>),
    mut stock: StockParts,
    mut demand: ResMut<Demand>,
) {
    let (now, demand, stock) = (clock.now, demand.share(), Stock::of(&mut stock));
    let bell = Bell::new(WORK, now, &stock.slots.changes, *sleep);
    machines.par_for_each(|(alarm, assemblers, furnaces, capacitor, ring)| {
        if bell.rings(&alarm.0) {
            let mains = Mains { capacitor, demand, now };
            alarm.0 = work(crafts(assemblers, furnaces), ring.first_slot, &kinds, &stock, mains);
        }
    });
}

/// Runs one entity's machines, and says when they next need it.
#[inline(never)]
fn work<'a>(
    crafts: impl Iterator<Item = &'a mut Craft>,
    ring: SlotId,
    kinds: &MachineKinds,
    stock: &Stock,
    mut mains: Mains,
) -> Alarm {
    let mut alarm = AlarmSetter::new();
    crafts.for_each(|craft| {
        let kind = &kinds[craft.kind];
        craft.work(kind, ring, stock, &mut mains);
        match craft.ticks_left(mains.shift(kind.power)) {
            Some(ticks) => alarm.after(ticks.max(Tick(1)), WORK),
            None => {
                let passes = if kind.power == Power::ZERO { WORK } else { Pass(ASK.0 | WORK.0) };
                alarm.on(Watch::filled(ring), passes);
                alarm.on(Watch::emptied(ring), passes);
            }
        }
    });
    alarm.set(mains.now)
}
