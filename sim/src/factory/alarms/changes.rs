//! Whom a change to a slot concerns.
//!
//! A ring's machines hear of every change. Whatever takes from the ring hears only of items that it can reach, and
//! whatever drops into it only of room that it can fill. A pass that is not named here hears of every change too.

use super::pass::{Pass, Watch};

impl Watch {
    /// For an inserter's timesheet: the ring has more to give, or less.
    pub const OFFER_CHANGED: Self = Self::filled(Pass::INSERTER_TIMESHEETS);
    /// For an inserter's timesheet: the ring has more room, or less.
    pub const ROOM_CHANGED: Self = Self::emptied(Pass::INSERTER_TIMESHEETS);

    /// Those that wait for something to take.
    const TAKERS: Self = Self::filled(Pass::Grab).union(Self::filled(Pass::FillChutes)).union(Self::OFFER_CHANGED);
    /// Those that wait for room to fill.
    const DROPPERS: Self = Self::emptied(Pass::Drop)
        .union(Self::emptied(Pass::Grab))
        .union(Self::emptied(Pass::EmptyChutes))
        .union(Self::ROOM_CHANGED);
}

/// A change to a slot, as the watches that it ends.
#[derive(Clone, Copy)]
pub(crate) struct SlotChange(pub(super) Watch);

impl SlotChange {
    /// A slot that can be emptied from outside has gained items.
    pub const STOCKED: Self = Self(Watch::ANY_FILLED.union(Watch::ROOM_CHANGED));
    /// An input or fuel slot has gained items.
    pub const FED: Self = Self(Self::STOCKED.0.without(Watch::TAKERS));
    /// A slot that is out of reach has gained items.
    pub const FILLED_WITHIN: Self = Self(Watch::ANY_FILLED.without(Watch::TAKERS));

    /// Items have been taken from outside, and that may have made room for others.
    pub const TAKEN: Self = Self(Watch::ANY_EMPTIED.union(Watch::OFFER_CHANGED));
    /// Products have been taken, and that has made room only for their machine.
    pub const CLEARED: Self = Self(Self::TAKEN.0.without(Watch::DROPPERS));
    /// An input or fuel slot has lost items.
    pub const USED: Self = Self(Watch::ANY_EMPTIED);
    /// A slot that is out of reach has lost items.
    pub const USED_WITHIN: Self = Self(Watch::ANY_EMPTIED.without(Watch::DROPPERS));

    /// Anything may have happened.
    pub const ANY: Self = Self(Watch::ANY_FILLED.union(Watch::ANY_EMPTIED));
}
