//! Power: grids serve the demand of capacitors from generators and accumulators, and burners make up the rest.
//!
//! A grid knows capacitors and nothing of what they feed. Machines and inserters raise and lower their capacitor's
//! demand as they start and stop, and read from it how far their clock has moved.

mod balances;
mod capacitor;
mod grid;
mod split;

pub(crate) use self::balances::{Balances, Spell, needs_survey};
pub(crate) use self::capacitor::{Capacitor, Demand, EntityPower, shift};
pub use self::grid::GridFigures;
pub(crate) use self::grid::{Balance, GridTotals, Grids, Portion, sum};
pub(crate) use self::split::Split;
