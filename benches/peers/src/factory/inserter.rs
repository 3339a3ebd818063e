//! Inserters grab, swing, drop and swing back. Those that share an end bid, and take their turns afterwards.

use cogline_bench_harness::workloads::factory::INSERTER_POWER;
use rayon::prelude::*;

use super::plant::{Plant, Totals};
use super::power::{Capacitor, TICK};
use super::slots::Hand;

/// The two passes of a tick, as the `GRAB` parameter below.
pub(super) const DROPS: bool = false;
pub(super) const GRABS: bool = true;

/// Below this many bids, threads cost more than they save.
const BIDS_FOR_THREADS: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Swinging,
    Holding,
    Returning,
}

#[derive(Clone, Copy)]
pub(super) struct End {
    pub ring: u32,
    pub slot: u32,
    pub contested: bool,
}

#[derive(Clone, Copy)]
#[cfg_attr(feature = "bevy_ecs", derive(bevy_ecs::component::Component))]
pub(super) struct Inserter {
    /// While it moves: when the swing ends, on the entity's clock. While it waits: when it ended, on the world's.
    swing_end: u64,
    source: End,
    target: End,
    hand: Hand,
    /// Its place in the plan, which settles ties.
    order: u32,
    cycle: u16,
    hand_size: u16,
    phase: Phase,
}

/// A claim to a turn at a ring. The turn is taken by the copy, which then replaces the inserter.
pub(super) struct Bid<Id> {
    turn: (u32, u64, u32),
    pub entity: Id,
    inserter: Inserter,
}

impl Inserter {
    pub fn new(order: u32, source: End, target: End, cycle: u16, hand_size: u16) -> Self {
        Self { swing_end: 0, source, target, hand: Hand::default(), order, cycle, hand_size, phase: Phase::Idle }
    }

    #[inline]
    pub fn act_or_bid<const GRAB: bool, Id>(
        &mut self,
        entity: Id,
        capacitor: &mut Capacitor,
        plant: &Plant,
        (totals, bids): &mut (Totals, Vec<Bid<Id>>),
    ) {
        let (waiting, arriving) =
            if GRAB { (Phase::Idle, Phase::Returning) } else { (Phase::Holding, Phase::Swinging) };
        if self.phase != waiting && (self.phase != arriving || self.swing_end > capacitor.shift(plant.now).1) {
            return;
        }
        let end = if GRAB { self.source } else { self.target };
        if !end.contested {
            self.act::<GRAB>(plant, totals);
        } else if !GRAB || plant.slots.choose(self.source.slot, self.target.slot, 1).is_some() {
            bids.push(Bid { turn: (end.ring, self.waiting_since(plant.now), self.order), entity, inserter: *self });
            return;
        }
        self.go_on::<GRAB>(capacitor, plant.now, totals);
    }

    #[inline]
    fn is_moving(&self) -> bool {
        matches!(self.phase, Phase::Swinging | Phase::Returning)
    }

    #[inline]
    fn waiting_since(&self, now: u64) -> u64 {
        if self.is_moving() { now * TICK } else { self.swing_end }
    }

    #[inline]
    fn act<const GRAB: bool>(&mut self, Plant { slots, .. }: &Plant, totals: &mut Totals) {
        if !GRAB {
            slots.put(&mut self.target.slot, &mut self.hand, totals);
        } else if let Some((slot, room)) = slots.choose(self.source.slot, self.target.slot, self.hand_size) {
            self.hand = slots.reserve(&mut self.source.slot, slot, room, totals);
        }
    }

    /// After a try: swings on if that is done, and otherwise waits.
    #[inline]
    fn go_on<const GRAB: bool>(&mut self, capacitor: &mut Capacitor, now: u64, totals: &mut Totals) {
        let was_moving = self.is_moving();
        let start = if was_moving { self.swing_end } else { capacitor.shift(now).1 };
        (self.phase, self.swing_end) = match (GRAB, self.hand.count) {
            (true, 0) => (Phase::Idle, self.waiting_since(now)),
            (true, _) => (Phase::Swinging, start + u64::from(self.cycle.div_ceil(2)) * TICK),
            (false, 0) => (Phase::Returning, start + u64::from(self.cycle / 2) * TICK),
            (false, _) => (Phase::Holding, self.waiting_since(now)),
        };
        capacitor.switch(INSERTER_POWER.working, was_moving, self.is_moving(), totals);
    }
}

impl<Id: Send> Bid<Id> {
    /// Lets the bidders at each ring act, the one that has waited longest first.
    pub fn take_turns<const GRAB: bool>(bids: &mut [Self], plant: &Plant) -> Totals {
        let act = |mut totals: Totals, bids: &mut [Self]| {
            bids.iter_mut().for_each(|bid| bid.inserter.act::<GRAB>(plant, &mut totals));
            totals
        };
        if bids.len() < BIDS_FOR_THREADS {
            bids.sort_by_key(|bid| bid.turn);
            return act(Totals::default(), bids);
        }
        bids.par_sort_by_key(|bid| bid.turn);
        let rings = bids.par_chunk_by_mut(|a, b| a.turn.0 == b.turn.0);
        rings.fold(Totals::default, act).reduce(Totals::default, Totals::plus)
    }

    /// Puts the copy that took the turn in the place of its inserter.
    #[inline]
    pub fn settle<const GRAB: bool>(&self, inserter: &mut Inserter, capacitor: &mut Capacitor, plant: &mut Plant) {
        *inserter = self.inserter;
        inserter.go_on::<GRAB>(capacitor, plant.now, &mut plant.totals);
    }
}
