//! What a learning loop or a search needs: many simulations in one call, and a new start.

use std::borrow::BorrowMut;

use rayon::prelude::*;

use super::Simulation;
use super::host::Figure;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::creatures::brains::Breeds;

impl Simulation {
    /// Runs so many ticks of each simulation, side by side on the current rayon pool, and then reads the same
    /// [figures](Self::figure) of each. The result has one row of them for each simulation.
    ///
    /// ```
    /// use cogline_sim::scenario::Scenario;
    /// use cogline_sim::{Options, Simulation};
    ///
    /// let start = Simulation::new(Scenario::from_text("entities = [{}]").load()?.blueprint, Options::new())?;
    /// let mut simulations = [start.fork()?, start.fork()?];
    /// simulations[1].build("sink = {}")?;
    /// assert_eq!(Simulation::step_many(&mut simulations, 60, &["tick", "entities"])?, [60, 1, 60, 2]);
    /// # Ok::<(), cogline_sim::Error>(())
    /// ```
    ///
    /// # Errors
    /// If one of them does not know a figure, none is stepped. If a tick fails, the others still run to the end, and
    /// the error is that of the first that failed.
    pub fn step_many(
        simulations: &mut [impl BorrowMut<Self>],
        ticks: u64,
        figures: &[&str],
    ) -> Result<Vec<i64>, Error> {
        let wanted = look_up(simulations.iter().map(|simulation| simulation.borrow()), figures)?;
        let mut values = vec![0; wanted.len()];
        let mut rows = values.chunks_mut(figures.len().max(1)).zip(wanted.chunks(figures.len().max(1)));
        let mut jobs = Vec::with_capacity(simulations.len());
        for simulation in simulations {
            let (values, figures) = rows.next().unwrap_or_default();
            jobs.push(Job { simulation: simulation.borrow_mut(), figures, values, outcome: Ok(()) });
        }
        if cogline_ecs::is_serial() {
            jobs.iter_mut().for_each(|job| job.run(ticks));
        } else {
            jobs.par_iter_mut().for_each(|job| job.run(ticks));
        }
        for (position, job) in jobs.into_iter().enumerate() {
            job.outcome.map_err(|cause| Error::OneOfMany { position, cause: cause.into() })?;
        }
        Ok(values)
    }

    /// Does jobs on this simulation's threads, if it is large enough to use them, and gives their results in order. A
    /// job's own passes stay on its thread.
    pub(crate) fn side_by_side<J: Send, T: Send>(&self, jobs: Vec<J>, work: impl Fn(J) -> T + Sync) -> Vec<T> {
        self.threads.run(super::size(&self.world), || {
            if cogline_ecs::is_serial() {
                return jobs.into_iter().map(&work).collect();
            }
            jobs.into_par_iter().with_max_len(1).map(|job| cogline_ecs::serially(|| work(job))).collect()
        })
    }

    /// Goes back to a [`fork`](Self::fork), with another seed. Only brains draw on the seed.
    pub fn reset(&mut self, start: &Self, seed: u64) -> Result<(), Error> {
        self.roll_back(start)?;
        self.set_seed(seed);
        Ok(())
    }

    /// Replaces the scenario's `seed`, from the next tick on.
    pub fn set_seed(&mut self, seed: u64) {
        self.world.expect_resource_mut::<Breeds>().seed = seed;
    }

    /// Whether two simulations are forks that give every name the same meaning.
    fn shares_names_with(&self, other: &Self) -> bool {
        std::ptr::eq(self.content(), other.content())
            && std::ptr::eq(self.names(), other.names())
            && self.world.next_entity() == other.world.next_entity()
    }
}

/// One simulation's share of [`Simulation::step_many`].
struct Job<'a> {
    simulation: &'a mut Simulation,
    figures: &'a [Figure],
    values: &'a mut [i64],
    outcome: Result<(), Error>,
}

impl Job<'_> {
    fn run(&mut self, ticks: u64) {
        self.outcome = self.simulation.step(ticks);
        for (value, &figure) in self.values.iter_mut().zip(self.figures) {
            *value = self.simulation.read_figure(figure);
        }
    }
}

/// The figures of each simulation in turn.
fn look_up<'a>(simulations: impl Iterator<Item = &'a Simulation>, names: &[&str]) -> Result<Vec<Figure>, Error> {
    let mut figures = Vec::new();
    let mut previous: Option<&Simulation> = None;
    for simulation in simulations.filter(|_| !names.is_empty()) {
        if previous.is_some_and(|previous| previous.shares_names_with(simulation)) {
            figures.extend_from_within(figures.len() - names.len()..);
        } else {
            for name in names {
                figures.push(simulation.figure_named(name)?);
            }
        }
        previous = Some(simulation);
    }
    Ok(figures)
}
