//! One pass over all inserters: the drops, or the grabs.
//!
//! Inserters that want the same items or room take turns: first the one that has waited longest since its swing
//! ended, then the lower entity id, then the earlier instance.

use cogline_ecs::{All, Entity, Query, Res, ResMut, Scatter, Scratch, Without};

use super::arm::{Grab, Inserter, InserterKind, InserterKinds, Step};
use super::{InserterAlarm, InserterDue};
use crate::alarm::{Alarm, Bell, Due, LONGEST_SLEEP, Sleep};
use crate::clock::Clock;
use crate::entity::Disabled;
use crate::power::{Capacitor, Demand, Mains};
use crate::slots::{SlotId, Stock, StockParts};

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

pub(super) fn run<S: Step>(
    mut arms: Query<Arms, Without<Disabled>>,
    (clock, sleep, kinds): (Res<Clock>, Res<Sleep>, Res<InserterKinds>),
    mut stock: StockParts,
    mut demand: ResMut<Demand>,
    mut post: Scratch<Post>,
) {
    let (now, kinds, demand, stock) = (clock.now, &**kinds, demand.share(), Stock::of(&mut stock));
    let (bids, outcomes) = &mut *post;
    let bell = Bell::new(now, &stock.slots.changes, *sleep);
    let awake = arms.pick(move |(due, ..)| bell.has_come(due.0[S::PASS]));
    awake.par_for_each_with(
        &mut *bids,
        #[inline(always)]
        move |(due, alarm, inserters, capacitor, entity), bids| {
            let mut mains = Mains { capacitor, demand, now };
            for (instance, inserter) in (0..).zip(inserters.iter_mut()) {
                let kind = &kinds[inserter.kind];
                let may_go_on = || S::PASS == Grab::PASS || bell.has_changed(&alarm.0);
                if !inserter.is_ready::<S>(kind, &mains, may_go_on) {
                    continue;
                }
                match S::contested_ring(inserter, stock.slots) {
                    None => S::act(inserter, kind, &stock),
                    Some(ring) if S::is_worth_a_bid(inserter, kind, &stock) => {
                        bids.send((ring, Bid { entity, instance, inserter: *inserter }));
                        continue;
                    }
                    Some(_) => {}
                }
                inserter.go_on::<S>(kind, &mut mains);
            }
            if bell.is_heeded() {
                (*due, alarm.0) = plan_sleep::<S>(inserters, kinds, &mains);
            }
        },
    );
    if bids.is_empty() {
        return;
    }

    bids.deliver_with(&mut *outcomes, |_, bids, outcomes| {
        let mut take_turn = |&(mut bid): &Bid| {
            let kind = &kinds[bid.inserter.kind];
            S::act(&mut bid.inserter, kind, &stock);
            outcomes.send((bid.entity, bid));
        };
        let since = |bid: &Bid| bid.inserter.waiting_since(now);
        if bids.is_sorted_by_key(since) {
            bids.iter().for_each(take_turn);
        } else {
            let mut queue: Vec<_> = bids.iter().collect();
            queue.sort_by_key(|bid| since(bid));
            queue.into_iter().for_each(&mut take_turn);
        }
    });
    arms.par_receive(outcomes, |(due, alarm, inserters, capacitor, _), bids| {
        let mut mains = Mains { capacitor, demand, now };
        for bid in bids {
            let inserter = &mut inserters[bid.instance as usize];
            *inserter = bid.inserter;
            inserter.go_on::<S>(&kinds[inserter.kind], &mut mains);
        }
        (*due, alarm.0) = plan_sleep::<S>(inserters, kinds, &mains);
    });
}

#[inline(always)]
fn plan_sleep<S: Step>(inserters: &[Inserter], kinds: &[InserterKind], mains: &Mains) -> (InserterDue, Alarm) {
    let (mut sleep, mut alarm) = ([LONGEST_SLEEP; 2], Alarm::silent(mains.now));
    for inserter in inserters {
        inserter.plan_sleep::<S>(mains.shift(kinds[inserter.kind].power), &mut sleep, &mut alarm);
    }
    (InserterDue([Due::after(mains.now, sleep[0]), Due::after(mains.now, sleep[1])]), alarm)
}
