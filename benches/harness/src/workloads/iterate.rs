use super::{LIGHT, Workload};
use crate::{Case, Setup, Store};

/// The plainest query, on a world that fits in the cache.
pub const ITERATE_10K: Workload =
    Workload::new("iterate-10k", "Adds a `[f32; 3]` velocity to a position; for each entity", 10_000, LIGHT);

/// The same on a world that does not.
pub const ITERATE_1M: Workload = Workload { name: "iterate-1m", size: 1_000_000, ..ITERATE_10K };

pub(super) fn case<S: Store>(mut store: S, setup: Setup) -> Case {
    store.spawn_batch(0..setup.size);
    let advance = store.advance();
    Case::new(store, setup.size.into(), advance, S::checksum)
}
