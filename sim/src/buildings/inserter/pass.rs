//! One pass over the inserters: the drops, or the grabs.

use std::cell::Cell;

use cogline_ecs::{All, Entity, Res, ResMut, Scratch, Without};

use super::arm::Inserter;
use super::collect::Scene;
use super::kind::InserterKinds;
use super::step::{Outcome, Step};
use super::visit::{Arm, ArmPass};
use crate::base::clock::Clock;
use crate::factory::alarms::Bookings;
use crate::factory::belts::Belts;
use crate::factory::ports::{RingBid, Turns};
use crate::factory::power::{Capacitor, Demand};
use crate::factory::slots::{Neighbourhood, SlotPass, SlotResources, SlotWriter, Slots};
use crate::factory::{Disabled, Enabled, ListedOrScanned, Round, Rounds};

type Arms = (All<&'static mut Inserter>, Option<&'static mut Capacitor>);
type Bids = Vec<RingBid<Inserter>>;

/// What one thread keeps while it goes from shard to shard.
#[derive(Default)]
pub(super) struct Buffers {
    bids: Bids,
    neighbourhood: Neighbourhood,
}

pub(super) fn run<S: Step>(
    mut arms: ListedOrScanned<Arms>,
    (clock, kinds): (Res<Clock>, Res<InserterKinds>),
    (mut resources, belts): (SlotResources, Option<Res<Belts>>),
    mut demand: ResMut<Demand>,
    mut rounds: Scratch<Rounds<Buffers>>,
    mut turns: Scratch<Turns<Inserter>>,
) -> cogline_ecs::Result<()> {
    rounds.begin(S::PASS, &mut resources.slots.alarms);
    let (now, kinds) = (clock.now, &**kinds);
    let slots = SlotPass::of(&mut resources).remembering();
    let scene = Scene { slots: *slots, belts: belts.as_deref(), now };
    let pass = ArmPass { kinds, demand: demand.share(), slots, scene };
    let alarms = &*slots.slots.alarms;
    if alarms.are_heeded() {
        let is_one_shard = rounds.is_one_shard();
        rounds.visit_shards(&mut arms.first()?, alarms, |round, bookings, buffers| {
            buffers.neighbourhood.is_all = is_one_shard;
            pass.visit_shard::<S>(round, bookings, buffers);
        });
        rounds
            .extras()
            .filter(|buffers| !buffers.bids.is_empty())
            .for_each(|buffers| turns.bids.append(&mut buffers.bids));
    } else {
        pass.scan::<S>(&mut arms.second()?, &mut turns.bids);
    }
    if !turns.bids.is_empty() {
        pass.settle_bids::<S>(&mut arms.first()?, &mut turns, &mut rounds);
    }
    rounds.end(&mut resources.slots.alarms);
    Ok(())
}

/// The inserters of a shard that cannot act on the spot.
struct Rivals<'a, 'b> {
    neighbourhood: &'b Neighbourhood,
    /// Those whose rivals all lie in the shard.
    queue: Vec<Arm<'a>>,
    /// How long the queue is likely to get at most.
    most: usize,
    bids: &'b mut Bids,
}

impl<'a> Rivals<'a, '_> {
    #[inline(always)]
    fn line_up(&mut self, arm: Arm<'a>) {
        if self.queue.capacity() == 0 {
            self.queue.reserve_exact(self.most);
        }
        self.queue.push(arm);
    }
}

