//! `cogline diff`.

use std::path::PathBuf;

use clap::Args;
use cogline_sim::{Options, Simulation};

use crate::failure::{DIFFERENT, Outcome, SUCCESS};
use crate::output;

#[derive(Args)]
pub struct Diff {
    /// The snapshot whose values are shown first
    a: PathBuf,

    /// The snapshot whose values are shown second
    b: PathBuf,

    /// Shows every difference, however many there are
    #[arg(long)]
    all: bool,
}

impl Diff {
    pub fn execute(self) -> Outcome {
        let [a, b] = [self.a, self.b].map(|path| Simulation::load(path, Options::new()));
        let diff = a?.diff(&b?)?;
        if diff.is_empty() {
            return Ok(SUCCESS);
        }
        if self.all { output::print(format_args!("{diff:#}")) } else { output::print(diff) }?;
        Ok(DIFFERENT)
    }
}
