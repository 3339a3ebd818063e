//! Why a machine or an inserter is not working.

use serde::Serialize;

use crate::content::ItemId;

/// What a machine or an inserter is doing in a tick, or what it waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub enum Status {
    /// It works at full speed.
    Working,
    /// It could work, but its grid gives it too little or nothing.
    LowPower,
    /// It could work, but its burner has nothing to burn.
    NoFuel,
    /// A machine lacks this ingredient. The item is [`ItemId::NONE`] for a furnace that has never had one, and for
    /// an inserter, whose source has nothing for it.
    NoIngredient(ItemId),
    /// A machine's products do not fit, or an inserter's target has no room.
    OutputFull,
    /// Its entity is disabled.
    Disabled,
}