impl ArmPass<'_> {
    /// Lets the due inserters of a shard act, and sets their alarms. Those whose rivals all lie in the shard take their
    /// turns here, and only the others bid.
    #[inline(never)]
    fn visit_shard<S: Step>(
        &self,
        round: Round<Arms, Without<Disabled>>,
        bookings: &mut Bookings,
        buffers: &mut Buffers,
    ) {
        let Buffers { bids, neighbourhood } = buffers;
        let earlier_bids = bids.len();
        let writer = &self.slots.writer_in(neighbourhood);
        let mut rivals = Rivals { neighbourhood, queue: Vec::new(), most: round.len(), bids };
        round.visit(
            #[inline(always)]
            |(inserters, _)| inserters.first().into_iter().for_each(|inserter| S::prefetch(inserter, &self.scene)),
            #[inline(always)]
            |entity, (inserters, capacitor)| {
                let capacitor = capacitor.map(Cell::from_mut);
                match inserters {
                    [only] => self.visit::<S>(self.arm(entity, only, capacitor), 0, writer, bookings, &mut rivals),
                    _ => self.visit_each::<S>((entity, inserters, capacitor), writer, bookings, &mut rivals),
                }
            },
        );
        if !rivals.queue.is_empty() {
            self.take_turns::<S>(&mut rivals.queue, writer, bookings);
        }
        // A bidder has yet to look for room in its target, and must not find what these grabs have made.
        if bids.len() > earlier_bids {
            neighbourhood.put_off_promises(self.slots.slots);
        }
        neighbourhood.settle(self.slots.slots, bookings);
    }

    /// Few entities have several inserters, so the loop over them is kept out of the way.
    #[inline(never)]
    fn visit_each<'a, S: Step>(
        &'a self,
        (entity, inserters, capacitor): (Entity, &'a mut [Inserter], Option<&'a Cell<Capacitor>>),
        writer: &SlotWriter,
        bookings: &mut Bookings,
        rivals: &mut Rivals<'a, '_>,
    ) {
        for (instance, inserter) in inserters.iter_mut().enumerate() {
            self.visit::<S>(self.arm(entity, inserter, capacitor), instance, writer, bookings, rivals);
        }
    }

    #[inline(always)]
    fn visit<'a, S: Step>(
        &self,
        mut arm: Arm<'a>,
        instance: usize,
        writer: &SlotWriter,
        bookings: &mut Bookings,
        rivals: &mut Rivals<'a, '_>,
    ) {
        if !self.is_ready::<S>(&arm, bookings) {
            return;
        }
        match S::contested_ring(arm.inserter, &self.scene) {
            None => self.step::<S>(&mut arm, writer, bookings),
            Some(_) if rivals.neighbourhood.has(S::end(arm.inserter).ring, &self.slots) => rivals.line_up(arm),
            Some(ring) => rivals.bids.extend(self.bid::<S>(arm, instance, ring, bookings)),
        }
    }

    /// Serves inserters that are in order of entity and instance, the one that has waited longest first. Turns at
    /// different rings have no bearing on each other, so one order does for all.
    #[inline(never)]
    fn take_turns<S: Step>(&self, queue: &mut [Arm], writer: &SlotWriter, bookings: &mut Bookings) {
        queue.sort_by_key(|arm| arm.inserter.waiting_since(self.scene.now));
        writer.begin_job();
        for arm in queue {
            let outcome = S::act(arm.inserter, arm.kind, &self.scene, writer);
            self.after_turn::<S>(arm, outcome, bookings);
        }
    }

    /// The pass where nothing sleeps.
    #[inline(never)]
    fn scan<S: Step>(self, arms: &mut Enabled<(Arms, Entity)>, bids: &mut Bids) {
        let Self { kinds, scene, .. } = self;
        let at_work = arms.pick(
            #[inline(always)]
            move |((inserters, capacitor), _)| {
                for inserter in inserters.iter() {
                    if S::has_work(inserter, kinds, capacitor.as_deref(), &scene) {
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
            |((inserters, capacitor), entity), bids| {
                let capacitor = capacitor.map(Cell::from_mut);
                let bookings = &mut Bookings::new(None, &self.slots.slots.alarms);
                for (instance, inserter) in inserters.iter_mut().enumerate() {
                    let mut arm = self.arm(entity, inserter, capacitor);
                    if !self.is_ready::<S>(&arm, bookings) {
                        continue;
                    }
                    match S::contested_ring(arm.inserter, &scene) {
                        None => self.step::<S>(&mut arm, &self.slots.writer(), bookings),
                        Some(ring) => {
                            self.bid::<S>(arm, instance, ring, bookings).into_iter().for_each(|bid| bids.send(bid))
                        }
                    }
                }
            },
        );
    }

    /// Lets copies of the bidders take their turns, and puts each in the place of its inserter.
    #[inline(never)]
    fn settle_bids<S: Step>(
        &self,
        arms: &mut Enabled<Arms>,
        turns: &mut Turns<Inserter>,
        rounds: &mut Rounds<Buffers>,
    ) {
        turns.take(
            self.slots,
            |inserter| inserter.waiting_since(self.scene.now),
            |inserter, writer| _ = S::act(inserter, &self.kinds[inserter.kind], &self.scene, writer),
        );
        turns.hand_back(arms, &self.slots.slots.alarms, rounds, |entity, (inserters, capacitor), bids, bookings| {
            let capacitor = capacitor.map(Cell::from_mut);
            for (_, bid) in bids {
                let inserter = &mut inserters[bid.instance as usize];
                *inserter = bid.mover;
                let mut arm = self.arm(entity, inserter, capacitor);
                self.after_turn::<S>(&mut arm, Outcome::Open, bookings);
            }
        });
    }
}

/// Grabbed items leave their slots only now, so that every grab has seen the room as it stood after the drops.
pub(super) fn take_grabbed_items(mut slots: ResMut<Slots>) {
    slots.keep_promises();
}
