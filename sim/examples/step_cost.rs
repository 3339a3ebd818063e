//! Prints what `step(1)` costs from Rust, in nanoseconds. `sim/python/benches/step_cost.py` runs it.

use std::time::Instant;

use cogline_sim::scenario::Scenario;
use cogline_sim::{Error, Options, Simulation};

const STEPS: u32 = 2000;
const ROUNDS: u32 = 50;

fn main() -> Result<(), Error> {
    let mut sim = Simulation::new(Scenario::from_text(include_str!("works.toml")).load()?.blueprint, Options::new())?;
    let mut best = f64::MAX;
    for _ in 0..ROUNDS {
        let started = Instant::now();
        (0..STEPS).try_for_each(|_| sim.step(1))?;
        best = best.min(started.elapsed().as_secs_f64());
    }
    println!("{:.0}", best * 1e9 / f64::from(STEPS));
    Ok(())
}
