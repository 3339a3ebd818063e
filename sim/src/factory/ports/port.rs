//! What a mover points at.

use cogline_ecs::Entity;

use crate::base::units::Tile;
use crate::factory::belts::Tap;
use crate::factory::slots::{End, SlotId, SlotReader, Slots};

/// Which way items go at an [`End`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Side {
    /// The mover takes from the ring.
    Source,
    /// The mover drops into the ring.
    Target,
}

impl Side {
    /// Counts one more port on this side of a ring.
    pub fn note(self, ring: SlotId, slots: &mut Slots) {
        match self {
            Self::Source => slots.note_taker(ring),
            Self::Target => slots.note_dropper(ring),
        }
    }

    /// Whether another port may want the same items or room, so that each must bid for a turn.
    #[inline(always)]
    pub fn is_contested(self, ring: SlotId, slots: &SlotReader) -> bool {
        match self {
            Self::Source => slots.flags(ring).items_are_contested(),
            Self::Target => slots.flags(ring).room_is_contested(),
        }
    }
}

/// One pointer from a mover to something outside its entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Port {
    /// A ring that it changes in a parallel pass.
    Ring(SlotId, Side),
    /// A tile on which it notices a new building.
    Tile(Tile),
    /// An entity that it visits on one thread, or a belt that it reaches.
    Entity(Entity),
}

impl Port {
    /// What an end points at: a ring, or the entity of a belt.
    pub fn of(end: End, side: Side) -> Self {
        if end.is_on_belt() { Self::Entity(Tap::of(end).spot.entity()) } else { Self::Ring(end.ring, side) }
    }
}
