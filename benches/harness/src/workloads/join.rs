use super::{LIGHT, Sampling, Workload};
use crate::{Case, Setup, Shape, Store, mix};

/// Each of five components is present at random, so a quarter of the entities match.
pub const JOIN: Workload = Workload::new(
    "join",
    "Joins two components over 32 archetypes, spawned interleaved, of which 8 match; for each match",
    1_000_000,
    LIGHT,
);

/// What a query pays for the entities that it does not want.
pub const SPARSE_JOIN: Workload = Workload::new(
    "sparse-join",
    "Joins a component that all have with one that 1% have; for each match",
    1_000_000,
    Sampling::Repeat { operations: 1_000_000 },
);

pub(super) fn case<S: Store>(store: S, setup: Setup) -> Case {
    joining(store, setup, |dice| Shape {
        position: dice & 8 != 0,
        velocity: dice & 16 != 0,
        charge: true,
        extras: (dice & 7) as u8,
    })
}

pub(super) fn sparse_case<S: Store>(store: S, setup: Setup) -> Case {
    joining(store, setup, |dice| Shape { position: true, velocity: dice % 100 == 0, ..Shape::default() })
}

fn joining<S: Store>(mut store: S, setup: Setup, shape_of: fn(u64) -> Shape) -> Case {
    let mut matches = 0;
    for index in 0..setup.size {
        let shape = shape_of(mix(index.into()));
        matches += u64::from(shape.position && shape.velocity);
        store.spawn_shaped(index, shape);
    }
    let advance = store.advance();
    Case::new(store, matches, advance, S::checksum)
}
