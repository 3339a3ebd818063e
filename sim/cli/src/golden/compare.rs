//! Tells how a run differs from its golden files: when, in which components, and in which fields.

use cogline_sim::Simulation;
use cogline_sim::regression::State;

use super::record::{MOST_ENTITIES, Record, Stored};
use crate::failure::Failure;

/// Explains a mismatch, in paragraphs. `start` is the simulation at tick 0, from which any tick can be reached again.
pub fn compare(golden: &Record, run: &Record, start: &Simulation) -> Result<Vec<String>, Failure> {
    let (mut paragraphs, parting) = (Vec::new(), golden.trace.first_difference(&run.trace));
    let (kept_ticks, ticks) = (golden.trace.ticks(), run.trace.ticks());
    if let Some(parting) = &parting {
        paragraphs.push(format!("The run first differs at tick {}, in {}.", parting.tick, parting.types.join(", ")));
    }
    if kept_ticks != ticks {
        paragraphs.push(format!("The golden run is {kept_ticks} ticks long, and this one {ticks}."));
    }

    let (mut simulation, first_tick) = (start.fork()?, parting.as_ref().map_or(0, |parting| parting.tick));
    if first_tick > 0 {
        simulation.step(first_tick - 1)?;
        let before = simulation.fork()?;
        simulation.step(1)?;
        paragraphs.push(format!("What this run did on that tick (before -> after):\n{}", before.diff(&simulation)?));
    }
    for kept in golden.states.iter().filter(|kept| kept.tick >= first_tick) {
        simulation.step(kept.tick - simulation.tick().0)?;
        let state = Stored::of(&simulation)?;
        if state != *kept {
            if parting.is_none() && state.hash == kept.hash {
                paragraphs
                    .push("The hashes agree, but the text does not: a name or the wording has changed.".to_owned());
            }
            paragraphs.push(compare_states(kept, &state, simulation.world().len()));
            return Ok(paragraphs);
        }
    }
    if parting.is_some() {
        paragraphs.push("By the next stored state, the two runs are alike again.".to_owned());
    }
    Ok(paragraphs)
}

fn compare_states(kept: &Stored, state: &Stored, entities: usize) -> String {
    let title = format!("At tick {}, the nearest stored state that differs (golden -> this run)", kept.tick);
    let (Ok(old), Ok(new)) = (kept.text.parse::<State>(), state.text.parse::<State>()) else {
        return format!("{title}: the golden text cannot be read.");
    };
    let diff = old.diff(&new);
    let limit = format!("Only the first {MOST_ENTITIES} of {entities} entities are stored.");
    match (diff.is_empty(), entities > MOST_ENTITIES) {
        (false, false) => format!("{title}:\n{diff}"),
        (false, true) => format!("{title}:\n{diff}{limit}"),
        (true, true) => format!("{title}: no stored field differs. {limit}"),
        (true, false) => {
            format!("{title}: no field differs, but the way in which items, kinds or slots are numbered does.")
        }
    }
}
