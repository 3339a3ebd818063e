//! Times whole scenarios on one thread and on several, against a pass of `slices` over `iterate-1m`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use cogline_bench_harness::workloads::ITERATE_1M;
use cogline_bench_harness::workloads::factory::Plan;
use cogline_bench_harness::{Effort, Setup, measure};
use cogline_sim::scenario::Scenario;
use cogline_sim::{Options, Simulation};

use crate::output::{Cell, Format, Table, figure, thousands, times};
use crate::results::SLICES;

/// Which scenarios to time.
#[derive(clap::Args)]
pub struct Args {
    /// Scenario files [default: two generated ones, each at --size and at a tenth of it]
    files: Vec<PathBuf>,
    /// Entities in the generated scenarios
    #[arg(long, default_value_t = 1_024_000, conflicts_with = "files")]
    #[arg(value_parser = clap::value_parser!(u32).range(160..=10_000_000))]
    size: u32,
    /// Ticks to run, in place of each scenario's own number
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    ticks: Option<u64>,
    /// The threads to compare with one
    #[arg(long, default_value = "2")]
    threads: NonZeroUsize,
    /// Also time one thread with sleeping off
    #[arg(long)]
    every_tick: bool,
    /// Change a value of the files, as `cogline run --set` does
    #[arg(long, value_name = "PATH=VALUE", requires = "files")]
    set: Vec<String>,
}

/// The forms take turns of this many ticks, so that noise falls on all alike.
const TURN_TICKS: u64 = 60;

/// Runs each scenario from its first tick to its last in every form. It fails if their hashes differ.
pub fn run(args: &Args, format: Format) -> Result<()> {
    let pass_ns = slices_pass_ns()?;
    let caption = format!(
        "Mean nanoseconds for each entity and tick. Beneath: ticks a second. Speed-up: over the fastest form on one \
         thread.\nPasses: a tick on {} threads, in passes of `slices` over `iterate-1m` ({} ms each).",
        args.threads,
        figure(pass_ns / 1e6)
    );
    let mut forms = vec![("1 thread".to_owned(), Options::new().threads(1))];
    forms.extend(args.every_tick.then(|| ("1 thread, no sleep".to_owned(), Options::new().threads(1).sleep(false))));
    forms.push((format!("{} threads", args.threads), Options::new().threads(args.threads.get())));
    let heading = ["Scenario", "Entities"].into_iter().chain(forms.iter().map(|form| form.0.as_str()));
    let mut table = Table::new(caption, heading.chain(["Speed-up", "Passes"]));

    for (name, scenario) in scenarios(args) {
        let options = forms.iter().map(|form| form.1.clone());
        let (entities, ticks_ns) = time(scenario, options, args.ticks).with_context(|| format!("in {name}"))?;
        let (&parallel, serial) = ticks_ns.split_last().expect("there are two forms or more");
        let mut cells = vec![Cell::from(name), thousands(entities as u64).into()];
        cells.extend(
            ticks_ns.iter().map(|ns| Cell { text: figure(ns / entities.max(1) as f64), note: figure(1e9 / ns) }),
        );
        cells.push(times(serial.iter().copied().fold(f64::MAX, f64::min) / parallel).into());
        cells.push(figure(parallel / pass_ns).into());
        table.row(cells);
    }
    table.print(format)
}

fn scenarios(args: &Args) -> Vec<(String, Scenario)> {
    if args.files.is_empty() {
        let sizes = [args.size, args.size / 10];
        let lines = sizes.map(|size| ("motor lines".to_owned(), crate::factory::scenario(&Plan::of(size))));
        return lines
            .into_iter()
            .chain(sizes.map(|size| ("bucket brigade".to_owned(), bucket_brigade(size))))
            .collect();
    }
    let read = |path: &PathBuf| args.set.iter().fold(Scenario::from_file(path), Scenario::set);
    args.files.iter().map(|path| (path.display().to_string(), read(path))).collect()
}

/// One line of chests and quick inserters. Nothing in it waits, and it does not fall into separate pieces.
fn bucket_brigade(entities: u32) -> Scenario {
    Scenario::from_text(format!(
        r#"
        ticks = 300
        items.water = {{ stack = 200 }}

        [[blocks]]
        name = "pair"
        count = {}
        step = [0, 2]
        entities = [
            {{ at = [0, 0], chest = {{ slots = 1, contents = {{ water = 100 }} }} }},
            {{ at = [0, 1], inserter = {{ facing = "south", cycle = "4t" }} }},
        ]
        "#,
        entities / 2
    ))
}

/// The entities, and each form's mean time for a tick.
fn time(scenario: Scenario, forms: impl Iterator<Item = Options>, ticks: Option<u64>) -> Result<(usize, Vec<f64>)> {
    // The reader's messages bring their own `error:`.
    let blueprint = scenario.load().map_err(|error| anyhow!("\n{error}"))?.blueprint;
    let ticks = ticks.unwrap_or(blueprint.ticks.0).max(1);
    let runs = forms.map(|options| Ok((Simulation::new(blueprint.clone(), options)?, Duration::ZERO)));
    let mut runs = runs.collect::<Result<Vec<_>>>()?;
    for done in (0..ticks).step_by(TURN_TICKS as usize) {
        for (simulation, elapsed) in &mut runs {
            let start = Instant::now();
            simulation.step(TURN_TICKS.min(ticks - done))?;
            *elapsed += start.elapsed();
        }
    }
    let hashes = runs.iter().map(|(simulation, _)| simulation.hash()).collect::<Result<Vec<_>, _>>()?;
    ensure!(hashes.iter().all(|hash| *hash == hashes[0]), "the forms end with different hashes: {hashes:016x?}");
    Ok((blueprint.entity_count(), runs.iter().map(|(_, elapsed)| elapsed.as_nanos() as f64 / ticks as f64).collect()))
}

fn slices_pass_ns() -> Result<f64> {
    let mut roster = crate::roster();
    roster.retain_libraries(|library| library == SLICES);
    let setup = Setup { size: ITERATE_1M.size, threads: 1 };
    let rows = measure(&ITERATE_1M, &roster.contenders(&ITERATE_1M), setup, Effort::Samples(15))?;
    Ok(rows[0].ns * f64::from(setup.size))
}
