use super::{HEAVY, Workload, spawned};
use crate::{Case, Setup, Store, mix};

/// Changing which components an entity has.
pub const ADD_REMOVE: Workload = Workload::new(
    "add-remove",
    "Adds a component to every entity, then removes it; for each add or removal",
    100_000,
    HEAVY,
);

/// Catches a store that makes the change cheap by leaving the work to the next query.
pub const ADD_REMOVE_ITERATE: Workload = Workload {
    name: "add-remove-iterate",
    about: "The same, with one query over the added component in between; for each add or removal",
    in_mean: false,
    ..ADD_REMOVE
};

pub(super) fn case<S: Store>(mut store: S, setup: Setup) -> Case {
    let ids = spawned(&mut store, setup.size);
    let same_ids = ids.clone();
    let pass = move |store: &mut S| {
        store.add_boosts(&ids);
        store.remove_boosts(&ids);
    };
    // A pass leaves no trace, so the checksum looks at both halves of one more.
    let checksum = move |store: &mut S| {
        store.add_boosts(&same_ids);
        let boosted = store.checksum();
        store.remove_boosts(&same_ids);
        mix(boosted) ^ store.checksum()
    };
    Case::new(store, 2 * u64::from(setup.size), pass, checksum)
}

pub(super) fn iterating_case<S: Store>(mut store: S, setup: Setup) -> Case {
    let ids = spawned(&mut store, setup.size);
    let mut lift = store.lift();
    let pass = move |store: &mut S| {
        store.add_boosts(&ids);
        lift(store);
        store.remove_boosts(&ids);
    };
    Case::new(store, 2 * u64::from(setup.size), pass, S::checksum)
}
