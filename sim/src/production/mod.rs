//! Production: assemblers and furnaces. The machines of one entity act in instance order, assemblers first.
//!
//! A machine touches only its own entity's ring and capacitor, so entities are split freely among threads.

mod craft;
mod kind;
mod plan;

use cogline_ecs::{All, Component, Has, Query, Res, ResMut, Without};

pub(crate) use self::craft::Craft;
pub(crate) use self::kind::MachineKinds;
use crate::alarm::{Alarm, Bell, Due, LONGEST_SLEEP, Sleep};
use crate::clock::Clock;
use crate::entity::Disabled;
use crate::power::{Burner, Capacitor, Demand, Mains};
use crate::slots::{Ring, SlotId, Slots, Stock, StockParts, Watch};
use crate::units::Tick;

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
pub(crate) struct MachineDue(pub Due);

/// What an entity's machines wait for.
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

type Machines<'a> = (
    &'a mut MachineDue,
    &'a mut MachineAlarm,
    (All<&'a mut Assembler>, All<&'a mut Furnace>),
    Option<&'a mut Capacitor>,
);

type MachinesItem<'a> =
    (&'a mut MachineDue, &'a mut MachineAlarm, (&'a mut [Assembler], &'a mut [Furnace]), Option<&'a mut Capacitor>);

/// Whether `test` holds for any of an entity's machines. Iterator adapters would not be inlined here.
#[inline(always)]
fn any_craft(assemblers: &[Assembler], furnaces: &[Furnace], test: impl Fn(&Craft) -> bool) -> bool {
    for assembler in assemblers {
        if test(&assembler.craft) {
            return true;
        }
    }
    for furnace in furnaces {
        if test(&furnace.craft) {
            return true;
        }
    }
    false
}

#[inline(always)]
fn prefetch((_, _, (assemblers, furnaces), _): &MachinesItem, slots: &Slots) {
    assemblers.iter().for_each(|assembler| slots.prefetch(assembler.craft.first_slot));
    furnaces.iter().for_each(|furnace| slots.prefetch(furnace.craft.first_slot));
}

/// Wakes the machines whose ring has changed, and adds the power of those that can now start to their entity's demand.
pub(crate) fn ask_for_power(
    mut machines: Query<Machines, Without<Disabled>>,
    (clock, sleep, kinds): (Res<Clock>, Res<Sleep>, Res<MachineKinds>),
    slots: Res<Slots>,
    mut demand: ResMut<Demand>,
) {
    let (now, kinds, slots, demand) = (clock.now, &**kinds, &*slots, demand.share());
    let bell = Bell::new(now, &slots.changes, *sleep);
    let ask = move |(due, _, (assemblers, furnaces), capacitor): MachinesItem| {
        let mut mains = Mains { capacitor, demand, now };
        for craft in crafts(assemblers, furnaces) {
            craft.ask_for_power(kinds, slots, &mut mains);
        }
        due.0 = Due::at(now);
    };
    if sleep.0 {
        let woken = machines.pick(move |(_, alarm, ..)| bell.has_changed(&alarm.0));
        woken.looking_ahead(move |machines| prefetch(machines, slots)).par_for_each(ask);
    } else {
        let wanting = machines.pick(
            #[inline(always)]
            move |(_, _, (assemblers, furnaces), _)| {
                any_craft(
                    assemblers,
                    furnaces,
                    #[inline(always)]
                    |craft| craft.wants_power(kinds, slots),
                )
            },
        );
        wanting.par_for_each(ask);
    }
}

/// Ends the crafts that are due, and starts those that can start.
pub(crate) fn produce(
    mut machines: Query<(Machines, &Ring, Has<Burner>), Without<Disabled>>,
    (clock, sleep, kinds): (Res<Clock>, Res<Sleep>, Res<MachineKinds>),
    mut stock: StockParts,
    mut demand: ResMut<Demand>,
) {
    let (now, kinds, demand, stock) = (clock.now, &**kinds, demand.share(), Stock::of(&mut stock));
    let (bell, slots) = (Bell::new(now, &stock.slots.changes, *sleep), stock.slots);
    let work = move |(machines, ring, has_burner): (MachinesItem, &Ring, bool)| {
        let (due, alarm, (assemblers, furnaces), capacitor) = machines;
        let (ring, mut mains, mut sleep) = (ring.first_slot, Mains { capacitor, demand, now }, LONGEST_SLEEP);
        let mut next_alarm = Alarm::silent(now);
        for craft in crafts(assemblers, furnaces) {
            let kind = &kinds[craft.kind];
            craft.work(kind, ring, &stock, &mut mains);
            if !bell.is_heeded() {
                continue;
            }
            if let Some(ticks) = craft.ticks_left(mains.shift(kind.power)) {
                sleep = sleep.min(ticks);
                continue;
            }
            next_alarm.watch(Watch::filled(ring));
            next_alarm.watch(Watch::emptied(ring));
            // A burner makes room in the store after the alarms of its tick have been read.
            if has_burner && craft.first_store_slot != SlotId::NONE {
                sleep = Tick(1);
            }
        }
        if bell.is_heeded() {
            (due.0, alarm.0) = (Due::after(now, sleep), next_alarm);
        }
    };
    if sleep.0 {
        let awake = machines.pick(move |((due, ..), ..)| bell.has_come(due.0));
        awake.looking_ahead(move |(machines, ..)| prefetch(machines, slots)).par_for_each(work);
    } else {
        let at_work = machines.pick(
            #[inline(always)]
            move |((_, _, (assemblers, furnaces), capacitor), ..)| {
                let capacitor = capacitor.as_deref();
                any_craft(
                    assemblers,
                    furnaces,
                    #[inline(always)]
                    |craft| craft.has_work(&kinds[craft.kind], slots, capacitor, now),
                )
            },
        );
        at_work.par_for_each(work);
    }
}
