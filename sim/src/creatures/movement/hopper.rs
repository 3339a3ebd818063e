//! A planted hopper that takes off claims the next tile and frees its own in one step, or nothing changes. It lands
//! `hop` later, and may take off again on that tick. Nothing about it changes in between, so that costs nothing.

use cogline_ecs::{Component, Entity, Query, Res, ResMut, Scratch, SystemParam};

use super::claims::Claims;
use super::intents::Intents;
use super::settle::Settlement;
use super::take_offs::TakeOffs;
use super::terrain::{Land, Terrain};
use crate::base::clock::Clock;
use crate::base::units::{Direction, Tick, Tile};
use crate::factory::SiteMap;

/// Moves from tile to tile. No two hoppers ever hold the same tile.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(name = "hopper")]
#[repr(C)]
pub struct Hopper {
    at: Tile,
    from: Tile,
    lands: Tick,
    hop_ticks: u32,
    hops: u32,
}

impl Hopper {
    pub(crate) fn new(at: Tile, hop: Tick) -> Self {
        Self { at, from: at, lands: Tick::ZERO, hop_ticks: u32::try_from(hop.0).unwrap_or(u32::MAX), hops: 0 }
    }

    /// The tile that it has claimed: where it stands, or where it will land.
    pub fn at(&self) -> Tile {
        self.at
    }

    /// The tile that its last hop started from; before its first hop, its own.
    pub fn came_from(&self) -> Tile {
        self.from
    }

    /// The tick on which its last hop ends.
    pub fn lands(&self) -> Tick {
        self.lands
    }

    /// Whether it can take off on this tick.
    pub fn is_planted(&self, now: Tick) -> bool {
        self.lands <= now
    }

    /// How many times it has taken off. The count wraps.
    pub fn hops(&self) -> u32 {
        self.hops
    }

    /// What share of its hop is still to come, from 1 down to 0.
    pub(crate) fn share_left(&self, now: Tick) -> f32 {
        self.lands.saturating_sub(now).0 as f32 / self.hop_ticks.max(1) as f32
    }

    /// The tick on which it lands if it takes off on this one.
    pub(crate) fn would_land(&self, now: Tick) -> Tick {
        now + Tick(self.hop_ticks.into())
    }

    fn take_off(&mut self, direction: Direction, now: Tick) {
        self.from = self.at;
        self.at = self.at.towards(direction, 1);
        self.lands = self.would_land(now);
        self.hops = self.hops.wrapping_add(1);
    }
}

/// Where hops are rarer than these, looking each hopper up is cheaper than a pass over all of them.
const HOPPERS_FOR_A_HOP: u64 = 12;
const IDS_FOR_A_HOP: u64 = 256;

/// What a system asks for in order to settle hops.
#[derive(SystemParam)]
pub(crate) struct Hopping<'w> {
    hoppers: Query<'w, (&'static mut Hopper, Entity)>,
    pub intents: ResMut<'w, Intents>,
    claims: ResMut<'w, Claims>,
    settlement: Scratch<'w, Settlement>,
    take_offs: Scratch<'w, TakeOffs>,
    land: Res<'w, Land>,
    sites: Res<'w, SiteMap>,
    clock: Res<'w, Clock>,
}

impl Hopping<'_> {
    /// Settles this tick's hops.
    pub fn take_off(&mut self) {
        let Self { hoppers, intents, claims, settlement, take_offs, land, sites, clock } = self;
        settlement.decide(&intents.batches, claims, Terrain::new(land, sites));
        let now = clock.now;
        let ids = settlement.ids();
        let hops = settlement.len() as u64;
        if ids.end - ids.start > hops * IDS_FOR_A_HOP || hoppers.count() as u64 > hops * HOPPERS_FOR_A_HOP {
            settlement.commit(claims, |_, _| {});
            for (entity, direction) in settlement.take_offs() {
                if let Some((hopper, _)) = hoppers.get_mut(entity) {
                    hopper.take_off(direction, now);
                }
            }
        } else {
            take_offs.reset(ids);
            let take_offs = &**take_offs;
            settlement.commit(claims, |entity, direction| take_offs.set(entity, direction));
            hoppers.par_for_each(|(hopper, entity)| {
                if let Some(direction) = take_offs.get(entity) {
                    hopper.take_off(direction, now);
                }
            });
        }
        claims.sweep();
        let mut first_hop = 0;
        for batch in &mut intents.batches {
            batch.rests.retain(|rest| settlement.take_off(first_hop + rest.hop as usize).is_some());
            first_hop += batch.hops.len();
            batch.hops.clear();
            batch.teams.clear();
        }
    }
}
