//! The passes over all machines. The machines of one entity act in instance order, assemblers first.
//!
//! A machine touches only its own entity's ring and capacitor, so entities are split freely among threads.

use cogline_ecs::{All, Entity, Has, Query, Res, ResMut, Scratch, Without};

use super::bonus::Tallies;
use super::components::{Assembler, Furnace, MachineDue};
use super::craft::Craft;
use super::kind::{MachineKind, MachineKinds};
use crate::base::clock::Clock;
use crate::base::units::Tick;
use crate::buildings::burner::Burner;
use crate::factory::alarms::{Bookings, Pass, Watch};
use crate::factory::power::{Capacitor, Demand, EntityPower};
use crate::factory::slots::{Neighbourhood, Ring, SlotId, SlotPass, SlotResources, SlotWriter, Slots};
use crate::factory::{Disabled, ListedOrScanned, Part, Rounds};

/// An entity's machines, in the order in which they act.
#[inline]
fn crafts<'a>(
    assemblers: &'a mut [Assembler],
    furnaces: &'a mut [Furnace],
) -> impl Iterator<Item = (&'a mut Craft, Part)> {
    let assemblers = assemblers.iter_mut().map(|assembler| (&mut assembler.craft, Part::Assembler));
    assemblers.chain(furnaces.iter_mut().map(|furnace| (&mut furnace.craft, Part::Furnace)))
}

type MachinesOf<'a> = (&'a MachineDue, (All<&'a mut Assembler>, All<&'a mut Furnace>), Option<&'a mut Capacitor>);

type MachinesItem<'a> = (&'a MachineDue, (&'a mut [Assembler], &'a mut [Furnace]), Option<&'a mut Capacitor>);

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

/// Starts to load the slots at both ends of an entity's ring.
#[inline(always)]
fn prefetch((_, (assemblers, _), _): &MachinesItem, ring: &Ring, slots: &Slots) {
    slots.prefetch(ring.first_slot);
    if let [_, .., last] = &**assemblers {
        slots.prefetch(last.craft.first_slot);
    }
}

/// Adds the power of the machines that can now start to their entity's demand, and makes them due for `produce`.
pub(super) fn ask_for_power(
    mut machines: Query<(MachinesOf, &Ring), Without<Disabled>>,
    (clock, kinds): (Res<Clock>, Res<MachineKinds>),
    mut slots: ResMut<Slots>,
    mut demand: ResMut<Demand>,
    mut rounds: Scratch<Rounds>,
) {
    let (now, kinds, demand) = (clock.now, &**kinds, demand.share());
    rounds.begin(Pass::Ask, &mut slots.alarms);
    let shared = &*slots;
    let ask = move |assemblers: &mut [Assembler], furnaces: &mut [Furnace], capacitor: Option<&mut Capacitor>| {
        let supply = EntityPower::new(capacitor, demand, now);
        for (craft, _) in crafts(assemblers, furnaces) {
            craft.ask_for_power(kinds, shared, &supply);
        }
    };
    if shared.alarms.are_heeded() {
        rounds.visit(
            &mut machines,
            &shared.alarms,
            |(machines, ring)| prefetch(machines, ring, shared),
            |entity, ((_, (assemblers, furnaces), capacitor), ring), bookings, ()| {
                ask(assemblers, furnaces, capacitor);
                if any_craft(
                    assemblers,
                    furnaces,
                    #[inline(always)]
                    |craft| !craft.is_crafting() && craft.has_work(&kinds[craft.kind], shared, None, now),
                ) {
                    return bookings.wake(Pass::Produce, entity);
                }
                let awaited =
                    crafts(assemblers, furnaces).fold(Watch::NOTHING, |all, (craft, _)| all | craft.awaited());
                shared.watch_own(ring.first_slot, Pass::Ask, awaited);
            },
        );
    } else {
        let wanting = machines.pick(
            #[inline(always)]
            move |((_, (assemblers, furnaces), _), _)| {
                any_craft(
                    assemblers,
                    furnaces,
                    #[inline(always)]
                    |craft| craft.wants_power(kinds, shared),
                )
            },
        );
        wanting.par_for_each(|((_, (assemblers, furnaces), capacitor), _)| ask(assemblers, furnaces, capacitor));
    }
    rounds.end(&mut slots.alarms);
}

type Producer = (MachinesOf<'static>, &'static Ring, Has<Burner>, Option<&'static mut Tallies>);
type ProducerItem<'a> = (MachinesItem<'a>, &'a Ring, bool, Option<&'a mut Tallies>);

