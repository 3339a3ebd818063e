//! One pass over all inserters: the drops, or the grabs.
//!
//! Inserters that want the same items or room take turns: first the one that has waited longest since its swing
//! ended, then the lower entity id, then the earlier instance.

use std::borrow::Cow;

use cogline_ecs::{All, Entity, Query, Res, ResMut, Scatter, Scratch, Sender, Without};

use super::arm::{Grab, Inserter, InserterKind, InserterKinds, Step};
use super::{InserterAlarm, InserterDue};
use crate::alarm::{Alarm, Bell, Due, LONGEST_SLEEP, Sleep};
use crate::clock::Clock;
use crate::entity::Disabled;
use crate::power::{Capacitor, Demand, Mains};
use crate::slots::{SlotId, Stock, StockParts};
use crate::units::Tick;

/// An inserter's claim to a turn at a ring. The turn is taken by the copy, which then replaces the inserter.
#[derive(Clone, Copy)]
pub(super) struct Bid {
    entity: Entity,
    instance: u32,
    inserter: Inserter,
}

/// Bids on their way to their ring, and on their way back.
type Post = (Scatter<SlotId, Bid>, Scatter<Entity, Bid>);

type Arms<'a> = (&'a mut InserterDue, &'a mut InserterAlarm, All<&'a mut Inserter>, Option<&'a mut Capacitor>, Entity);
type ArmsItem<'a> = (&'a mut InserterDue, &'a mut InserterAlarm, &'a mut [Inserter], Option<&'a mut Capacitor>, Entity);

pub(super) fn run<S: Step>(
    mut arms: Query<Arms, Without<Disabled>>,
    (clock, sleep, kinds): (Res<Clock>, Res<Sleep>, Res<InserterKinds>),
    mut stock: StockParts,
    mut demand: ResMut<Demand>,
    mut post: Scratch<Post>,
) {
    let (now, kinds, demand, stock) = (clock.now, &**kinds, demand.share(), Stock::of(&mut stock));
    let bell = Bell::new(now, &stock.slots.changes, *sleep);
    let pass = Pass { now, kinds, demand, stock, bell };
    let (bids, outcomes) = &mut *post;
    if sleep.0 {
        let prefetch = move |(_, _, inserters, ..): &ArmsItem| {
            inserters.iter().for_each(|inserter| S::prefetch(inserter, stock.slots));
        };
        arms.pick(move |(due, ..)| bell.has_come(due.0[S::PASS])).looking_ahead(prefetch).par_for_each_with(
            &mut *bids,
            #[inline(always)]
            move |arms, bids| pass.act_or_bid::<S>(arms, bids),
        );
    } else {
        let at_work = arms.pick(
            #[inline(always)]
            move |(_, _, inserters, capacitor, _)| {
                for inserter in inserters.iter() {
                    if inserter.has_work::<S>(kinds, capacitor.as_deref(), now, &stock) {
                        return true;
                    }
                }
                false
            },
        );
        at_work.par_for_each_with(&mut *bids, |arms, bids| pass.act_or_bid_apart::<S>(arms, bids));
    }
    if !bids.is_empty() {
        bids.deliver_with(&mut *outcomes, |_, bids, outcomes| pass.take_turns::<S>(bids, outcomes));
        arms.par_receive(outcomes, |arms, bids| pass.settle::<S>(arms, bids));
    }
}

/// What all inserters share in a pass.
#[derive(Clone, Copy)]
struct Pass<'a> {
    now: Tick,
    kinds: &'a [InserterKind],
    demand: &'a Demand,
    stock: Stock<'a>,
    bell: Bell<'a>,
}

impl Pass<'_> {
    /// Compiled once, where the pass's time goes to the tests and not to this.
    #[inline(never)]
    fn act_or_bid_apart<S: Step>(&self, arms: ArmsItem, bids: &mut Sender<(SlotId, Bid)>) {
        self.act_or_bid::<S>(arms, bids);
    }

    #[inline(always)]
    fn act_or_bid<S: Step>(&self, arms: ArmsItem, bids: &mut Sender<(SlotId, Bid)>) {
        let (due, alarm, inserters, capacitor, entity) = arms;
        let (mut mains, mut has_bid) = (Mains { capacitor, demand: self.demand, now: self.now }, false);
        for (instance, inserter) in (0..).zip(inserters.iter_mut()) {
            let kind = &self.kinds[inserter.kind];
            let may_go_on = || S::PASS == Grab::PASS || self.bell.has_changed(&alarm.0);
            if !inserter.is_ready::<S>(kind, &mains, may_go_on) {
                continue;
            }
            match S::contested_ring(inserter, self.stock.slots) {
                None => S::act(inserter, kind, &self.stock),
                Some(ring) if S::is_worth_a_bid(inserter, kind, &self.stock) => {
                    bids.send((ring, Bid { entity, instance, inserter: *inserter }));
                    has_bid = true;
                    continue;
                }
                Some(_) => {}
            }
            inserter.go_on::<S>(kind, &mut mains);
        }
        if self.bell.is_heeded() && !has_bid {
            (*due, alarm.0) = self.plan_sleep::<S>(inserters, &mains);
        }
    }

    /// Lets the bidders at one ring act. They come in order of entity and instance.
    #[inline]
    fn take_turns<S: Step>(&self, bids: &[Bid], outcomes: &mut Sender<(Entity, Bid)>) {
        let since = |bid: &Bid| bid.inserter.waiting_since(self.now);
        let mut queue = Cow::Borrowed(bids);
        if !bids.is_sorted_by_key(since) {
            queue.to_mut().sort_by_key(since);
        }
        for &(mut bid) in &*queue {
            let kind = &self.kinds[bid.inserter.kind];
            S::act(&mut bid.inserter, kind, &self.stock);
            outcomes.send((bid.entity, bid));
        }
    }

    /// Puts the copies that took their turns in the place of an entity's inserters.
    #[inline]
    fn settle<S: Step>(&self, (due, alarm, inserters, capacitor, _): ArmsItem, bids: &[Bid]) {
        let mut mains = Mains { capacitor, demand: self.demand, now: self.now };
        for bid in bids {
            let inserter = &mut inserters[bid.instance as usize];
            *inserter = bid.inserter;
            inserter.go_on::<S>(&self.kinds[inserter.kind], &mut mains);
        }
        if self.bell.is_heeded() {
            (*due, alarm.0) = self.plan_sleep::<S>(inserters, &mains);
        }
    }

    #[inline(always)]
    fn plan_sleep<S: Step>(&self, inserters: &[Inserter], mains: &Mains) -> (InserterDue, Alarm) {
        let (mut sleep, mut alarm) = ([LONGEST_SLEEP; 2], Alarm::silent(self.now));
        for inserter in inserters {
            inserter.plan_sleep::<S>(mains.shift(self.kinds[inserter.kind].power), &mut sleep, &mut alarm);
        }
        (InserterDue([Due::after(self.now, sleep[0]), Due::after(self.now, sleep[1])]), alarm)
    }
}
