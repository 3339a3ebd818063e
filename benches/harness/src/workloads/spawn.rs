use super::{Sampling, Workload};
use crate::{Case, Setup, Store};

/// Filling an empty world in bulk.
pub const SPAWN_BATCH: Workload = Workload::new(
    "spawn-batch",
    "Spawns entities of two components into an empty world in one call; for each entity",
    100_000,
    Sampling::FreshWorld,
);

/// Filling an empty world one entity at a time.
pub const SPAWN: Workload =
    Workload { name: "spawn", about: "Spawns the same one at a time, keeping the ids; for each entity", ..SPAWN_BATCH };

pub(super) fn batch_case<S: Store>(store: S, setup: Setup) -> Case {
    Case::new(store, setup.size.into(), move |store| store.spawn_batch(0..setup.size), S::checksum)
}

pub(super) fn case<S: Store>(store: S, setup: Setup) -> Case {
    let mut ids = Vec::with_capacity(setup.size as usize);
    Case::new(store, setup.size.into(), move |store| store.spawn(0..setup.size, &mut ids), S::checksum)
}
