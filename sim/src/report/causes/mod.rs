//! What a person would have to change for the factory to make more.
//!
//! [`trace`] follows waiting through the flow to its suspects. [`trial`] then relieves each on a fork, and the measured
//! gains decide which are causes and in what order.

mod faults;
mod graph;
mod power;
mod subjects;
mod suspect;
mod trace;
mod trial;

use std::fmt;

use ahash::AHashMap;
use cogline_ecs::Entity;
use serde::Serialize;

use self::graph::Graph;
use self::suspect::{Suspect, all_copies};
use self::trace::Tracer;
use self::trial::{Goal, LEAST_GAIN, Trials};
use super::groups::StatusGroups;
use super::ports::{Port, PortKind};
use super::series::Period;
use super::words::figure;
use crate::base::content::ItemId;
use crate::base::units::Tick;
use crate::factory::{Building, EntityIndex, Survey};
use crate::simulation::Simulation;

const MOST_CAUSES: usize = 10;
const MOST_LISTED: usize = 100;

/// What sort of thing a cause is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CauseKind {
    /// Machines that work all the time.
    Machines,
    /// Inserters that work all the time.
    Inserter,
    /// A belt or a lane that carries all that it can.
    Belt,
    /// A pump, or a pipe's feed or drain with a `rate`.
    Pipe,
    /// A fed belt that brings all that it can.
    Input,
    /// A grid with too few generators.
    Grid,
    /// Nothing brings an ingredient or a fuel.
    Supply,
    /// Nothing takes a product.
    Outlet,
    /// A chest that is full of the wrong item.
    Clog,
    /// The way between two machines, where nothing on it is at its limit.
    Route,
    /// Something that is switched off.
    Disabled,
}

/// One thing that holds the factory back. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// What to change: `mine`, `line[*].feeder`, `the 6 gear machines`, `the input at [0, 3]`, `the grid main`.
    pub subject: String,
    /// What sort of thing that is.
    pub kind: CauseKind,
    /// What is wrong with it, to follow the subject: `works 100% of the time`.
    pub finding: String,
    /// The waits that lead to it, from the end product on.
    pub evidence: Vec<String>,
    /// The labels of its entities, and their top-left tiles; the first 100 of each.
    pub entities: Vec<String>,
    /// See `entities`.
    pub at: Vec<[i32; 2]>,
    /// The change that a trial makes, to follow the word "with": `twice the speed`.
    pub change: String,
    /// What that gains, if it has been measured.
    pub gain: Option<Gain>,
    #[serde(skip)]
    first_copies: Vec<Entity>,
}

/// The settled rate of the end product that gains most from a change, on a fork without it and on one with it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gain {
    /// The item. For a recipe that makes nothing, such as a lab's, it is one that is used.
    pub item: String,
    /// Its rate as things are.
    pub before_per_minute: f64,
    /// Its rate with the change.
    pub after_per_minute: f64,
    /// Whether no one change gains anything, and this is the gain from all the causes that say so together.
    pub is_joint: bool,
}

impl Cause {
    /// The gain as a sentence, if it has been measured.
    pub fn outlook(&self) -> Option<String> {
        let Gain { item, before_per_minute: before, after_per_minute: after, is_joint } = self.gain.as_ref()?;
        let rates = format!("{item} goes from {} to {} a minute", figure(*before), figure(*after));
        Some(match is_joint {
            _ if after - before < LEAST_GAIN * after || after == before => {
                format!("with {} alone, nothing is gained", self.change)
            }
            true => format!("alone it gains nothing; with {}, and the others too, {rates}", self.change),
            false => format!("with {}, {rates}", self.change),
        })
    }

    pub(super) fn first_copies(&self) -> &[Entity] {
        &self.first_copies
    }

    /// All of its entities, with every copy of a block.
    pub(super) fn marked(&self, simulation: &Simulation) -> Vec<Entity> {
        all_copies(simulation, &self.first_copies)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.subject, self.finding)
    }
}

/// What causes are found from.
pub(super) struct Evidence<'a> {
    pub simulation: &'a Simulation,
    pub grouped: &'a StatusGroups<'a>,
    pub survey: &'a Survey,
    pub period: Period<'a>,
    pub ports: &'a [Port],
}

