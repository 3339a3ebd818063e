use super::{Sampling, Workload};
use crate::{Case, Setup, Shape, Store};

/// The scheduler's own cost.
pub const SCHEDULE: Workload = Workload::new(
    "schedule",
    "Runs three tiny systems through the library's scheduler; for each run",
    100,
    Sampling::Repeat { operations: 2_000 },
);

pub(super) fn case<S: Store>(mut store: S, setup: Setup) -> Case {
    for index in 0..setup.size {
        store.spawn_shaped(index, Shape { position: true, velocity: true, charge: true, extras: 0 });
    }
    let schedule = store.schedule();
    Case::new(store, 1, schedule, S::checksum)
}
