//! What is known of each ring as a whole.

use super::filter::{Role, SlotFilter};

/// What is worth knowing of a ring without walking it. A flag that is set needlessly costs only time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RingFlags(u8);

impl RingFlags {
    const INPUTS: u8 = 1;
    /// Items that can be taken and can run out.
    const FINITE: u8 = 1 << 1;
    pub(super) const TAKER: u8 = 1 << 2;
    const SECOND_TAKER: u8 = Self::TAKER << 1;
    pub(super) const DROPPER: u8 = 1 << 4;
    const SECOND_DROPPER: u8 = Self::DROPPER << 1;
    const CHOICE: u8 = 1 << 6;
    const LONG: u8 = 1 << 7;

    /// Whether it has input or fuel slots.
    pub fn has_inputs(self) -> bool {
        self.0 & Self::INPUTS != 0
    }

    /// Whether what an input slot takes may depend on what the output slots hold, as in a furnace.
    pub fn has_choice(self) -> bool {
        self.0 & Self::CHOICE != 0
    }

    /// Whether it has so many slots that it pays to remember when it is full.
    pub fn is_long(self) -> bool {
        self.0 & Self::LONG != 0
    }

    /// Whether several ports may want the same items.
    pub fn items_are_contested(self) -> bool {
        self.0 & Self::FINITE != 0 && self.0 & Self::SECOND_TAKER != 0
    }

    /// Whether several ports may want the same room.
    pub fn room_is_contested(self) -> bool {
        self.0 & Self::SECOND_DROPPER != 0
    }

    pub(super) fn note_slot(&mut self, filter: SlotFilter, role: Role, makes_it_long: bool) {
        self.0 |= if makes_it_long { Self::LONG } else { 0 };
        self.0 |= match role {
            Role::Input if filter != SlotFilter::OWN_ITEM => Self::INPUTS | Self::CHOICE,
            Role::Input | Role::Fuel => Self::INPUTS,
            Role::Chest | Role::Output => Self::FINITE,
            Role::Source | Role::Sink | Role::Store | Role::Outflow => 0,
        };
    }

    pub(super) fn note_port(&mut self, first: u8) {
        self.0 |= first | (self.0 & first) << 1;
    }
}
