//! What one run of a pass takes out of the alarms, so that its threads can each have their own shards.

use cogline_ecs::Entity;

use super::bells::Peal;
use super::pass::Pass;
use super::shard::{Numbering, Shard};
use super::wheel::Moment;
use super::{Alarms, BAND};
use crate::base::bit_set::BitSet;
use crate::base::units::Tick;

/// The due entities of one run of a pass. It keeps its buffers from run to run.
#[derive(Default)]
pub(crate) struct Due {
    /// `None` if nothing sleeps.
    pass: Option<Pass>,
    woken: BitSet,
    /// The shards that have any, in order.
    pub shards: Vec<u64>,
}

impl Due {
    /// Takes the entities that are due, and borrows all shards until [`give_back`](Self::give_back). An entity that is
    /// woken from now on is due in the next run of the pass.
    #[inline]
    pub fn take(&mut self, pass: Pass, alarms: &mut Alarms) -> Vec<Shard> {
        self.pass = alarms.are_heeded.then_some(pass);
        self.shards.clear();
        if !alarms.are_heeded {
            return Vec::new();
        }
        let (now, is_woken_from_afar) = (alarms.now.tick, !alarms.woken[pass.index()].is_empty());
        self.woken.take_from(&mut alarms.woken[pass.index()]);
        for (band, outlook) in alarms.bands.iter().enumerate() {
            if outlook.is_due(pass, now) || is_woken_from_afar && self.woken.has_used_words(band * BAND, BAND) {
                let is_due = |&(number, shard): &(usize, &Shard)| {
                    shard.outlook.is_due(pass, now) || self.woken.used_words(number) != 0
                };
                self.shards.extend(alarms.band(band).filter(is_due).map(|(number, _)| number as u64));
            }
        }
        std::mem::take(&mut alarms.shards)
    }

    /// The pass that is being run; `None` if nothing sleeps.
    #[inline]
    pub fn pass(&self) -> Option<Pass> {
        self.pass
    }

    /// Whether at least so many entities are due, going by the groups that have any.
    pub fn has_at_least(&self, wanted: usize, shards: &[Shard], alarms: &Alarms) -> bool {
        let Some(pass) = self.pass else { return false };
        let mut counted = 0;
        self.shards.iter().any(|&number| {
            let own = shards[number as usize].due_groups(pass, alarms.now);
            counted += (own | self.woken.used_words(number as usize)).count_ones() as usize;
            counted >= wanted
        })
    }

    /// Writes one shard's due entities over a list, in order of id. Each shard gives them once.
    #[inline]
    pub fn list(&self, number: u64, bookings: &mut Bookings, list: &mut Vec<Entity>) {
        list.clear();
        if let (Some(pass), Bookings { shard: Some(shard), alarms, .. }) = (self.pass, bookings) {
            shard.take_due((pass, alarms.now), (number as usize, alarms.numbering), &self.woken, list);
        }
    }

    /// Returns the shards, with what has been booked in those that were due.
    #[inline]
    pub fn give_back(&self, shards: Vec<Shard>, alarms: &mut Alarms) {
        if self.pass.is_none() {
            return;
        }
        alarms.shards = shards;
        let by_band = self.shards.chunk_by(|&a, &b| a as usize / BAND == b as usize / BAND);
        alarms.survey_bands(by_band.map(|shards| shards[0] as usize / BAND));
    }
}

/// Books visits for the entities of one shard.
pub(crate) struct Bookings<'a> {
    /// `None` if nothing sleeps.
    shard: Option<&'a mut Shard>,
    alarms: &'a Alarms,
    /// Copies of the alarms' own, one load nearer.
    now: Moment,
    numbering: Numbering,
}

impl<'a> Bookings<'a> {
    #[inline(always)]
    pub fn new(shard: Option<&'a mut Shard>, alarms: &'a Alarms) -> Self {
        Self { shard, alarms, now: alarms.now, numbering: alarms.numbering }
    }

    /// Has an entity visited so many ticks from now, or sooner. With zero, that is when the pass next runs.
    ///
    /// An entity keeps only its soonest booking for a pass, so each visit must book again for all that is still to come.
    #[inline(always)]
    pub fn book(&mut self, pass: Pass, entity: Entity, sleep: Tick) {
        if sleep == Tick::ZERO {
            self.wake(pass, entity);
        } else if let Some(shard) = self.shard.as_mut().filter(|_| sleep != Tick::NEVER) {
            shard.book(pass, self.numbering.number(entity), self.now, sleep);
        }
    }

    /// Has an entity visited when the pass next runs.
    #[inline(always)]
    pub fn wake(&mut self, pass: Pass, entity: Entity) {
        let is_run = self.alarms.tracks_status || !matches!(pass, Pass::Timesheets(_));
        if let Some(shard) = self.shard.as_mut().filter(|_| is_run) {
            shard.wake(pass.index(), self.numbering.number(entity));
        }
    }

    /// Wakes those who hear a bell that is heard in this shard only.
    #[inline(always)]
    pub fn answer(&mut self, peal: Peal) {
        if let Some(shard) = &mut self.shard {
            self.alarms.subscriptions.wake(peal, |pass, number| shard.wake(pass, number));
        }
    }
}
