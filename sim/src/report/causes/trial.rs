//! Measures what a change gains: one fork goes on with it and one without, each until its rates settle.

use super::Gain;
use super::suspect::{Relief, Suspect, all_copies, build_generator};
use crate::base::content::{ItemId, RecipeId};
use crate::base::error::Error;
use crate::base::units::{TICKS_PER_SECOND, Tick};
use crate::report::groups::{Job, StatusGroups};
use crate::report::steady::{Progress, Rates, Settler};
use crate::simulation::Simulation;

const MINUTE: u64 = 60 * TICKS_PER_SECOND;
const MOST_TRIALS: u64 = 8;
const SHORTEST: u64 = 3 * MINUTE;
const LONGEST: u64 = 30 * MINUTE;
/// What all trials together may cost, in machines and inserters times ticks.
const EFFORT: u64 = 200_000_000;
/// And how many times as long as the run itself they may be.
const MOST_RUNS: u64 = 20;
/// How long a dark grid is lent power, for its fuel to come again.
const RESTART: u64 = 2 * MINUTE;
/// A smaller gain than this share is within the noise of a trial.
pub(super) const LEAST_GAIN: f64 = 0.025;

/// An item by which the factory's success is measured.
#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    pub recipe: RecipeId,
    item: ItemId,
    /// Whether it is used up by a recipe that makes nothing, as a science pack is.
    is_consumed: bool,
}

impl Goal {
    /// The products that no machine uses or that are mostly delivered, and the ingredients of recipes with no product.
    pub fn all(
        grouped: &StatusGroups,
        simulation: &Simulation,
        is_used_otherwise: impl Fn(ItemId) -> bool,
        is_delivered: impl Fn(ItemId) -> bool,
    ) -> Vec<Self> {
        let content = simulation.content();
        let recipes =
            grouped.groups.iter().filter_map(|it| if let Job::Craft(recipe) = it.job { recipe } else { None });
        let mut recipes: Vec<_> = recipes.collect();
        recipes.sort_unstable();
        recipes.dedup();
        let mut is_used = vec![false; content.items().len()];
        for recipe in recipes.iter().map(|&recipe| &content[recipe]) {
            let is_used_up = |item| recipe.outputs.iter().all(|made| made.item != item);
            recipe
                .inputs
                .iter()
                .filter(|used| is_used_up(used.item))
                .for_each(|used| is_used[used.item.index()] = true);
        }
        let mut goals = Vec::new();
        for recipe in recipes {
            let is_consumed = content[recipe].outputs.is_empty();
            let amounts = if is_consumed { &content[recipe].inputs } else { &content[recipe].outputs };
            let counts =
                |item: ItemId| is_consumed || is_delivered(item) || !is_used[item.index()] && !is_used_otherwise(item);
            goals.extend(amounts.iter().filter(|it| counts(it.item)).map(|it| Self {
                recipe,
                item: it.item,
                is_consumed,
            }));
        }
        goals
    }

    fn per_minute(self, rates: &[Rates]) -> f64 {
        let rates = rates.get(self.item.index()).copied().unwrap_or_default();
        (if self.is_consumed { rates.consumed } else { rates.produced }) * MINUTE as f64
    }
}

pub(super) struct Trials<'a> {
    simulation: &'a Simulation,
    goals: &'a [Goal],
    length: Tick,
    /// How many changes there is time for, besides one of all together.
    pub count: usize,
    unchanged: Vec<Rates>,
}

impl<'a> Trials<'a> {
    /// `None` if the factory is too large to try anything on, or has hardly run. `run` is how long it has run, which is
    /// about how long its buffers may take to empty.
    pub fn new(
        simulation: &'a Simulation,
        grouped: &StatusGroups,
        goals: &'a [Goal],
        run: Tick,
        wanted: usize,
    ) -> Option<Self> {
        let workers: u64 = grouped.groups.iter().map(|group| group.instances).sum();
        let ticks = EFFORT / (workers + simulation.world().len() as u64 / 8).max(1);
        let ticks = ticks.min(run.0.saturating_mul(MOST_RUNS));
        let count = (ticks / SHORTEST).saturating_sub(2).min(MOST_TRIALS).min(wanted as u64);
        let length = Tick(run.0.saturating_mul(2).min(ticks / (count + 2)).clamp(SHORTEST, LONGEST));
        if count == 0 || goals.is_empty() {
            return None;
        }
        Some(Self { simulation, goals, length, count: count as usize, unchanged: Vec::new() })
    }

