//! A chute takes what its entity's machines have made, and puts it into the building or onto the belt in front of it.
//!
//! It takes one output slot's worth at a time, on the tick on which that is made, and holds what does not fit. So a
//! product that nothing wants blocks it, and then its machine.

use cogline_ecs::{All, Component, Entity, Query, Res, Scratch, Without};

use crate::base::clock::{Clock, WorkTime};
use crate::base::units::{Tick, Tile};
use crate::factory::alarms::{Bookings, Pass, Watch};
use crate::factory::belts::Belts;
use crate::factory::ports::{Bid, RingBid, Side, Turns};
use crate::factory::slots::{End, Hand, Ring, Role, SlotId, SlotPass, SlotResources, SlotWriter, Slots};
use crate::factory::{Disabled, Heading, Rounds};

/// Puts its entity's products on a tile.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "chute", multi)]
pub(super) struct Chute {
    /// When it last took or put anything. The chute that has waited longest has the first turn at a shared target.
    pub moved_on: Tick,
    pub tile: Tile,
    pub target: End,
    pub hand: Hand,
    pub facing: Heading,
    /// How many items it puts in one place on a belt.
    pub stack: u8,
}

impl Chute {
    fn take(&mut self, ring: SlotId, now: Tick, writer: &SlotWriter) {
        let mut slots = writer.slots.ring(ring);
        if let Some(slot) = slots.find(|slot| slot.count() > 0 && writer.role(slot) == Role::Output) {
            self.hand = Hand { item: slot.item(), count: slot.count() };
            self.moved_on = now;
            writer.take(ring, slot, self.hand.count);
        }
    }

    fn put(&mut self, now: Tick, belts: Option<&Belts>, writer: &SlotWriter) {
        let held = self.hand.count;
        match belts.filter(|_| self.target.is_on_belt()) {
            Some(belts) => belts.put(self.target, &mut self.hand, self.stack.into()),
            None => writer.put(&mut self.target, &mut self.hand),
        }
        if self.hand.count < held {
            self.moved_on = now;
        }
        if self.hand.count == 0 {
            self.hand = Hand::EMPTY;
        }
    }

    /// Sets its alarm, after it has tried to put.
    fn plan_sleep(&self, entity: Entity, belts: Option<&Belts>, slots: &Slots, bookings: &mut Bookings) {
        if self.hand.count == 0 {
            slots.alarms.wake(Pass::FillChutes, entity);
        } else if let Some(belts) = belts.filter(|_| self.target.is_on_belt() && slots.alarms.are_heeded()) {
            bookings.book(Pass::EmptyChutes, entity, belts.ticks_until_gap(self.target).max(Tick(1)));
        } else {
            slots.watch(self.target.ring, Watch::emptied(Pass::EmptyChutes));
        }
    }
}

type OwnChutes<'a> = (All<&'a mut Chute>, &'a Ring);

/// Taking and putting are two passes, since one chute's own ring may be another's target.
pub(super) fn fill_chutes(
    mut chutes: Query<(Entity, OwnChutes), Without<Disabled>>,
    clock: Res<Clock>,
    mut resources: SlotResources,
    mut rounds: Scratch<Rounds>,
) {
    rounds.begin(Pass::FillChutes, &mut resources.slots.alarms);
    let slots = SlotPass::of(&mut resources);
    let alarms = &*slots.slots.alarms;
    rounds.visit_due_or_all(&mut chutes, alarms, |entity, (chutes, ring), _, ()| {
        let writer = slots.writer();
        for chute in chutes.iter_mut().filter(|chute| chute.hand.count == 0) {
            chute.take(ring.first_slot, clock.now, &writer);
            match chute.hand.count {
                0 => slots.slots.watch(ring.first_slot, Watch::filled(Pass::FillChutes)),
                _ => alarms.wake(Pass::EmptyChutes, entity),
            }
        }
    });
    rounds.end(&mut resources.slots.alarms);
}

pub(super) fn empty_chutes(
    mut chutes: Query<(Entity, All<&mut Chute>), Without<Disabled>>,
    (clock, belts): (Res<Clock>, Option<Res<Belts>>),
    mut resources: SlotResources,
    mut rounds: Scratch<Rounds<Vec<RingBid<Chute>>>>,
    mut turns: Scratch<Turns<Chute>>,
) {
    rounds.begin(Pass::EmptyChutes, &mut resources.slots.alarms);
    let (now, belts) = (clock.now, belts.as_deref());
    let slots = SlotPass::of(&mut resources);
    let alarms = &*slots.slots.alarms;
    rounds.visit_due_or_all(&mut chutes, alarms, |entity, chutes, bookings, bids| {
        for (instance, chute) in (0..).zip(chutes).filter(|(_, chute)| chute.hand.count > 0) {
            let contested = match belts.filter(|_| chute.target.is_on_belt()) {
                Some(belts) => belts.has_gap(chute.target).then(|| belts.turn_key(chute.target)),
                None if Side::Target.is_contested(chute.target.ring, &slots) => Some(chute.target.ring),
                None => {
                    chute.put(now, None, &slots.writer());
                    None
                }
            };
            match contested {
                Some(ring) => bids.push((ring, Bid { entity, instance, mover: *chute })),
                None => chute.plan_sleep(entity, belts, slots.slots, bookings),
            }
        }
    });
    rounds.gather(&mut turns.bids);
    turns.take(slots, |chute| WorkTime::of(chute.moved_on), |chute, writer| chute.put(now, belts, writer));
    turns.hand_back(&mut chutes, alarms, &mut rounds, |entity, (_, chutes), bids, bookings| {
        for (_, bid) in bids {
            chutes[bid.instance as usize] = bid.mover;
            bid.mover.plan_sleep(entity, belts, slots.slots, bookings);
        }
    });
    rounds.end(&mut resources.slots.alarms);
}