impl Evidence<'_> {
    /// The causes, likeliest first. Given the length of the run so far, it measures them, and the greatest gain is first.
    pub fn causes(&self, run: Option<Tick>) -> Vec<Cause> {
        let Self { simulation, grouped, survey, period, ports } = *self;
        let content = simulation.content();
        let mut filters: Vec<_> = survey.burners.iter().map(|&(_, filter)| filter).collect();
        filters.sort_unstable();
        filters.dedup();
        let is_burnt = |item: ItemId| filters.iter().any(|&filter| content[filter].allows(item));
        let mut delivered: AHashMap<&String, f64> = AHashMap::new();
        for (item, rate) in ports.iter().filter(|port| port.kind == PortKind::Output).flat_map(|port| &port.per_second)
        {
            *delivered.entry(item).or_default() += 60.0 * rate;
        }
        let is_mostly_delivered = |item: ItemId| {
            delivered
                .get(&content[item].name)
                .is_some_and(|&rate| 2.0 * rate >= period.produced_per_minute(item.index()))
        };
        let goals = Goal::all(grouped, simulation, is_burnt, is_mostly_delivered);

        let graph = Graph::new(simulation, &grouped.groups, survey, (period.1.tick - period.0.tick).0);
        let suspects = Tracer::run(&graph, grouped, period, &goals.iter().map(|goal| goal.recipe).collect::<Vec<_>>());
        let (ties, suspects): (Vec<_>, Vec<_>) = suspects.into_iter().partition(|suspect| suspect.is_tied);
        let trials = run.and_then(|run| Trials::new(simulation, grouped, &goals, run, suspects.len()));
        let verdicts = trials.and_then(|trials| try_all(&suspects, &ties, trials));
        let verdicts = verdicts.unwrap_or_else(|| likeliest(&suspects).map(|suspect| (suspect, None)).collect());
        verdicts.into_iter().take(MOST_CAUSES).map(|(suspect, gain)| describe(suspect, gain, simulation)).collect()
    }
}

/// Those that are not in doubt, or all if all are.
fn likeliest(suspects: &[Suspect]) -> impl Iterator<Item = &Suspect> {
    let are_all_doubtful = suspects.iter().all(|suspect| suspect.is_doubtful);
    suspects.iter().filter(move |suspect| are_all_doubtful || !suspect.is_doubtful)
}

/// The suspects whose relief gains something, and then those that there was no time to try. In a well-balanced factory
/// no one change gains anything, and then all are tried together with their `ties`.
fn try_all<'s>(
    suspects: &'s [Suspect],
    ties: &'s [Suspect],
    mut trials: Trials,
) -> Option<Vec<(&'s Suspect, Option<Gain>)>> {
    let (tried, untried) = suspects.split_at(trials.count);
    let results: Vec<_> = tried.iter().zip(trials.measure_each(tried)?).collect();
    let mut gaining: Vec<_> = results
        .iter()
        .filter_map(|(suspect, result)| Some((*suspect, result.as_ref().filter(|it| it.1 > 0.0)?)))
        .collect();
    gaining.sort_by(|a, b| b.1.1.total_cmp(&a.1.1));
    let mut verdicts: Vec<_> = gaining.into_iter().map(|(suspect, (gain, _))| (suspect, Some(gain.clone()))).collect();
    if verdicts.is_empty() {
        let likely: Vec<_> = likeliest(tried).collect();
        let together: Vec<_> = likely.iter().copied().chain(ties).collect();
        let joint = (together.len() > 1)
            .then(|| trials.measure_together(&together))
            .flatten()
            .filter(|&(_, score)| score > 0.0);
        let gain_of =
            |(suspect, alone): (&'s Suspect, Option<(Gain, f64)>)| (suspect, joint.clone().or(alone).map(|it| it.0));
        verdicts.extend(results.into_iter().take(likely.len()).map(gain_of));
        if let Some((gain, _)) = joint {
            verdicts.extend(ties.iter().map(|tie| (tie, Some(gain.clone()))));
        }
    }
    verdicts.extend(untried.iter().filter(|suspect| !suspect.is_doubtful).map(|suspect| (suspect, None)));
    Some(verdicts)
}

fn describe(suspect: &Suspect, gain: Option<Gain>, simulation: &Simulation) -> Cause {
    let listed = || suspect.entities.iter().take(MOST_LISTED);
    let buildings = listed().filter_map(|&entity| simulation.world().get::<Building>(entity));
    Cause {
        subject: suspect.subject.clone(),
        kind: suspect.kind,
        finding: suspect.finding.clone(),
        evidence: suspect.evidence.clone(),
        entities: listed().map(|&entity| simulation.names().group_label(EntityIndex::of(entity))).collect(),
        at: buildings.map(|building| [building.at.x, building.at.y]).collect(),
        change: suspect.change(),
        gain,
        first_copies: suspect.entities.clone(),
    }
}
