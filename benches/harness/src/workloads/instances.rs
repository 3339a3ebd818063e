use super::{Sampling, Workload};
use crate::{Case, InstanceStore, Pass, Setup, rules};

/// Several components of one type, as the primary key.
pub const INSTANCES: Workload = Workload::new(
    "instances",
    "Updates 1 to 4 instances an entity, reading a sibling component; for each instance",
    100_000,
    Sampling::Repeat { operations: 500_000 },
);

/// The same in array mode.
pub const INSTANCES_ARRAY: Workload = Workload {
    name: "instances-array",
    about: "Sums an entity's 1 to 4 instances into a sibling component; for each instance",
    ..INSTANCES
};

pub(super) fn case<S: InstanceStore>(store: S, setup: Setup) -> Case {
    crediting(store, setup, S::credit_parts)
}

pub(super) fn array_case<S: InstanceStore>(store: S, setup: Setup) -> Case {
    crediting(store, setup, S::credit_owners)
}

fn crediting<S: InstanceStore>(mut store: S, setup: Setup, prepare: fn(&mut S) -> Pass<S>) -> Case {
    (0..setup.size).for_each(|index| store.spawn_owner(index));
    let instances = (0..setup.size).map(|index| rules::parts(index).len() as u64).sum();
    let pass = prepare(&mut store);
    Case::new(store, instances, pass, S::checksum)
}