    /// Runs a fork with no change and one for each of these suspects, side by side, and gives what each gains. `None`
    /// if the factory cannot go on.
    pub fn measure_each(&mut self, suspects: &[Suspect]) -> Option<Vec<Option<(Gain, f64)>>> {
        let changes = std::iter::once(Vec::new()).chain(suspects.iter().map(|suspect| vec![suspect]));
        let forks = changes.map(|suspects| (self.simulation.fork(), suspects)).collect();
        let length = self.length;
        let mut rates = self.simulation.side_by_side(forks, |(fork, suspects)| settled_rates(fork?, &suspects, length));
        self.unchanged = rates.remove(0).ok()?;
        Some(rates.into_iter().map(|changed| self.gain(&changed.ok()?, false)).collect())
    }

    /// What some suspects gain together, after [`measure_each`](Self::measure_each).
    pub fn measure_together(&self, suspects: &[&Suspect]) -> Option<(Gain, f64)> {
        self.gain(&settled_rates(self.simulation.fork().ok()?, suspects, self.length).ok()?, true)
    }

    /// The gain in the goal that gains most, and a score of the gains and losses of all.
    fn gain(&self, changed: &[Rates], is_joint: bool) -> Option<(Gain, f64)> {
        /// A rare product, whose count is mostly chance, would otherwise always seem to gain most.
        const FEW_ITEMS: f64 = 20.0;
        let rates = |goal: &Goal| [&self.unchanged, changed].map(|rates| goal.per_minute(rates));
        let share_beyond = |goal: &Goal, items: f64| {
            let [before, after] = rates(goal);
            (after - before) / (before.max(after) + items * MINUTE as f64 / self.length.0 as f64)
        };
        // An item more or less in a trial is no difference.
        let share = |goal: &Goal| share_beyond(goal, 1.0);
        let is_clearer = |goal, other| share_beyond(goal, FEW_ITEMS) > share_beyond(other, FEW_ITEMS);
        let best = self.goals.iter().reduce(|best, goal| if is_clearer(goal, best) { goal } else { best })?;
        let [before_per_minute, after_per_minute] = rates(best).map(|rate| (rate * 1e3).round() / 1e3);
        let gain = Gain {
            item: self.simulation.content()[best.item].name.clone(),
            before_per_minute,
            after_per_minute,
            is_joint,
        };
        Some((gain, self.goals.iter().map(share).filter(|share| share.abs() >= LEAST_GAIN).sum()))
    }
}

/// Relieves some suspects on a fork, and runs it until its rates settle, for `length` at most.
fn settled_rates(mut fork: Simulation, suspects: &[&Suspect], length: Tick) -> Result<Vec<Rates>, Error> {
    let reliefs: Vec<_> = suspects.iter().map(|suspect| &suspect.relief).collect();
    fork.track_status(false);
    let copies: Vec<_> = reliefs.iter().map(|relief| all_copies(&fork, relief.entities())).collect();
    let mut hastened = Vec::new();
    for (relief, copies) in reliefs.iter().zip(&copies) {
        relief.begin(&mut fork, copies)?;
        hastened.extend(copies.iter().filter(|_| matches!(relief, Relief::Hasten(_))));
    }
    hastened.sort_unstable();
    hastened.dedup();
    fork.hasten(&hastened);
    restart_grids(&mut fork, suspects)?;
    let mut settler = Settler::new(&fork, length);
    loop {
        reliefs.iter().zip(&copies).for_each(|(relief, copies)| relief.keep_up(&mut fork, copies));
        fork.step(settler.ticks_to_look(fork.tick()))?;
        if matches!(settler.look(&fork), Progress::Settled | Progress::Done) {
            return Ok(settler.rates);
        }
    }
}

fn restart_grids(fork: &mut Simulation, suspects: &[&Suspect]) -> Result<(), Error> {
    let mut starters = Vec::new();
    for blackout in suspects.iter().filter_map(|suspect| suspect.blackout) {
        starters.push(build_generator(fork, blackout.grid, blackout.demand_watts)?);
    }
    if !starters.is_empty() {
        fork.step(RESTART)?;
    }
    starters.into_iter().try_for_each(|starter| fork.remove(starter))
}
