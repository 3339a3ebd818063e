//! Power: grids serve the demand of capacitors from generators and accumulators, and burners make up the rest.
//!
//! A grid knows capacitors and nothing of what they feed. Machines and inserters raise and lower their capacitor's
//! demand as they start and stop, and read from it how far their clock has moved.

mod burner;
mod capacitor;
mod grid;
mod supply;

use cogline_ecs::{IntoSystem, Schedule};

pub(crate) use self::burner::Burner;
pub(crate) use self::capacitor::{Capacitor, Demand, Mains, shift};
pub use self::grid::GridFigures;
pub(crate) use self::grid::{Balances, Grids};
pub(crate) use self::supply::{Accumulator, Generator};

pub(crate) fn add_systems(schedule: &mut Schedule) {
    schedule
        .add(supply::survey_accumulators)
        .add(supply::survey_generators)
        .add(grid::serve_demand)
        .add(supply::draw_on_burner_generators)
        .add(burner::burn_for_own_demand)
        // It runs on one thread, and nothing waits for it, so it is held back to run beside production.
        .add(supply::draw_on_accumulators.after("burn_for_own_demand"));
}
