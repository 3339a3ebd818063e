//! Lets every brain write its intent. All of them see the world as it stood before any did, so groups of them think
//! side by side, and a brain whose parts are all in mid-hop is not looked at until one lands.

use std::sync::OnceLock;

use cogline_ecs::{All, Query, Res, ResMut};

use super::index::{BrainIndex, GROUP_SIZE};
use super::membership::{Breeds, Membership};
use super::mind::Surroundings;
use super::shapes::{PartQuery, Shapes};
use crate::base::clock::Clock;
use crate::base::parallel;
use crate::creatures::controller::Controllers;
use crate::creatures::movement::{Body, Claims, Hopper, Intents, Land, Map, Terrain};
use crate::factory::SiteMap;

pub(crate) fn think(
    (mut hoppers, mut bodies): (PartQuery<Hopper>, PartQuery<Body>),
    memberships: Query<All<&'static Membership>>,
    mut index: ResMut<BrainIndex>,
    mut intents: ResMut<Intents>,
    (land, sites, claims): (Res<Land>, Res<SiteMap>, Res<Claims>),
    (breeds, clock): (Res<Breeds>, Res<Clock>),
    controllers: Option<Res<Controllers>>,
) {
    let BrainIndex { roster, resting, groups, .. } = &mut *index;
    let batches = intents.of_brains(groups.len());
    let mut due: Vec<_> =
        groups.iter_mut().zip(batches).enumerate().filter(|(_, (group, _))| group.earliest_wake <= clock.now).collect();
    if due.is_empty() {
        return;
    }
    let roster = &*roster;
    let shapes = Shapes { hoppers: hoppers.reborrow(), bodies: bodies.reborrow() };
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

/// Spares the brains whose only hopper has taken off a look at it on the next tick.
pub(crate) fn rest(index: &mut BrainIndex, intents: &mut Intents) {
    let batches = intents.of_brains(index.groups.len());
    for (group, batch) in index.groups.iter_mut().zip(batches).filter(|(_, batch)| !batch.rests.is_empty()) {
        group.rest(batch.rests.drain(..));
    }
}

/// Writes new memories to all parts of their brains.
pub(crate) fn remember(mut memberships: Query<All<&mut Membership>>, mut index: ResMut<BrainIndex>) {
    let BrainIndex { roster, groups, .. } = &mut *index;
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
