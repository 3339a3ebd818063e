//! One pass over the inserters: the drops, or the grabs.

use std::cell::Cell;

use cogline_ecs::{All, Entity, Query, Res, ResMut, Scratch, Without};

use super::arm::{Inserter, Step};
use super::collect::Scene;
use super::kind::{InserterKind, InserterKinds};
use super::sleep::SleepPlan;
use crate::base::clock::Clock;
use crate::factory::alarms::{Bookings, Pass};
use crate::factory::belts::Belts;
use crate::factory::ports::{Bid, RingBid, Turns};
use crate::factory::power::{Capacitor, Demand, EntityPower};
use crate::factory::slots::{Neighbourhood, SlotId, SlotPass, SlotResources, SlotWriter, Slots};
use crate::factory::{Disabled, Round, Rounds};

type Arms<'a> = (All<&'a mut Inserter>, Option<&'a mut Capacitor>, Entity);
type Bids = Vec<RingBid<Inserter>>;

pub(super) fn run<S: Step>(
    mut arms: Query<Arms, Without<Disabled>>,
    (clock, kinds): (Res<Clock>, Res<InserterKinds>),
    (mut resources, belts): (SlotResources, Option<Res<Belts>>),
    mut demand: ResMut<Demand>,
    mut rounds: Scratch<Rounds<Bids>>,
    mut turns: Scratch<Turns<Inserter>>,
) {
    rounds.begin(S::PASS, &mut resources.slots.alarms);
    let (now, kinds) = (clock.now, &**kinds);
    let slots = SlotPass::of(&mut resources).remembering();
    let scene = Scene { slots: *slots, belts: belts.as_deref(), now };
    let pass = ArmPass { kinds, demand: demand.share(), slots, scene };
    let alarms = &*slots.slots.alarms;
    if alarms.are_heeded() {
        let is_only_shard = rounds.is_one_shard();
        rounds.visit_shards(&mut arms, alarms, |round, bookings, bids| {
            pass.visit_shard::<S>(round, &Neighbourhood::new(is_only_shard), bookings, bids);
        });
        rounds.gather(&mut turns.bids);
    } else {
        pass.visit_all::<S>(&mut arms, &mut turns.bids);
    }
    if !turns.bids.is_empty() {
        let act =
            |inserter: &mut Inserter, writer: &SlotWriter| S::act(inserter, &kinds[inserter.kind], &scene, writer);
        turns.take(slots, |inserter| inserter.waiting_since(now), act);
        turns.hand_back(&mut arms, alarms, &mut rounds, |entity, (inserters, capacitor, _), bids, bookings| {
            let capacitor = capacitor.map(|capacitor| &*Cell::from_mut(capacitor));
            for (_, bid) in bids {
                let mut arm = Arm { entity, inserter: &mut inserters[bid.instance as usize], capacitor };
                *arm.inserter = bid.mover;
                pass.after_turn::<S>(&mut arm, bookings);
            }
        });
    }
    rounds.end(&mut resources.slots.alarms);
}

/// One inserter, with what it shares with the others of its entity.
struct Arm<'a> {
    entity: Entity,
    inserter: &'a mut Inserter,
    capacitor: Option<&'a Cell<Capacitor>>,
}

/// What all inserters share in a pass.
#[derive(Clone, Copy)]
struct ArmPass<'a> {
    kinds: &'a [InserterKind],
    demand: &'a Demand,
    slots: SlotPass<'a>,
    scene: Scene<'a>,
}

impl<'a> ArmPass<'a> {
    /// Lets the due inserters of a shard act, and sets their alarms. Those whose rivals all lie in the shard take their
    /// turns here, and only the others bid.
    #[inline(never)]
    fn visit_shard<S: Step>(
        &self,
        round: Round<Arms, Without<Disabled>>,
        neighbourhood: &Neighbourhood,
        bookings: &mut Bookings,
        bids: &mut Bids,
    ) {
        let (mut queue, most) = (Vec::new(), round.len());
        round.visit(
            #[inline(always)]
            |(inserters, ..)| inserters.iter().for_each(|inserter| S::prefetch(inserter, &self.scene)),
            #[inline(always)]
            |entity, (inserters, capacitor, _)| {
                let capacitor = capacitor.map(|capacitor| &*Cell::from_mut(capacitor));
                for (instance, inserter) in (0..).zip(inserters) {
                    let mut arm = Arm { entity, inserter, capacitor };
                    if !self.is_ready::<S>(&arm) {
                        self.sleep_on::<S>(&arm, bookings);
                        continue;
                    }
                    match S::contested_ring(arm.inserter, &self.scene) {
                        None => self.act::<S>(&mut arm, &self.slots.writer_in(neighbourhood)),
                        Some(_) if neighbourhood.has(S::end(arm.inserter).ring, self.slots.slots) => {
                            queue.reserve(if queue.is_empty() { most } else { 1 });
                            queue.push(arm);
                            continue;
                        }
                        Some(ring) => {
                            if let Some(bid) = self.bid::<S>(&arm, instance, ring) {
                                bids.push(bid);
                                continue;
                            }
                        }
                    }
                    self.go_on::<S>(&mut arm);
                    self.plan_sleep::<S>(&arm, bookings);
                }
            },
        );
        if !queue.is_empty() {
            self.take_turns::<S>(&mut queue, &self.slots.writer_in(neighbourhood), bookings);
        }
        neighbourhood.keep_promises(self.slots.slots);
    }

