//! The factory's rules for the peers, by the algorithm of cogline's simulation with sleeping off: rings of slots in
//! one array, work kept as the moment when it is due, bids where inserters contend, and sums kept by each thread.
//!
//! They cover only what the benchmark's factory uses: no furnaces, filters, stores, fuel or disabled entities. The
//! product pays for all of those, so the peers have the easier task.

#[cfg(feature = "bevy_ecs")]
mod bevy;
#[cfg(feature = "hecs")]
mod hecs;
mod inserter;
mod machine;
mod plant;
mod power;
mod slots;

use cogline_bench_harness::Roster;
use cogline_bench_harness::workloads::{FACTORY, FACTORY_SLEEPING, factory};

pub(crate) fn enter(roster: &mut Roster) {
    for workload in [&FACTORY, &FACTORY_SLEEPING] {
        #[cfg(feature = "hecs")]
        roster.library("hecs").case(workload, |setup| factory::case(setup, hecs::HecsFactory::new));
        #[cfg(feature = "bevy_ecs")]
        roster.library("bevy_ecs").case(workload, |setup| {
            crate::bevy::start_threads(setup.threads);
            factory::case(setup, bevy::BevyFactory::new)
        });
    }
}
