//! The store, its queries and its schedule, tested through the public API.

mod bundles;
mod changes;
mod continuing;
mod derives;
mod determinism;
mod disjoint;
mod dynamic;
mod families;
mod hierarchy;
mod id_ranges;
mod large_worlds;
mod memory;
mod model;
mod observers;
mod panics;
mod queries;
mod reactions;
mod schedule;
mod sets;
mod shortcuts;
mod snapshots;
mod worlds;

use cogline_ecs::{Component, Layout, Options, World};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Charge(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(multi)]
struct Machine(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Flag;

/// A world in each layout, with small segments, that uses threads for any amount of work.
fn small_worlds() -> [World; 2] {
    let options = Options::new().segment_rows(128).always_split(true);
    [Layout::Archetype, Layout::Sorted].map(|layout| World::with_options(options.layout(layout)))
}

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

#[test]
#[ignore = "slow, and tied to one compiler version's wording; .ci/run runs it"]
fn forbidden_borrows_do_not_compile() {
    let cases = trybuild::TestCases::new();
    // With a case that passes, trybuild builds rather than checks, and so evaluates constants.
    cases.pass("tests/store/forbidden/allowed.rs");
    cases.compile_fail("tests/store/forbidden/no_*.rs");
}