    /// Serves inserters that are in order of entity and instance, the one that has waited longest first. Turns at
    /// different rings have no bearing on each other, so one order does for all.
    #[inline(never)]
    fn take_turns<S: Step>(&self, queue: &mut [Arm], writer: &SlotWriter, bookings: &mut Bookings) {
        queue.sort_by_key(|arm| arm.inserter.waiting_since(self.scene.now));
        for arm in queue {
            self.act::<S>(arm, writer);
            self.after_turn::<S>(arm, bookings);
        }
    }

    /// The pass where nothing sleeps.
    #[inline(never)]
    fn visit_all<S: Step>(self, arms: &mut Query<Arms, Without<Disabled>>, bids: &mut Bids) {
        let Self { kinds, scene, .. } = self;
        let at_work = arms.pick(
            #[inline(always)]
            move |(inserters, capacitor, _)| {
                for inserter in inserters.iter() {
                    if inserter.has_work::<S>(kinds, capacitor.as_deref(), &scene) {
                        return true;
                    }
                }
                false
            },
        );
        // Nearly all the time goes to finding the entities with work, so the work is kept out of that loop.
        at_work.par_for_each_with(
            bids,
            #[inline(never)]
            |(inserters, capacitor, entity), bids| {
                let capacitor = capacitor.map(|capacitor| &*Cell::from_mut(capacitor));
                for (instance, inserter) in (0..).zip(inserters) {
                    let mut arm = Arm { entity, inserter, capacitor };
                    if !self.is_ready::<S>(&arm) {
                        continue;
                    }
                    match S::contested_ring(arm.inserter, &scene).map(|ring| self.bid::<S>(&arm, instance, ring)) {
                        None => self.act::<S>(&mut arm, &self.slots.writer()),
                        Some(None) => {}
                        Some(Some(bid)) => {
                            bids.send(bid);
                            continue;
                        }
                    }
                    self.go_on::<S>(&mut arm);
                }
            },
        );
    }

    #[inline(always)]
    fn supply<'b>(&self, arm: &Arm<'b>) -> EntityPower<'b>
    where
        'a: 'b,
    {
        EntityPower { capacitor: arm.capacitor, demand: self.demand, now: self.scene.now }
    }

    #[inline(always)]
    fn is_ready<S: Step>(&self, arm: &Arm) -> bool {
        arm.inserter.is_ready::<S>(&self.kinds[arm.inserter.kind], &self.supply(arm))
    }

    /// A bid for a turn at a ring, if the inserter could achieve anything there.
    #[inline(always)]
    fn bid<S: Step>(&self, arm: &Arm, instance: u32, ring: SlotId) -> Option<RingBid<Inserter>> {
        let is_worth_it = S::is_worth_a_bid(arm.inserter, &self.kinds[arm.inserter.kind], &self.scene);
        is_worth_it.then_some((ring, Bid { entity: arm.entity, instance, mover: *arm.inserter }))
    }

    #[inline(always)]
    fn act<S: Step>(&self, arm: &mut Arm, writer: &SlotWriter) {
        S::act(arm.inserter, &self.kinds[arm.inserter.kind], &self.scene, writer);
    }

    #[inline(always)]
    fn after_turn<S: Step>(&self, arm: &mut Arm, bookings: &mut Bookings) {
        // At a belt, its status depends on what it has collected.
        if arm.inserter.source.is_on_belt() && !arm.inserter.is_moving() {
            self.slots.slots.alarms.wake(Pass::INSERTER_TIMESHEETS, arm.entity);
        }
        self.go_on::<S>(arm);
        if self.slots.slots.alarms.are_heeded() {
            self.plan_sleep::<S>(arm, bookings);
        }
    }

    #[inline(always)]
    fn go_on<S: Step>(&self, arm: &mut Arm) {
        let supply = self.supply(arm);
        if arm.inserter.go_on::<S>(&self.kinds[arm.inserter.kind], &self.scene, &supply) {
            self.slots.slots.alarms.wake(Pass::INSERTER_TIMESHEETS, arm.entity);
        }
    }

    /// Books again for one that has been woken in mid-swing. If it is bound for the other step, that booking stands.
    #[inline(always)]
    fn sleep_on<S: Step>(&self, arm: &Arm, bookings: &mut Bookings) {
        let shift = self.supply(arm).shift(self.kinds[arm.inserter.kind].power);
        if let Some(ticks) = arm.inserter.ticks_until_arrival::<S>(shift) {
            bookings.book(S::PASS, arm.entity, ticks);
        }
    }

    #[inline(always)]
    fn plan_sleep<S: Step>(&self, arm: &Arm, bookings: &mut Bookings) {
        let kind = &self.kinds[arm.inserter.kind];
        let mut plan = SleepPlan { entity: arm.entity, alarms: &self.slots.slots.alarms, bookings };
        arm.inserter.plan_sleep::<S>(kind, &self.scene, self.supply(arm).shift(kind.power), &mut plan);
    }
}

/// Grabbed items leave their slots only now, so that every grab has seen the room as it stood after the drops.
pub(super) fn take_grabbed_items(mut slots: ResMut<Slots>) {
    slots.keep_promises();
}
