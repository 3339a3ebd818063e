//! Saving and loading beside hecs, checkpoints beside a full copy, and the state hash beside raw xxh3.

use std::hint::black_box;

use anyhow::Result;
use cogline_bench_harness::workloads::{LOAD, SAVE, Sampling};
use cogline_bench_harness::{Case, Effort, Roster, Setup, Workload, measure};
use cogline_ecs::{Component, Entity, Layout, World};
use twox_hash::XxHash3_64;

use crate::layouts::{LAYOUTS, Position, Velocity, body};
use crate::output::{Format, Table, figure, machine};

const SEGMENT_ROWS: usize = 16_384;
const YARDSTICK: &str = "yardstick";

/// The size of the snapshot benchmarks.
#[derive(clap::Args)]
pub struct Args {
    /// Entities in each world
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(100..=40_000_000))]
    size: u32,
}

/// Runs them in both layouts. Saving and loading have a yardstick only in a build with hecs.
pub fn run(&Args { size }: &Args, format: Format) -> Result<()> {
    let columns =
        ["ns for each entity", LAYOUTS[0].0, LAYOUTS[1].0, "Yardstick", "Its time", "Our speed, as a multiple"];
    let mut table = Table::new(format!("{}.", machine()), columns);
    let mut row = |workload: &Workload, roster: &Roster, yardstick: &str| -> Result<()> {
        let rows = measure(workload, &roster.contenders(workload), Setup { size, threads: 1 }, Effort::Samples(15))?;
        let (ours, theirs) = ([rows[0].ns, rows[1].ns], rows.get(2).map(|row| row.ns));
        let speeds = theirs.map(|theirs| ours.map(|ours| figure(theirs / ours)).join(" and "));
        let [theirs, speeds] = [theirs.map(figure), speeds].map(|cell| cell.unwrap_or("-".into()));
        table.row([workload.about.into(), figure(ours[0]), figure(ours[1]), yardstick.into(), theirs, speeds]);
        Ok(())
    };

    let mut savers = crate::roster();
    savers.retain_libraries(|library| library == "hecs" || LAYOUTS.iter().any(|&(name, _)| name == library));
    for workload in [SAVE, LOAD] {
        row(&workload, &savers, "hecs and bincode")?;
    }
    let mut beside = |about, ours: fn(Layout, u32) -> Case, yardstick, theirs: fn(u32) -> Case| {
        let (workload, mut roster) = (Workload::new("snapshots", about, size, Sampling::OnePass), Roster::default());
        for (name, layout) in LAYOUTS {
            roster.library(name).case(&workload, move |setup| ours(layout, setup.size));
        }
        roster.library(YARDSTICK).case(&workload, move |setup| theirs(setup.size));
        row(&workload, &roster, yardstick)
    };
    beside("A checkpoint after one segment in fifty changed", checkpoint, "copying two arrays", full_copy)?;
    beside("Hashing one kind of entity", |layout, size| hash(bodies(layout, size)), "xxh3 of one array", raw_hash)?;
    beside(
        "Hashing two kinds, spawned in turn",
        |layout, size| hash(two_kinds(layout, size)),
        "xxh3 of one array",
        raw_hash,
    )?;
    table.print(format)
}

fn bodies(layout: Layout, size: u32) -> World {
    let mut world = World::with_layout(layout);
    world.spawn_batch((0..size).map(body));
    world
}

/// The worst case for the archetype layout, whose tables must be merged into id order one entity at a time.
fn two_kinds(layout: Layout, size: u32) -> World {
    #[derive(Component)]
    #[component(transient)]
    struct Odd;

    let mut world = World::with_layout(layout);
    for (index, (position, velocity)) in (0..size).map(body).enumerate() {
        _ = if index % 2 == 0 { world.spawn((position, velocity)) } else { world.spawn((position, velocity, Odd)) };
    }
    world
}

fn checkpoint(layout: Layout, size: u32) -> Case {
    let pass = move |(world, checkpoint): &mut (World, World)| {
        for entity in (1..=u64::from(size)).step_by(50 * SEGMENT_ROWS).map(Entity::from_id) {
            world.get_mut::<Position>(entity).unwrap().0[0] += 1.0;
            world.get_mut::<Velocity>(entity).unwrap().0[0] += 1.0;
        }
        *checkpoint = world.fork().unwrap();
    };
    let world = bodies(layout, size);
    let first = world.fork().unwrap();
    Case::new((world, first), size.into(), pass, |(_, checkpoint)| checkpoint.len() as u64)
}

fn full_copy(size: u32) -> Case {
    let arrays: (Vec<_>, Vec<_>) = (0..size).map(body).unzip();
    Case::new(arrays.clone(), size.into(), move |copy| *copy = arrays.clone(), |copy| copy.0.len() as u64)
}

fn hash(world: World) -> Case {
    let size = world.len() as u64;
    Case::new(world, size, |world| _ = black_box(world.state_hash().unwrap()), |world| world.len() as u64)
}

fn raw_hash(size: u32) -> Case {
    let floats = (0..size).map(body).flat_map(|(position, velocity)| [position.0, velocity.0]).flatten();
    let bytes: Vec<_> = floats.flat_map(f32::to_le_bytes).collect();
    let count = |bytes: &mut Vec<u8>| (bytes.len() / size_of::<(Position, Velocity)>()) as u64;
    Case::new(bytes, size.into(), |bytes| _ = black_box(XxHash3_64::oneshot(bytes)), count)
}
