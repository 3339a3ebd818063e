//! One file for each subcommand.

mod play;
mod run;

use clap::Subcommand;

use crate::failure::Outcome;

#[derive(Subcommand)]
pub enum Command {
    /// Runs a scenario, and tells what it made and what held it back
    Run(run::Run),
    /// Shows a scenario in the terminal, with the keyboard as controller 1
    Play(play::Play),
}

impl Command {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Run(run) => run.execute(),
            Self::Play(play) => play.execute(),
        }
    }
}
