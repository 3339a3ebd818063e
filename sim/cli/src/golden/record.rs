//! What is kept of a run: a few states as text, and a trace of every tick.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use cogline_sim::Simulation;
use cogline_sim::regression::{Selection, Trace};

use super::Files;
use crate::failure::Failure;
use crate::interrupt::Interrupt;
use crate::output::Destination;
use crate::progress::run_in_batches;

/// A stored state lists no more entities than this. Its hash and the trace still cover them all.
pub(super) const MOST_ENTITIES: usize = 100;
const PREAMBLE: &str =
    "# Written by `cogline check --update`. Review a change to it as you would a change to the code.";
const HEADING: &str = "== tick ";

pub struct Record {
    pub(super) trace: Trace,
    /// In order of tick. The last is the end of the run.
    pub(super) states: Vec<Stored>,
}

#[derive(PartialEq)]
pub(super) struct Stored {
    pub tick: u64,
    pub hash: u64,
    pub text: String,
}

impl Stored {
    pub fn of(simulation: &Simulation) -> Result<Self, Failure> {
        let listing = simulation.inspect(&Selection::new().without_scenario().at_most(MOST_ENTITIES))?;
        Ok(Self { tick: simulation.tick().0, hash: simulation.hash()?, text: tidy(&listing.to_string()) })
    }

    /// Reads what follows [`HEADING`].
    fn parse(section: &str) -> Option<Self> {
        let (heading, text) = section.split_once('\n')?;
        let (tick, hash) = heading.split_once(", hash ")?;
        Some(Self { tick: tick.parse().ok()?, hash: u64::from_str_radix(hash, 16).ok()?, text: tidy(text) })
    }
}

impl Record {
    /// Runs a copy of a simulation that is at tick 0. Most changes show early, so the states are closer together there.
    pub fn run(start: &Simulation, ticks: u64) -> Result<Self, Failure> {
        let mut simulation = start.fork()?;
        let mut trace = Trace::new(simulation.world()).map_err(Failure::new)?;
        let mut states = vec![Stored::of(&simulation)?];
        run_in_batches(ticks, &Interrupt::default(), |batch| {
            (0..batch).try_for_each(|_| {
                simulation.step(1)?;
                trace.record(simulation.world()).map_err(Failure::new)?;
                if [ticks / 16, ticks / 4, ticks].contains(&trace.ticks()) {
                    states.push(Stored::of(&simulation)?);
                }
                Ok(())
            })
        })?;
        Ok(Self { trace, states })
    }

    /// Reads golden files, or says why they cannot serve.
    pub fn read(files: &Files) -> Result<Self, String> {
        let unusable = |path: &Path, cause: &dyn std::fmt::Display| format!("`{}`: {cause}", path.display());
        let read = |path: &Path| match fs::read_to_string(path) {
            Ok(text) => Ok(tidy(&text)),
            Err(error) if error.kind() == ErrorKind::NotFound => Err(format!("`{}` is missing", path.display())),
            Err(error) => Err(unusable(path, &error)),
        };
        let text = read(&files.states)?;
        let trace: Trace = read(&files.trace)?.parse().map_err(|error| unusable(&files.trace, &error))?;
        let states: Option<Vec<_>> = text.split(&format!("\n{HEADING}")).skip(1).map(Stored::parse).collect();
        let is_whole = |states: &Vec<Stored>| {
            states.is_sorted_by_key(|state| state.tick) && states.last().is_some_and(|end| end.tick == trace.ticks())
        };
        let states = states.filter(is_whole);
        let states =
            states.ok_or_else(|| unusable(&files.states, &"it is damaged, or of another run than its trace"))?;
        Ok(Self { trace, states })
    }

    pub fn write(&self, files: &Files) -> Result<(), Failure> {
        let (states, trace) = (Destination::reserve(&files.states)?, Destination::reserve(&files.trace)?);
        states.write(|out| {
            writeln!(out, "{PREAMBLE}")?;
            let mut states = self.states.iter();
            states.try_for_each(|Stored { tick, hash, text }| {
                write!(out, "\n{HEADING}{tick}, hash {hash:016x}\n\n{text}")
            })
        })?;
        trace.write(|out| write!(out, "{}", self.trace))
    }

    /// Whether a file begins as one of the two golden files does.
    pub fn wrote(path: &Path) -> bool {
        fs::read_to_string(path)
            .is_ok_and(|text| [PREAMBLE, "hash version "].iter().any(|start| text.starts_with(start)))
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.states == other.states && self.trace.first_difference(&other.trace).is_none()
    }
}

/// Undoes what checkouts and editors do to text: carriage returns, and space at the ends of lines and of the file.
fn tidy(text: &str) -> String {
    text.trim().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
