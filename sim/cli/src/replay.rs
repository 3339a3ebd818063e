//! Recorded input. A recording is a scenario with nothing but `ticks` and `input` events.

use std::io::{self, Write};
use std::path::Path;

use cogline_sim::Simulation;
use cogline_sim::blueprint::Action;
use cogline_sim::brains::Input;
use cogline_sim::scenario::Scenario;
use cogline_sim::units::Tick;

use crate::failure::Failure;
use crate::output::Destination;

const HEADING: &str = "# Input for `cogline run --replay`.";

/// Checks that a recording can be written here, and would replace nothing but another recording.
pub fn reserve(path: &Path) -> Result<Destination, Failure> {
    if path.is_file() && std::fs::read(path).is_ok_and(|old| !old.is_empty() && !old.starts_with(HEADING.as_bytes())) {
        return Err(Failure::new(format!(
            "will not write to `{}`, which is there already and is no recording",
            path.display()
        )));
    }
    Destination::reserve(path)
}

/// Writes controller 1's inputs over a run of so many ticks.
pub fn write(out: &mut dyn Write, inputs: &[(Tick, Input)], ticks: Tick, hash: u64) -> io::Result<()> {
    writeln!(out, "{HEADING} It ended with hash {hash:016x}.\nticks = {}\nevents = [", ticks.0)?;
    for (at, input) in inputs {
        let buttons = [("action", input.action), ("start", input.start), ("exit", input.exit)];
        let pressed = buttons.into_iter().filter(|button| button.1).map(|(name, _)| format!(" {name} = true"));
        let stick = input.direction.map(|direction| format!(" direction = \"{}\"", direction.name()));
        writeln!(
            out,
            "  {{ at = \"{}t\", input = {{{} }} }},",
            at.0,
            stick.into_iter().chain(pressed).collect::<Vec<_>>().join(",")
        )?;
    }
    writeln!(out, "]")
}

/// Has the simulation replay a recording, and returns its length.
pub fn script(simulation: &mut Simulation, path: &Path) -> Result<Tick, Failure> {
    let recording = Scenario::from_file(path).load()?.blueprint;
    if recording.entity_count() > 0 {
        return Err(Failure::new(format!("`{}` has entities, so it is a scenario and no recording", path.display())));
    }
    simulation.script_inputs(recording.events.iter().filter_map(|event| match event.action {
        Action::Input(controller, input) => Some((event.at, controller, input)),
        _ => None,
    }));
    Ok(recording.ticks)
}
