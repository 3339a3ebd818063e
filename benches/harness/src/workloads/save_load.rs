use super::{HEAVY, Workload};
use crate::{Case, SavedStore, Setup};

/// A round trip through bytes in memory.
pub const SAVE_LOAD: Workload = Workload::new(
    "save-load",
    "Saves a world to bytes, and loads them into a new one; for each entity",
    100_000,
    HEAVY,
);

pub(super) fn case<S: SavedStore>(mut store: S, setup: Setup) -> Case {
    store.spawn_batch(0..setup.size);
    let pass = |store: &mut S| {
        let bytes = store.save();
        *store = store.load(&bytes);
    };
    Case::new(store, setup.size.into(), pass, S::checksum)
}
