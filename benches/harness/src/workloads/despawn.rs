use super::{Sampling, Workload, shuffle, spawned};
use crate::{Case, Setup, Store};

/// The survivors give the checksum something to check.
pub const DESPAWN: Workload = Workload::new(
    "despawn",
    "Despawns nine entities in ten, in random order; for each despawn",
    100_000,
    Sampling::FreshWorld,
);

pub(super) fn case<S: Store>(mut store: S, setup: Setup) -> Case {
    let mut ids = spawned(&mut store, setup.size);
    shuffle(&mut ids, 0);
    ids.truncate(ids.len() - ids.len() / 10);
    Case::new(store, ids.len() as u64, move |store| store.despawn(&ids), S::checksum)
}
