//! `cogline check`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use cogline_sim::Simulation;
use cogline_sim::blueprint::Blueprint;
use cogline_sim::input::parse_ticks;
use cogline_sim::scenario::Scenario;
use cogline_sim::units::Tick;

use crate::failure::{BAD_INPUT, DIFFERENT, Failure, Outcome, SUCCESS};
use crate::golden::{self, Files, Folder, Record};
use crate::load::Engine;
use crate::output;

#[derive(Args)]
pub struct Check {
    /// A folder of scenarios, or one scenario
    #[arg(value_name = "DIR", default_value = "snapshots")]
    path: PathBuf,

    /// Writes the golden files, and removes those that have no scenario
    #[arg(long)]
    update: bool,

    /// Compares runs with each other instead: on several thread counts and layouts, and reloaded on every tick
    #[arg(long, conflicts_with_all = ["update", "threads", "layout"])]
    determinism: bool,

    /// How long those runs are: ticks, or a duration such as 10min [default: the scenario's]
    #[arg(long, value_name = "N", value_parser = parse_ticks, requires = "determinism")]
    ticks: Option<Tick>,

    #[command(flatten)]
    engine: Engine,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let folder = Folder::read(&self.path)?;
        let (mut scenarios, mut status) = (Vec::new(), SUCCESS);
        for path in &folder.scenarios {
            let Some(blueprint) = read_scenario(path).transpose() else { continue };
            scenarios.push(path.as_path());
            // One scenario that cannot run does not hide how the others fare.
            status = status.max(blueprint.and_then(|blueprint| self.check(path, blueprint)).or_else(|failure| {
                output::note(failure);
                report("ERROR", path, &[]).map(|()| BAD_INPUT)
            })?);
        }
        if scenarios.is_empty() {
            output::note(format_args!("error: found no scenario with entities in `{}`", self.path.display()));
            return Ok(DIFFERENT);
        }
        if self.determinism {
            return Ok(status);
        }
        for orphan in folder.orphans(&scenarios) {
            status = status.max(self.deal_with_orphan(orphan)?);
        }
        if status == DIFFERENT {
            let path = self.path.display();
            output::print(format_args!("If this is as it should be, run `cogline check {path} --update`.\n"))?;
        }
        Ok(status)
    }

    fn check(&self, path: &Path, blueprint: Blueprint) -> Outcome {
        let ticks = self.ticks.unwrap_or(blueprint.ticks).0;
        if self.determinism {
            return match Simulation::find_nondeterminism(&blueprint, &self.engine.options(), ticks)? {
                None => report("ok", path, &[]).map(|()| SUCCESS),
                Some(divergence) => report("DIFFERS", path, &[divergence.to_string()]).map(|()| DIFFERENT),
            };
        }
        let (start, files) = (Simulation::new(blueprint, self.engine.options())?, Files::of(path));
        let run = Record::run(&start, ticks)?;
        match Record::read(&files) {
            Ok(golden) if golden.is_like(&run) => report("ok", path, &[]).map(|()| SUCCESS),
            _ if self.update => run.write(&files).and_then(|()| report("written", path, &[])).map(|()| SUCCESS),
            Ok(golden) => report("DIFFERS", path, &golden::compare(&golden, &run, &start)?).map(|()| DIFFERENT),
            Err(cause) => report("MISSING", path, &[format!("No golden files to go by: {cause}.")]).map(|()| DIFFERENT),
        }
    }

    fn deal_with_orphan(&self, path: &Path) -> Outcome {
        if !self.update {
            return report("ORPHAN", path, &["No scenario with entities has this name.".to_owned()])
                .map(|()| DIFFERENT);
        }
        if !Record::wrote(path) {
            return report("ORPHAN", path, &["It is left as it is: `cogline` did not write it.".to_owned()])
                .map(|()| BAD_INPUT);
        }
        fs::remove_file(path).map_err(|error| Failure::new(format!("cannot remove `{}`: {error}", path.display())))?;
        report("removed", path, &[]).map(|()| SUCCESS)
    }
}

/// Reads a scenario; `None` if the file has no entities.
fn read_scenario(path: &Path) -> Result<Option<Blueprint>, Failure> {
    match Scenario::from_file(path).load() {
        Ok(loaded) if loaded.blueprint.entity_count() == 0 => Ok(None),
        Ok(loaded) => {
            loaded.warnings.iter().for_each(|warning| output::note(format_args!("{warning}\n")));
            Ok(Some(loaded.blueprint))
        }
        // A file that others include need not make sense alone.
        Err(_) if fs::read_to_string(path).is_ok_and(|text| !text.contains("entit")) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// Prints a verdict, and indented paragraphs below it.
fn report(verdict: &str, path: &Path, paragraphs: &[String]) -> Result<(), Failure> {
    let indent =
        |paragraph: &String| paragraph.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect();
    let details: String = paragraphs.iter().map(indent).map(|paragraph: String| paragraph + "\n").collect();
    output::print(format_args!("{verdict:8}{}\n{details}", path.display()))
}
