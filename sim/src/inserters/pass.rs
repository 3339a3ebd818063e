//! One pass over all inserters: the drops, or the grabs.
//!
//! Inserters that want the same items or room take turns: first the one that has waited longest since its swing
//! ended, then the lower entity id, then the earlier instance.

use cogline_ecs::{All, Entity, Query, Res, ResMut, Scratch, Without};
use rayon::prelude::*;

use super::InserterAlarm;
use super::arm::{Inserter, InserterKinds, Step};
use crate::alarm::{Alarm, AlarmSetter, Bell, Sleep};
use crate::clock::{Clock, WorkTime};
use crate::entity::Disabled;
use crate::power::{Capacitor, Demand, Mains};
use crate::slots::{SlotId, Stock, StockParts};

/// Below this many bids, threads cost more than they save.
const BIDS_FOR_THREADS: usize = 2048;

/// An inserter's claim to a turn at a ring. The turn is taken by the copy, which then replaces the inserter.
#[derive(Clone, Copy)]
pub(super) struct Bid {
    ring: SlotId,
    since: WorkTime,
    entity: Entity,
    instance: u32,
    inserter: Inserter,
}

type Arms<'a> = (&'a mut InserterAlarm, All<&'a mut Inserter>, Option<&'a mut Capacitor>, Entity);

pub(super) fn run<S: Step>(
    mut arms: Query<Arms, Without<Disabled>>,
    (clock, sleep, kinds): (Res<Clock>, Res<Sleep>, Res<InserterKinds>),
    mut stock: StockParts,
    mut demand: ResMut<Demand>,
    mut bids: Scratch<Vec<Bid>>,
) {
    let (now, kinds, demand, stock) = (clock.now, &*kinds, demand.share(), Stock::of(&mut stock));
    let bell = Bell::new(S::PASS, now, &stock.slots.changes, *sleep);
    bids.clear();
    arms.par_for_each_with(&mut *bids, |(alarm, inserters, capacitor, entity), bids| {
        if bell.rings(&alarm.0) {
            let mains = Mains { capacitor, demand, now };
            alarm.0 = act_or_bid::<S>(entity, inserters, kinds, &stock, mains, |bid| bids.send(bid));
        }
    });

    let key = |bid: &Bid| (bid.ring, bid.since);
    let same_ring = |a: &Bid, b: &Bid| a.ring == b.ring;
    let take_turns = |bids: &mut [Bid]| {
        bids.iter_mut().for_each(|Bid { inserter, .. }| S::act(inserter, &kinds[inserter.kind], &stock))
    };
    if bids.len() < BIDS_FOR_THREADS {
        bids.sort_by_key(key);
        bids.chunk_by_mut(same_ring).for_each(take_turns);
    } else {
        bids.par_sort_by_key(key);
        bids.par_chunk_by_mut(same_ring).for_each(take_turns);
    }
    for bid in bids.iter() {
        let Some((alarm, inserters, capacitor, _)) = arms.get_mut(bid.entity) else { continue };
        let mut mains = Mains { capacitor, demand, now };
        let inserter = &mut inserters[bid.instance as usize];
        *inserter = bid.inserter;
        inserter.go_on::<S>(&kinds[inserter.kind], &mut mains);
        alarm.0 = next_alarm::<S>(inserters, kinds, &mains);
    }
}

#[inline(never)]
fn act_or_bid<S: Step>(
    entity: Entity,
    inserters: &mut [Inserter],
    kinds: &InserterKinds,
    stock: &Stock,
    mut mains: Mains,
    mut bid: impl FnMut(Bid),
) -> Alarm {
    for (instance, inserter) in (0..).zip(inserters.iter_mut()) {
        let kind = &kinds[inserter.kind];
        if !inserter.is_there::<S>(mains.shift(kind.power)) {
            continue;
        }
        match S::contested_ring(inserter, stock.slots) {
            None => S::act(inserter, kind, stock),
            Some(ring) if S::is_worth_a_bid(inserter, kind, stock) => {
                bid(Bid { ring, since: inserter.waiting_since(mains.now), entity, instance, inserter: *inserter });
                continue;
            }
            Some(_) => {}
        }
        inserter.go_on::<S>(kind, &mut mains);
    }
    next_alarm::<S>(inserters, kinds, &mains)
}

#[inline]
fn next_alarm<S: Step>(inserters: &[Inserter], kinds: &InserterKinds, mains: &Mains) -> Alarm {
    let mut alarm = AlarmSetter::new();
    for inserter in inserters {
        inserter.set_alarm::<S>(mains.shift(kinds[inserter.kind].power), &mut alarm);
    }
    alarm.set(mains.now)
}
