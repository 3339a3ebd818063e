//! Working out the order of systems, and which can run side by side.

use std::fmt;

use super::access::Access;
use super::system::System;
use crate::error::{Error, Result};
use crate::world::LogId;

/// Systems with no commands applied between them: a stage, or its part before or after an exclusive system, or that
/// system alone.
pub(super) struct Phase {
    pub stage: String,
    /// Indices into the schedule, in the order whose result a run must give.
    pub systems: Vec<usize>,
    /// The same systems in groups. A group's systems do not conflict, and each waits only for earlier groups.
    pub waves: Vec<Vec<usize>>,
    /// Whether it is one system that takes the whole world.
    pub is_exclusive: bool,
    /// Whether any system has commands or events to hand in.
    pub sends: bool,
}

/// How a [`Schedule`](crate::Schedule) runs. Printed, it shows which systems share a wave, and why each other one waits.
pub struct Plan {
    pub(super) phases: Vec<Phase>,
    /// By system, as are the two below.
    pub(super) accesses: Vec<Access>,
    names: Vec<String>,
    reasons: Vec<Vec<String>>,
    pub(super) logs: Vec<LogId>,
}

impl Plan {
    /// `systems` has each system with the index of its stage.
    pub(super) fn new(stages: &[String], systems: &[(usize, &System)]) -> Result<Self> {
        let accesses: Vec<_> = systems.iter().map(|(_, system)| access_of(system)).collect::<Result<_>>()?;
        let mut plan = Self {
            phases: Vec::new(),
            names: systems.iter().map(|(_, system)| system.name.clone()).collect(),
            reasons: vec![Vec::new(); systems.len()],
            logs: accesses.iter().flat_map(|access| access.logs.iter().copied()).collect(),
            accesses,
        };
        let predecessors = predecessors(systems)?;
        let shares_world = |system: usize| systems[system].1.exclusive.is_none();
        let in_one_phase = |&a: &usize, &b: &usize| systems[a].0 == systems[b].0 && shares_world(a) && shares_world(b);
        for phase in sort(systems, &predecessors)?.chunk_by(in_one_phase) {
            if !shares_world(phase[0]) {
                plan.reasons[phase[0]].push("runs alone: it takes the whole world".to_owned());
            }
            let waves = plan.waves(phase, &predecessors);
            plan.phases.push(Phase {
                stage: stages[systems[phase[0]].0].clone(),
                systems: phase.to_vec(),
                waves,
                is_exclusive: !shares_world(phase[0]),
                sends: phase.iter().any(|&system| plan.accesses[system].sends),
            });
        }
        Ok(plan)
    }

    /// Puts each system in the first wave after all those that it must wait for.
    fn waves(&mut self, phase: &[usize], predecessors: &[Vec<usize>]) -> Vec<Vec<usize>> {
        let (mut waves, mut wave_of): (Vec<Vec<usize>>, Vec<usize>) = (Vec::new(), Vec::new());
        for &system in phase {
            let mut wave = 0;
            for (&earlier, earlier_wave) in phase.iter().zip(&wave_of) {
                let is_asked = predecessors[system].contains(&earlier).then(|| "that order was asked for".to_owned());
                if let Some(reason) = self.accesses[system].conflict(&self.accesses[earlier]).or(is_asked) {
                    self.reasons[system].push(format!("waits for {}: {reason}", self.names[earlier]));
                    wave = wave.max(earlier_wave + 1);
                }
            }
            waves.resize_with(waves.len().max(wave + 1), Vec::new);
            waves[wave].push(system);
            wave_of.push(wave);
        }
        waves
    }
}

fn access_of(system: &System) -> Result<Access> {
    let mut access = Access::default();
    for step in &system.steps {
        access.add_in_turn(
            step.access().map_err(|cause| Error::System { system: system.name.clone(), cause: cause.into() })?,
        );
    }
    Ok(access)
}

/// For each system, those that `after` and `before` put ahead of it.
fn predecessors(systems: &[(usize, &System)]) -> Result<Vec<Vec<usize>>> {
    let mut predecessors = vec![Vec::new(); systems.len()];
    for (index, (_, system)) in systems.iter().enumerate() {
        let wishes = system.after.iter().map(|name| (name, true)).chain(system.before.iter().map(|name| (name, false)));
        for (name, is_after) in wishes {
            let named: Vec<_> = (0..systems.len()).filter(|&other| systems[other].1.name == *name).collect();
            if named.is_empty() {
                let cause = format!("`{}` is ordered against `{name}`, and no system has that name", system.name);
                return Err(Error::BadSchedule { cause });
            }
            for other in named {
                let (earlier, later) = if is_after { (other, index) } else { (index, other) };
                if systems[earlier].0 > systems[later].0 {
                    let (earlier, later) = (&systems[earlier].1.name, &systems[later].1.name);
                    return Err(Error::BadSchedule {
                        cause: format!("`{earlier}` is to run before `{later}`, but is in a later stage"),
                    });
                }
                predecessors[later].push(earlier);
            }
        }
    }
    Ok(predecessors)
}

/// The listed order, stage by stage, with a system held back until its predecessors have had their turn.
fn sort(systems: &[(usize, &System)], predecessors: &[Vec<usize>]) -> Result<Vec<usize>> {
    let mut waiting: Vec<_> = (0..systems.len()).collect();
    waiting.sort_by_key(|&system| systems[system].0);
    let (mut order, mut is_placed) = (Vec::new(), vec![false; systems.len()]);
    while !waiting.is_empty() {
        let is_ready = |&system: &usize| predecessors[system].iter().all(|&earlier| is_placed[earlier]);
        let Some(place) = waiting.iter().position(is_ready) else {
            let names: Vec<_> = waiting.iter().map(|&system| format!("`{}`", systems[system].1.name)).collect();
            return Err(Error::BadSchedule {
                cause: format!("`after` and `before` form a circle among {}", names.join(", ")),
            });
        };
        is_placed[waiting[place]] = true;
        order.push(waiting.remove(place));
    }
    Ok(order)
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for stage in self.phases.chunk_by(|a, b| a.stage == b.stage) {
            writeln!(f, "stage {}", stage[0].stage)?;
            for (number, wave) in (1..).zip(stage.iter().flat_map(|phase| &phase.waves)) {
                writeln!(f, "  wave {number}")?;
                for &system in wave {
                    writeln!(f, "    {}", self.names[system])?;
                    self.reasons[system].iter().try_for_each(|reason| writeln!(f, "      {reason}"))?;
                }
            }
        }
        Ok(())
    }
}
