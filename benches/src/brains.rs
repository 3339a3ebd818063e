//! What brains cost: against their number, against threads, and when they are dormant.

use std::time::Instant;

use anyhow::{Result, ensure};
use cogline_sim::scenario::Scenario;
use cogline_sim::{Options, Simulation};

use crate::Format;
use crate::output::{Table, figure, machine, thousands, times};

/// The fewer brains of a comparison are this many times fewer.
const SCALE: u64 = 100;

/// The sizes of the benchmark.
#[derive(clap::Args)]
pub struct Args {
    /// How many brains a large world has; a small one has a hundredth of them
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(100..=10_000_000))]
    size: u64,
    /// How many times each world is timed; the fastest counts
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u64).range(1..))]
    repeats: u64,
}

/// A name, and the scenario for so many brains. Every brain thinks and moves on every tick, but in the last.
type Crowd = (&'static str, fn(u64) -> String);

const CROWDS: [Crowd; 5] = [
    ("walkers in a field", |brains| field(brains, 0, 3, &walker("1t", "ESWN"))),
    ("walkers in one queue", |brains| row(brains, [0, 0], 1, &walker("1t", "E"))),
    ("wanderers on a quarter of the tiles", |brains| {
        field(brains, 0, 2, r#"hopper.hop = "1t", brain.type = "wanderer""#)
    }),
    ("familiars round a hero", |brains| {
        START.to_owned() + &field(brains, 0, 3, r#"body = {}, brain.type = "familiar""#)
    }),
    ("walkers in mid-hop", |brains| field(brains, 0, 3, &walker("100h", "E"))),
];

const START: &str = "events = [{ at = \"0t\", input.start = true }]\n";

fn walker(hop: &str, path: &str) -> String {
    format!(r#"hopper.hop = "{hop}", brain = {{ type = "walker", path = "{path}" }}"#)
}

fn row(brains: u64, [x, y]: [u64; 2], gap: u64, keys: &str) -> String {
    format!("[[blocks]]\ncount = {brains}\nstep = [{gap}, 0]\nentities = [{{ at = [{x}, {y}], {keys} }}]\n")
}

/// A square of brains, `gap` tiles apart, from column `left` on.
fn field(brains: u64, left: u64, gap: u64, keys: &str) -> String {
    let side = brains.isqrt();
    (0..brains.div_ceil(side)).map(|y| row(side.min(brains - y * side), [left, y * gap], gap, keys)).collect()
}

fn start(text: &str, threads: usize) -> Result<Simulation> {
    let mut simulation = Simulation::new(Scenario::from_text(text).load()?.blueprint, Options::new().threads(threads))?;
    simulation.step(8)?;
    Ok(simulation)
}

/// The least nanoseconds a tick of each world, which take turns at running so many ticks.
fn race<const N: usize>(worlds: &mut [(Simulation, u64); N], repeats: u64) -> Result<[f64; N]> {
    let mut least = [f64::INFINITY; N];
    for _ in 0..repeats {
        for ((simulation, ticks), least) in worlds.iter_mut().zip(&mut least) {
            let start = Instant::now();
            simulation.step(*ticks)?;
            *least = least.min(start.elapsed().as_nanos() as f64 / *ticks as f64);
        }
    }
    Ok(least)
}

/// Prints the tables.
pub fn run(args: &Args, format: Format) -> Result<()> {
    let (many, few) = (args.size, args.size / SCALE);
    let (at_few, at_many) = (format!("{} brains", thousands(few)), format!("{} brains", thousands(many)));
    let heading = ["Crowd", &at_few, &at_many, "Growth", "Those on 2 threads", "Gain"];
    let mut table = Table::new(format!("Nanoseconds for each brain and tick. {}.", machine()), heading);
    for (name, scenario) in CROWDS {
        let text = scenario(many);
        let mut worlds = [(start(&scenario(few), 1)?, 40), (start(&text, 1)?, 2), (start(&text, 2)?, 2)];
        let [small, large, split] = race(&mut worlds, args.repeats)?;
        ensure!(worlds[1].0.hash()? == worlds[2].0.hash()?, "{name}: the hash depends on threads");
        let [small, large, split] = [small / few as f64, large / many as f64, split / many as f64];
        table.row([
            name.to_owned(),
            figure(small),
            figure(large),
            times(large / small),
            figure(split),
            times(large / split),
        ]);
    }
    table.print(format)?;

    // The active walkers fit in the chunks round the focus, and the others lie beyond the margin.
    let (keys, chunk) = (walker("1t", "ESWN"), few.isqrt() * 2 + 2);
    let regions = format!("regions = {{ chunk = {chunk}, radius = 1, margin = 1, focus = [[0, 0]] }}\n");
    let active = regions + &field(few, 0, 3, &keys);
    let with_dormant = active.clone() + &field(many, 3 * chunk, 3, &keys);
    let [alone, beside] = race(&mut [(start(&active, 1)?, 12), (start(&with_dormant, 1)?, 12)], args.repeats * 5)?;
    let mut table = Table::new(
        format!("Microseconds for a tick of {at_few}, with regions."),
        ["Dormant creatures", "Tick", "Added"],
    );
    table.row(["0".to_owned(), figure(alone / 1e3), String::new()]);
    table.row([thousands(many), figure(beside / 1e3), format!("{:+.1}%", (beside / alone - 1.0) * 100.0)]);
    table.print(format)
}
