//! One file for each subcommand.

mod run;

use clap::Subcommand;

use crate::failure::Outcome;

#[derive(Subcommand)]
pub enum Command {
    /// Runs a scenario, and tells what it made and what held it back
    Run(run::Run),
}

impl Command {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Run(run) => run.execute(),
        }
    }
}
