//! One inserter's part in a pass: whether it has arrived, and what it does after its try.

use std::cell::Cell;

use cogline_ecs::Entity;

use super::arm::Inserter;
use super::collect::Scene;
use super::kind::InserterKind;
use super::sleep::SleepPlan;
use super::step::{Outcome, Step};
use crate::base::clock::WorkTime;
use crate::factory::alarms::{Bookings, Pass};
use crate::factory::ports::{Bid, RingBid};
use crate::factory::power::{Capacitor, Demand, EntityPower, shift};
use crate::factory::slots::{SlotId, SlotPass, SlotWriter};

/// One inserter in this tick.
pub(super) struct Arm<'a> {
    pub entity: Entity,
    pub inserter: &'a mut Inserter,
    pub kind: &'a InserterKind,
    /// It shares this with the others of its entity.
    pub capacitor: Option<&'a Cell<Capacitor>>,
    /// Where its own clock stands at the end of the tick.
    pub clock: WorkTime,
}

/// What all inserters share in a pass.
#[derive(Clone, Copy)]
pub(super) struct ArmPass<'a> {
    pub kinds: &'a [InserterKind],
    pub demand: &'a Demand,
    pub slots: SlotPass<'a>,
    pub scene: Scene<'a>,
}

impl ArmPass<'_> {
    /// Whether an inserter arrives where `S` takes place, or waits there. One that is still on its way books again.
    #[inline(always)]
    pub fn is_ready<S: Step>(&self, arm: &Arm, bookings: &mut Bookings) -> bool {
        let Some(arrival) = arm.inserter.arrival(S::ARRIVING) else { return arm.inserter.is_in(S::WAITING) };
        if arrival > arm.clock {
            bookings.book(S::PASS, arm.entity, arm.clock.ticks_until(arrival));
        }
        arrival <= arm.clock
    }

    /// A bid for a turn at a ring. An inserter that could achieve nothing there goes on without one.
    #[inline(never)]
    pub fn bid<S: Step>(
        &self,
        mut arm: Arm,
        instance: usize,
        ring: SlotId,
        bookings: &mut Bookings,
    ) -> Option<RingBid<Inserter>> {
        if S::is_worth_a_bid(arm.inserter, arm.kind, &self.scene) {
            return Some((ring, Bid { entity: arm.entity, instance: instance as u32, mover: *arm.inserter }));
        }
        self.go_on::<S>(&mut arm, Outcome::Open, bookings);
        None
    }

    /// The whole step of an inserter that has no rival.
    #[inline(always)]
    pub fn step<S: Step>(&self, arm: &mut Arm, writer: &SlotWriter, bookings: &mut Bookings) {
        writer.begin_job();
        let outcome = S::act(arm.inserter, arm.kind, &self.scene, writer);
        self.go_on::<S>(arm, outcome, bookings);
    }

    #[inline(always)]
    pub fn after_turn<S: Step>(&self, arm: &mut Arm, outcome: Outcome, bookings: &mut Bookings) {
        // At a belt, its status depends on what it has collected.
        if arm.inserter.source.is_on_belt() && arm.inserter.is_in(S::WAITING) {
            bookings.wake(Pass::INSERTER_TIMESHEETS, arm.entity);
        }
        self.go_on::<S>(arm, outcome, bookings);
    }

    /// After a try at `S`: swings on if that is done, and otherwise waits.
    #[inline(always)]
    fn go_on<S: Step>(&self, arm: &mut Arm, outcome: Outcome, bookings: &mut Bookings) {
        let was_waiting = arm.inserter.is_in(S::WAITING);
        let is_done = match outcome {
            Outcome::Done => true,
            Outcome::Lacks(_) => false,
            Outcome::Open => S::is_done(arm.inserter, arm.kind, &self.scene),
        };
        if is_done {
            let arrival = arm.inserter.swing_on(S::next_swing(arm.kind), arm.clock);
            bookings.book(S::NEXT_PASS, arm.entity, arm.clock.ticks_until(arrival));
            if was_waiting {
                self.supply(arm).switch(arm.kind.power, false, true);
                bookings.wake(Pass::INSERTER_TIMESHEETS, arm.entity);
            }
            return;
        }
        if !was_waiting {
            arm.inserter.stop(S::WAITING, self.scene.now);
            self.supply(arm).switch(arm.kind.power, true, false);
        }
        if !was_waiting || arm.inserter.is_collecting() {
            bookings.wake(Pass::INSERTER_TIMESHEETS, arm.entity);
        }
        let slots = self.slots.slots;
        if slots.alarms.are_heeded() {
            S::plan_wait(
                arm.inserter,
                arm.kind,
                &self.scene,
                outcome,
                SleepPlan { entity: arm.entity, slots, bookings },
            );
        }
    }

    #[inline(always)]
    fn supply<'b>(&'b self, arm: &Arm<'b>) -> EntityPower<'b> {
        EntityPower { capacitor: arm.capacitor, demand: self.demand, now: self.scene.now }
    }

    #[inline(always)]
    pub fn arm<'b>(
        &'b self,
        entity: Entity,
        inserter: &'b mut Inserter,
        capacitor: Option<&'b Cell<Capacitor>>,
    ) -> Arm<'b> {
        let kind = &self.kinds[inserter.kind];
        let clock = shift(capacitor.map(Cell::get).as_ref(), kind.power, self.scene.now).end;
        Arm { entity, inserter, kind, capacitor, clock }
    }
}
