//! Movers that want the same items or room take turns: first the one that has waited longest, then the lower entity
//! id, then the earlier instance.
//!
//! A mover that is alone at its ring acts on the spot. The others send a copy of themselves to the ring. All turns at
//! one ring are taken on one thread, and the copies then go back to replace their originals.

use cogline_ecs::{Entity, Filter, Query, Term};

use crate::base::clock::WorkTime;
use crate::base::parallel::{self, PIECE};
use crate::factory::alarms::{Alarms, Bookings};
use crate::factory::sleep::Rounds;
use crate::factory::slots::{SlotId, SlotPass, SlotWriter};

/// A mover's claim to a turn at a ring.
#[derive(Clone, Copy)]
pub(crate) struct Bid<M> {
    pub entity: Entity,
    /// Which of the entity's movers.
    pub instance: u32,
    pub mover: M,
}

/// A bid, after the ring that it is for.
pub(crate) type RingBid<M> = (SlotId, Bid<M>);

/// Bids on their way to their ring, and on their way back. A system keeps it as scratch.
pub(crate) struct Turns<M> {
    /// They must come in order of entity and instance.
    pub bids: Vec<RingBid<M>>,
}

impl<M> Default for Turns<M> {
    fn default() -> Self {
        Self { bids: Vec::new() }
    }
}

impl<M: Copy + Send + Sync> Turns<M> {
    /// Lets each bidder `act` on the ring that it bid for.
    #[inline]
    pub fn take(
        &mut self,
        slots: SlotPass,
        waiting_since: impl Fn(&M) -> WorkTime + Sync,
        act: impl Fn(&mut M, &SlotWriter) + Sync,
    ) {
        // The sort is stable, so equals stay in order of entity and instance.
        self.bids.sort_by_key(|(ring, bid)| (*ring, waiting_since(&bid.mover)));
        let take_turns = |bids: &mut &mut [RingBid<M>]| {
            for queue in bids.chunk_by_mut(|a, b| a.0 == b.0) {
                let writer = slots.writer();
                queue.iter_mut().for_each(|(_, bid)| act(&mut bid.mover, &writer));
            }
        };
        let mut rest = &mut self.bids[..];
        if rest.len() <= PIECE {
            return slots.slots.alarms.sharing.run(rest.len(), &mut || take_turns(&mut rest));
        }
        let mut pieces = Vec::new();
        while let Some(&(last_ring, _)) = rest.get(PIECE).or(rest.last()) {
            let end = rest.partition_point(|&(ring, _)| ring <= last_ring);
            pieces.extend(rest.split_off_mut(..end));
        }
        slots.slots.alarms.sharing.run(PIECE, &mut || parallel::for_each_job(&mut pieces, true, take_turns));
    }

    /// Brings each entity its bids back, in parallel, and leaves none.
    #[inline]
    pub fn hand_back<Q: Term, F: Filter, X: Default + Send>(
        &mut self,
        movers: &mut Query<Q, F>,
        alarms: &Alarms,
        rounds: &mut Rounds<X>,
        receive: impl Fn(Entity, Q::Item<'_>, &[RingBid<M>], &mut Bookings) + Sync,
    ) {
        self.bids.sort_by_key(|(_, bid)| (bid.entity, bid.instance));
        rounds.deliver(movers, alarms, (&self.bids, |(_, bid)| bid.entity), receive);
        self.bids.clear();
    }
}
