use super::{Sampling, Workload};
use crate::{Case, Setup, Store};

/// Whether a query keeps every thread busy.
pub const PARALLEL: Workload = Workload::new(
    "parallel",
    "32 steps of an orbit for each entity, on all threads; for each entity",
    10_000,
    Sampling::Repeat { operations: 40_000 },
);

pub(super) fn case<S: Store>(mut store: S, setup: Setup) -> Case {
    store.spawn_batch(0..setup.size);
    let orbit = store.orbit(setup.threads);
    Case::new(store, setup.size.into(), orbit, S::checksum)
}
