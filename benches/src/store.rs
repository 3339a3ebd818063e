//! What the store promises about scale: memory follows the living, an instance costs the same in a world of any size,
//! and asking for changes costs nothing where there are none.

use std::time::Instant;

use anyhow::Result;
use cogline_bench_harness::workloads::Sampling;
use cogline_bench_harness::{Case, Effort, InstanceStore, Roster, Setup, Workload, heap, measure, mix};
use cogline_ecs::{Changed, Component, Entity, Layout, Query, ResMut, Resource, Schedule, World};

use crate::layouts::{Cogline, LAYOUTS, Part, body};
use crate::output::{Format, Table, figure, thousands};

/// The size of the store's own benchmarks.
#[derive(clap::Args)]
pub struct Args {
    /// Entities in the largest world; a hundred times as many are spawned and despawned
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(100..=40_000_000))]
    size: u32,
}

/// Runs them in both layouts.
pub fn run(&Args { size }: &Args, format: Format) -> Result<()> {
    let mut table = Table::new("", ["The store at scale", LAYOUTS[0].0, LAYOUTS[1].0]);
    let mut row = |what: String, cells: Vec<String>| table.row([what].into_iter().chain(cells));

    let spawns = size * 100;
    let turnovers = LAYOUTS.map(|(_, layout)| turn_over(layout, spawns));
    let megabytes = |bytes: usize| format!("{} MB", figure(bytes as f64 / 1e6));
    row(
        format!("Heap after {} spawns, of which one in a thousand survives", thousands(spawns.into())),
        turnovers.iter().map(|(_, bytes)| bytes.map_or("-".into(), megabytes)).collect(),
    );
    row("One of those spawns with its despawn".into(), turnovers.iter().map(|&(ns, _)| nanoseconds(ns)).collect());

    for size in [size / 100, size / 10, size] {
        let what = format!("Adding or removing an instance at a random place among {}", thousands(size.into()));
        row(what, by_layout(size, edit_instances)?);
    }
    for writes in [0, 100] {
        let what = format!("Writing to {writes} of {} entities, and asking which changed", thousands(size.into()));
        row(what, by_layout(size, move |layout, size| ask_for_changes(layout, size, writes))?);
    }
    table.print(format)
}

fn nanoseconds(ns: f64) -> String {
    format!("{} ns", figure(ns))
}

fn by_layout(size: u32, build: impl Fn(Layout, u32) -> Case + Copy + 'static) -> Result<Vec<String>> {
    let workload = Workload::new("store", "", size, Sampling::Repeat { operations: 100 });
    let mut roster = Roster::default();
    for (name, layout) in LAYOUTS {
        roster.library(name).case(&workload, move |setup| build(layout, setup.size));
    }
    let rows = measure(&workload, &roster.contenders(&workload), Setup { size, threads: 1 }, Effort::Samples(9))?;
    Ok(rows.iter().map(|row| nanoseconds(row.ns)).collect())
}

/// Spawns in waves, and despawns each wave but for its survivors. Gives the time for each entity, and the heap left.
fn turn_over(layout: Layout, spawns: u32) -> (f64, Option<usize>) {
    const WAVE: u32 = 50_000;
    let mut world = World::with_layout(layout);
    let mut wave = Vec::new();
    let start = Instant::now();
    for first in (0..spawns).step_by(WAVE as usize) {
        wave.extend((first..spawns.min(first + WAVE)).map(|index| world.spawn(body(index))));
        for entity in wave.drain(..).filter(|entity| entity.id() % 1000 != 0) {
            world.despawn(entity).unwrap();
        }
    }
    let ns = start.elapsed().as_nanos() as f64 / f64::from(spawns);
    assert_eq!(world.len(), spawns as usize / 1000);
    (ns, heap::freed_by_dropping(world))
}

/// Entities of a world that has had no despawns, at random.
fn random_entities(draws: std::ops::Range<u64>, size: u32) -> impl Iterator<Item = Entity> {
    draws.map(move |draw| Entity::from_id(1 + mix(draw) % u64::from(size)))
}

fn edit_instances(layout: Layout, size: u32) -> Case {
    const EDITS: u64 = 20_000;
    let mut store = Cogline(World::with_layout(layout));
    (0..size).for_each(|index| store.spawn_owner(index));
    let mut draw = 0;
    let pass = move |Cogline(world): &mut Cogline| {
        draw += EDITS;
        random_entities(draw..draw + EDITS, size).for_each(|entity| world.insert(entity, Part(1)).unwrap());
        random_entities(draw..draw + EDITS, size)
            .for_each(|entity| _ = world.remove_instance::<Part>(entity, 0).unwrap());
    };
    Case::new(store, 2 * EDITS, pass, InstanceStore::checksum)
}

#[derive(Component, Clone, Copy)]
#[component(tracked)]
struct Health(u32);

#[derive(Resource, Default)]
#[resource(transient)]
struct Seen(u64);

fn ask_for_changes(layout: Layout, size: u32, writes: u64) -> Case {
    let mut world = World::with_layout(layout);
    world.spawn_batch((0..size).map(Health));
    world.insert_resource(Seen::default());
    let mut schedule = Schedule::new();
    schedule.add(|mut changed: Query<&Health, Changed<Health>>, mut seen: ResMut<Seen>| {
        changed.for_each(|health| seen.0 += u64::from(health.0));
    });
    let mut draw = 0;
    let pass = move |world: &mut World| {
        draw += writes;
        random_entities(draw..draw + writes, size).for_each(|entity| world.get_mut::<Health>(entity).unwrap().0 += 1);
        schedule.run(world).unwrap();
    };
    Case::new(world, 1, pass, |world| world.resource::<Seen>().unwrap().0)
}