/// Ends the crafts that are due, and starts those that can start.
pub(super) fn produce(
    mut machines: ListedOrScanned<Producer>,
    (clock, kinds): (Res<Clock>, Res<MachineKinds>),
    mut resources: SlotResources,
    mut demand: ResMut<Demand>,
    mut rounds: Scratch<Rounds<Neighbourhood>>,
) -> cogline_ecs::Result<()> {
    rounds.begin(Pass::Produce, &mut resources.slots.alarms);
    let (now, kinds) = (clock.now, &**kinds);
    let pass = Production { now, kinds, demand: demand.share(), slots: SlotPass::of(&mut resources) };
    let shared = pass.slots.slots;
    if shared.alarms.are_heeded() {
        rounds.visit_shards(&mut machines.first()?, &shared.alarms, |round, bookings, neighbourhood| {
            let writer = pass.slots.writer_in(neighbourhood);
            round.visit(
                #[inline(always)]
                |(machines, ring, ..)| prefetch(machines, ring, shared),
                #[inline(always)]
                |entity, machines| pass.work(entity, machines, &writer, bookings),
            );
            neighbourhood.settle(shared, bookings);
        });
    } else {
        let mut machines = machines.second()?;
        let at_work = machines.pick(
            #[inline(always)]
            move |(((_, (assemblers, furnaces), capacitor), ..), _)| {
                let capacitor = capacitor.as_deref();
                any_craft(
                    assemblers,
                    furnaces,
                    #[inline(always)]
                    |craft| craft.has_work(&kinds[craft.kind], shared, capacitor, now),
                )
            },
        );
        at_work.par_for_each(
            #[inline(never)]
            |(machines, entity)| {
                pass.work(entity, machines, &pass.slots.writer(), &mut Bookings::new(None, &shared.alarms));
            },
        );
    }
    rounds.end(&mut resources.slots.alarms);
    Ok(())
}

/// What all machines share in `produce`.
struct Production<'a> {
    now: Tick,
    kinds: &'a [MachineKind],
    demand: &'a Demand,
    slots: SlotPass<'a>,
}

impl Production<'_> {
    /// Lets an entity's machines work, and sets its alarms.
    #[inline(always)]
    fn work(&self, entity: Entity, item: ProducerItem, writer: &SlotWriter, bookings: &mut Bookings) {
        let ((_, (assemblers, furnaces), capacitor), &Ring { first_slot: ring }, has_burner, mut tallies) = item;
        let slots = self.slots.slots;
        let supply = EntityPower::new(capacitor, self.demand, self.now);
        writer.begin_job();
        // Its own changes are not to wake it.
        slots.watch_own(ring, Pass::Ask, Watch::NOTHING);
        let (mut sleep, mut awaited, mut waits_at_store) = (Tick::NEVER, Watch::NOTHING, false);
        let mut has_worked = false;
        for (craft, part) in crafts(assemblers, furnaces) {
            let kind = &self.kinds[craft.kind];
            if let Some(ticks @ Tick(1..)) = craft.ticks_left(supply.shift(kind.power)) {
                sleep = sleep.min(ticks);
                continue;
            }
            let awaited_before = craft.awaited();
            has_worked = has_worked || craft.is_crafting() || craft.has_work(kind, slots, None, self.now);
            if has_worked {
                craft.work(kind, entity, ring, writer, &supply, tallies.as_deref_mut());
            }
            if craft.awaited() != awaited_before {
                bookings.wake(Pass::Timesheets(part), entity);
            }
            awaited = awaited | craft.awaited();
            match craft.ticks_left(supply.shift(kind.power)) {
                Some(ticks) => sleep = sleep.min(ticks),
                None => waits_at_store |= craft.first_store_slot != SlotId::NONE,
            }
        }
        if !slots.alarms.are_heeded() {
            return;
        }
        slots.watch_own(ring, Pass::Ask, awaited);
        if has_worked
            && waits_at_store
            && any_craft(
                assemblers,
                furnaces,
                #[inline(always)]
                |craft| self.can_go_on(craft),
            )
        {
            bookings.wake(Pass::Ask, entity);
        }
        // A burner makes room in the store between the asking and the work of one tick.
        if waits_at_store && has_burner {
            sleep = Tick(1);
        }
        bookings.book(Pass::Produce, entity, sleep);
    }

    /// Whether a machine that waits need not any more, after what a later one of its entity has done to the store.
    #[inline(always)]
    fn can_go_on(&self, craft: &Craft) -> bool {
        let slots = self.slots.slots;
        !craft.is_crafting()
            && (craft.wants_power(self.kinds, slots) || craft.has_work(&self.kinds[craft.kind], slots, None, self.now))
    }
}
