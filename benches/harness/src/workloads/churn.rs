use super::{LIGHT, Workload, shuffle, spawned};
use crate::{Case, Setup, Store};

/// Nothing tidies the world between the churn and the query.
pub const ITERATE_AFTER_CHURN: Workload = Workload::new(
    "iterate-after-churn",
    "Iterates after 30 rounds that each replace a random 5% and add a component to another 5%; for each entity",
    100_000,
    LIGHT,
);

pub(super) fn case<S: Store>(mut store: S, setup: Setup) -> Case {
    let mut ids = spawned(&mut store, setup.size);
    let share = ids.len() / 20;
    let mut next = setup.size;
    let mut boosted = Vec::new();
    for round in 0..30 {
        store.remove_boosts(&boosted);
        shuffle(&mut ids, round);
        store.despawn(&ids.split_off(ids.len() - share));
        store.spawn(next..next + share as u32, &mut ids);
        next += share as u32;
        boosted = ids[..share].to_vec();
        store.add_boosts(&boosted);
    }
    let advance = store.advance();
    Case::new(store, setup.size.into(), advance, S::checksum)
}
