//! How an inserter fills its hand where that is more than one grab of what fits: at a belt, or with a full hand.
//!
//! From a belt it takes one stack a tick. It leaves when it has all that it wants, or when no more has come for a while.

use super::kind::InserterKind;
use crate::base::content::ItemId;
use crate::base::units::Tick;
use crate::factory::belts::{Belts, Tap};
use crate::factory::ports::Side;
use crate::factory::slots::{End, Hand, Slot, SlotId, SlotReader};

/// How long an inserter with part of a hand waits at a belt for the next item.
pub(super) const PATIENCE: Tick = Tick(12);

/// What lies at the ends of inserters, in one pass.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub slots: SlotReader<'a>,
    pub belts: Option<&'a Belts>,
    pub now: Tick,
}

impl Scene<'_> {
    /// The belts, if this end is on one.
    #[inline(always)]
    pub fn belts_at(&self, end: End) -> Option<&Belts> {
        if end.is_on_belt() { self.belts } else { None }
    }

    /// Starts to load what lies at an end.
    #[inline(always)]
    pub fn prefetch(&self, end: End) {
        match self.belts_at(end) {
            None => self.slots.slots.prefetch(end.ring),
            Some(belts) if belts.are_many() => belts.prefetch_at(Tap::of(end).spot),
            Some(_) => {}
        }
    }

    /// Where an end must take its turn, if it must.
    #[inline(always)]
    pub fn contested(&self, end: End, side: Side) -> Option<SlotId> {
        if end.is_on_belt() {
            return self.belts.and_then(|belts| match side {
                Side::Source => belts.take_key(end),
                Side::Target => Some(belts.turn_key(end)),
            });
        }
        Some(end.ring).filter(|&ring| side.is_contested(ring, &self.slots))
    }
}

/// What an inserter would add to its hand.
pub(super) struct Appetite<'a> {
    pub kind: &'a InserterKind,
    pub hand: Hand,
    pub target: End,
    pub slots: &'a SlotReader<'a>,
}

impl<'a> Appetite<'a> {
    /// How many more of an item it wants.
    pub fn of(&self, item: ItemId) -> u16 {
        let Self { kind, hand, target, slots } = *self;
        if hand.count > 0 && item != hand.item || !slots.allows(kind.filter, item) {
            return 0;
        }
        let takes_all = kind.full_hand || kind.waits;
        let load = if target.is_on_belt() || takes_all && hand.count > 0 {
            kind.hand
        } else {
            match slots.room(target, item, kind.hand) {
                1.. if takes_all => kind.hand,
                room => room,
            }
        };
        load.saturating_sub(hand.count)
    }

    /// The first slot of a ring with something that it wants, and how many it wants.
    pub fn choose(&self, source: End) -> Option<(&'a Slot, u16)> {
        let stocked = self.slots.slots.ring(source.slot).filter(|slot| self.slots.available(slot) > 0);
        stocked.map(|slot| (slot, self.of(slot.item()))).find(|&(_, wanted)| wanted > 0)
    }
}
