//! `cogline inspect`.

use std::path::PathBuf;

use clap::Args;
use cogline_sim::regression::Selection;
use cogline_sim::{Options, Simulation};

use crate::failure::{Outcome, SUCCESS};
use crate::output;

#[derive(Args)]
pub struct Inspect {
    /// A file that `cogline run --save` wrote
    snapshot: PathBuf,

    /// Shows only this entity, such as press, 'line[3].out' or '#7'; may be repeated
    #[arg(long = "entity", value_name = "NAME")]
    entities: Vec<String>,

    /// Shows only this component or resource, such as inserter; may be repeated
    #[arg(long = "component", value_name = "NAME")]
    components: Vec<String>,
}

impl Inspect {
    pub fn execute(self) -> Outcome {
        let simulation = Simulation::load(&self.snapshot, Options::new())?;
        let selection = self.entities.into_iter().fold(Selection::new(), Selection::entity);
        output::print(simulation.inspect(&self.components.into_iter().fold(selection, Selection::component))?)?;
        Ok(SUCCESS)
    }
}
