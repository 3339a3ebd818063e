//! Lets every brain write its intent. All of them see the world as it stood before any did, so groups of them think
//! side by side, and a brain whose parts are all in mid-hop is not looked at until one lands.

use std::sync::OnceLock;

use cogline_ecs::{All, Has, Query, Res, ResMut, World};

use super::assembly::{Assembled, GROUP_SIZE, Member};
use super::mind::Surroundings;
use super::parts::Shape;
use super::{Assembly, BrainError, Breeds, Controllers, Form, Membership, Memory, Mind, Seen};
use crate::clock::Clock;
use crate::entity::{Disabled, SiteMap};
use crate::movement::{Batch, Body, Claims, Hopper, Intents, Land, Map, Terrain};
use crate::parallel;
use crate::units::{Tick, Tile};

type Parts<'a, T> = Query<'a, (&'static T, Has<Disabled>)>;

/// Read access to the components that parts are made of.
#[derive(Clone, Copy)]
pub(crate) struct Shapes<'a> {
    pub hoppers: Parts<'a, Hopper>,
    pub bodies: Parts<'a, Body>,
}

impl<'a> Shapes<'a> {
    pub fn of_world(world: &'a World) -> Self {
        Self { hoppers: world.view(), bodies: world.view() }
    }

    pub fn tile(&self, member: Member) -> Option<Tile> {
        self.of(member).map(|(shape, _)| shape.position().tile())
    }

    /// The part's component, and whether it is disabled.
    #[inline]
    pub fn of(&self, member: Member) -> Option<(Shape, bool)> {
        match member.form {
            Form::Hopper => self.hoppers.get(member.entity).map(|(&hopper, off)| (Shape::Hopper(hopper), off)),
            Form::Body => self.bodies.get(member.entity).map(|(&body, off)| (Shape::Body(body), off)),
        }
    }
}

/// What one group of brains keeps for itself.
#[derive(Default)]
pub(super) struct Group {
    /// For each brain, a tick before which it has nothing to move. Too early a tick does no harm.
    wakes: Vec<Tick>,
    earliest_wake: Tick,
    seen: Vec<Seen>,
    /// New memories, by position in the group.
    memories: Vec<(usize, Memory)>,
    failure: Option<BrainError>,
}

impl Group {
    pub fn wake_all(&mut self) {
        self.wakes.clear();
        self.earliest_wake = Tick::ZERO;
    }

    fn think(
        &mut self,
        brains: &[Assembled],
        resting: &[bool],
        shapes: &Shapes<'_>,
        around: &Surroundings<'_>,
        batch: &mut Batch,
    ) {
        self.wakes.resize(brains.len(), Tick::ZERO);
        self.earliest_wake = Tick(u64::MAX);
        for (position, (brain, wake)) in brains.iter().zip(&mut self.wakes).enumerate() {
            if *wake <= around.now && resting.get(position) != Some(&true) {
                *wake = look(around.roster.members(brain), shapes, &mut self.seen);
                if *wake <= around.now && !self.seen.is_empty() {
                    let mut mind = Mind::new(brain, around, batch);
                    match around.roster.breeds[brain.breed as usize].thinker.think(&self.seen, &mut mind) {
                        Ok(()) => self.memories.extend(mind.new_memory().map(|memory| (position, memory))),
                        Err(failure) => {
                            self.failure.get_or_insert(failure);
                        }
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

pub(crate) fn think(
    (mut hoppers, mut bodies): (Parts<Hopper>, Parts<Body>),
    memberships: Query<All<&'static Membership>>,
    mut assembly: ResMut<Assembly>,
    mut intents: ResMut<Intents>,
    (land, sites, claims): (Res<Land>, Res<SiteMap>, Res<Claims>),
    (breeds, clock): (Res<Breeds>, Res<Clock>),
    controllers: Option<Res<Controllers>>,
) {
    let Assembly { roster, resting, groups, .. } = &mut *assembly;
    let batches = intents.of_brains(groups.len());
    let mut due: Vec<_> =
        groups.iter_mut().zip(batches).enumerate().filter(|(_, (group, _))| group.earliest_wake <= clock.now).collect();
    if due.is_empty() {
        return;
    }
    let (roster, shapes) = (&*roster, Shapes { hoppers: hoppers.reborrow(), bodies: bodies.reborrow() });
    let around = Surroundings {
        now: clock.now,
        seed: breeds.seed,
        map: Map { terrain: Terrain::new(&land, &sites), claims: &claims },
        roster,
        position_of: &|member| shapes.of(member).map(|(shape, _)| shape.position()),
        memory_of: &|brain| {
            let mut of_part = memberships.get(roster.members(brain)[0].entity).into_iter().flatten();
            of_part.find(|membership| membership.id == brain.id).map(Membership::memory).unwrap_or_default()
        },
        controllers: controllers.as_deref(),
        indices: roster.kinds.iter().map(|_| OnceLock::new()).collect(),
    };
    parallel::for_each_job(&mut due, around.roster.brains.len() > parallel::PIECE, |(position, (group, batch))| {
        let first = *position * GROUP_SIZE;
        let brains = &around.roster.brains[first..];
        group.think(
            &brains[..brains.len().min(GROUP_SIZE)],
            resting.get(first..).unwrap_or(&[]),
            &shapes,
            &around,
            batch,
        );
    });
}

/// Writes new memories to all parts of their brains.
pub(crate) fn remember(mut memberships: Query<All<&mut Membership>>, mut assembly: ResMut<Assembly>) {
    let Assembly { roster, groups, .. } = &mut *assembly;
    for (group, brains) in groups.iter_mut().zip(roster.brains.chunks(GROUP_SIZE)) {
        for (position, memory) in group.memories.drain(..) {
            let brain = &brains[position];
            for member in roster.members(brain) {
                let of_entity = memberships.get_mut(member.entity).into_iter().flatten();
                of_entity
                    .filter(|membership| membership.id == brain.id)
                    .for_each(|membership| membership.memory = memory);
            }
        }
    }
}

impl Assembly {
    /// What went wrong with the lowest brain that failed on this tick. It is reported once the tick is whole.
    pub fn take_failure(&mut self) -> Option<BrainError> {
        self.groups.iter_mut().fold(None, |first, group| first.or(group.failure.take()))
    }
}
