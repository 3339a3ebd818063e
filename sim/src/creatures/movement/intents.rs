//! What brains and tasks want to happen on this tick. They write it, and movement reads and clears it.

use std::ops::Range;

use cogline_ecs::{Entity, Resource};

use crate::base::units::{Direction, Tick, Tile};
use crate::base::vector::Vector;

/// A planted hopper's wish.
#[derive(Clone, Copy)]
pub(crate) struct Hop {
    pub entity: Entity,
    pub from: Tile,
    /// `None` keeps the hopper where it is, whatever later intents say.
    pub direction: Option<Direction>,
}

/// The intents that one thread writes in one go.
#[derive(Default)]
pub(crate) struct Batch {
    pub hops: Vec<Hop>,
    /// Ranges of `hops` that happen together or not at all.
    pub teams: Vec<Range<usize>>,
    pub pushes: Vec<(Entity, Vector)>,
    /// Settling the hops removes those whose hop did not take off.
    pub rests: Vec<Rest>,
}

/// A brain that has nothing to move for a while if one hop takes off.
#[derive(Clone, Copy)]
pub(crate) struct Rest {
    /// Their positions in the group, and in the batch.
    pub brain: u32,
    pub hop: u32,
    pub until: Tick,
}

impl Batch {
    /// Adds hops that happen together or not at all.
    pub fn team(&mut self, hops: impl IntoIterator<Item = Hop>) {
        let first = self.hops.len();
        self.hops.extend(hops);
        self.make_team(first);
    }

    /// Makes a team of the hops from `first` on.
    pub fn make_team(&mut self, first: usize) {
        if self.hops.len() > first + 1 {
            self.teams.push(first..self.hops.len());
        }
    }
}

/// All intents of a tick. Of several hops for one hopper the first counts, so tasks overrule brains.
#[derive(Resource)]
#[resource(transient)]
pub(crate) struct Intents {
    pub(super) batches: Vec<Batch>,
    /// Free bodies that a task has hold of, with the velocity that it gives them.
    pub held_bodies: Vec<(Entity, Vector)>,
}

impl Default for Intents {
    fn default() -> Self {
        Self { batches: vec![Batch::default()], held_bodies: Vec::new() }
    }
}

impl Intents {
    pub fn has_hops(&self) -> bool {
        self.batches.iter().any(|batch| !batch.hops.is_empty())
    }

    pub fn has_pushes(&self) -> bool {
        !self.held_bodies.is_empty() || self.batches.iter().any(|batch| !batch.pushes.is_empty())
    }

    pub fn of_tasks(&mut self) -> &mut Batch {
        &mut self.batches[0]
    }

    /// One batch for each group of brains.
    pub fn of_brains(&mut self, groups: usize) -> &mut [Batch] {
        self.batches.resize_with(groups + 1, Batch::default);
        &mut self.batches[1..]
    }
}
