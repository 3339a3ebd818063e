//! A group of brains, which think one after another on one thread.

use super::membership::Memory;
use super::mind::{Mind, Surroundings};
use super::parts::{Seen, Shape};
use super::roster::{BrainEntry, Member};
use super::shapes::Shapes;
use crate::base::error::BrainError;
use crate::base::units::Tick;
use crate::creatures::movement::{Batch, Rest};

/// What one group of brains keeps for itself.
#[derive(Default)]
pub(super) struct Group {
    /// For each brain, a tick before which it has nothing to move. Too early a tick does no harm.
    wakes: Vec<Tick>,
    pub earliest_wake: Tick,
    seen: Vec<Seen>,
    /// New memories, by position in the group.
    pub memories: Vec<(usize, Memory)>,
    pub failure: Option<BrainError>,
}

impl Group {
    pub fn wake_all(&mut self) {
        self.wakes.clear();
        self.earliest_wake = Tick::ZERO;
    }

    pub fn rest(&mut self, rests: impl Iterator<Item = Rest>) {
        for rest in rests {
            // After `wake_all` there is none to put off.
            if let Some(wake) = self.wakes.get_mut(rest.brain as usize) {
                *wake = rest.until;
            }
        }
        self.earliest_wake = self.wakes.iter().copied().min().unwrap_or(Tick::ZERO);
    }

    pub fn think(
        &mut self,
        brains: &[BrainEntry],
        resting: &[bool],
        shapes: &Shapes<'_>,
        around: &Surroundings<'_>,
        batch: &mut Batch,
    ) {
        self.wakes.resize(brains.len(), Tick::ZERO);
        self.earliest_wake = Tick(u64::MAX);
        batch.rests.clear();
        for (position, (brain, wake)) in brains.iter().zip(&mut self.wakes).enumerate() {
            if *wake <= around.now && resting.get(position) != Some(&true) {
                let members = around.roster.members(brain);
                *wake = look(members, shapes, &mut self.seen);
                if *wake <= around.now && !self.seen.is_empty() {
                    let first_hop = batch.hops.len();
                    let mut mind = Mind::new(brain, around, batch);
                    match around.roster.breeds[brain.breed as usize].thinker.think(&self.seen, &mut mind) {
                        Ok(()) => self.memories.extend(mind.new_memory().map(|memory| (position, memory))),
                        Err(failure) => {
                            self.failure.get_or_insert(failure);
                        }
                    }
                    if let ([_], [Seen { entity, shape: Shape::Hopper(hopper), .. }]) = (members, &self.seen[..])
                        && batch.hops.get(first_hop).is_some_and(|hop| hop.entity == *entity)
                    {
                        let until = hopper.would_land(around.now);
                        batch.rests.push(Rest { brain: position as u32, hop: first_hop as u32, until });
                    }
                }
            }
            self.earliest_wake = self.earliest_wake.min(*wake);
        }
    }
}

/// Lists the parts that are not disabled, and returns the first tick on which any part can be moved.
fn look(members: &[Member], shapes: &Shapes<'_>, seen: &mut Vec<Seen>) -> Tick {
    seen.clear();
    let mut wake = Tick(u64::MAX);
    for &member in members {
        if let Some((shape, is_disabled)) = shapes.of(member) {
            wake = wake.min(if let Shape::Hopper(hopper) = shape { hopper.lands() } else { Tick::ZERO });
            if !is_disabled {
                seen.push(Seen { entity: member.entity, part: member.part, shape });
            }
        }
    }
    wake
}
