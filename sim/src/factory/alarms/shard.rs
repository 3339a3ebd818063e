//! A shard is a run of up to 4,096 ids. One thread at a time visits its entities, so their bookings need no hand-over.

use std::ops::RangeInclusive;

use cogline_ecs::Entity;

use super::outlook::Outlook;
use super::pass::Pass;
use super::wheel::{LONGEST_SLEEP, Moment, Wheel};
use crate::base::bit_set::{self, BitSet, ones};
use crate::base::units::Tick;

/// The places of a group, and of a shard. They match the two levels of a [`BitSet`].
pub(super) const GROUP: usize = bit_set::BITS;
pub(super) const SHARD: usize = GROUP * GROUP;

/// So many shards share out evenly enough among a few threads.
const FEW_SHARDS: usize = 4;
const MANY_SHARDS: u64 = 64;
/// A shard of fewer than 512 ids has too little work to pay for its wheels.
const WIDEST_SPREAD: u32 = 3;

/// Gives each entity a number, from which follow its shard and its place there. As a rule, that is its id.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Numbering {
    /// By how many bits an id is shifted.
    spread: u32,
}

impl Numbering {
    /// For tests: four entities to a shard, so that a small factory takes the paths of a large one.
    pub(super) const SPREAD_OUT: Self = Self { spread: (SHARD / 4).ilog2() };
    /// Memory grows with the highest number, so that has a limit.
    const LIMIT: u64 = 1 << 28;

    /// For a world with ids up to `last`. If that has work for threads, but too few ids for several shards, it puts
    /// fewer in each.
    pub(super) fn for_threads(last: Entity) -> Self {
        let spread = (0..=WIDEST_SPREAD).find(|spread| last.id() >= ((FEW_SHARDS * SHARD) >> spread) as u64);
        Self { spread: spread.unwrap_or(0) }
    }

    /// Whether it was chosen for a world that has since grown so far that this entity's shard is one of many.
    pub(super) fn is_outgrown_by(self, entity: Entity) -> bool {
        (1..=WIDEST_SPREAD).contains(&self.spread) && self.shard(entity) >= MANY_SHARDS
    }

    pub(super) fn covers(self, entity: Entity) -> bool {
        entity.id() < Self::LIMIT >> self.spread
    }

    #[inline(always)]
    pub(super) fn number(self, entity: Entity) -> usize {
        (entity.id() << self.spread) as usize
    }

    #[inline(always)]
    fn entity(self, number: usize) -> Entity {
        Entity::from_id(number as u64 >> self.spread)
    }

    /// Every entity has a shard, even one that is not covered.
    #[inline(always)]
    pub fn shard(self, entity: Entity) -> u64 {
        entity.id() >> self.shard_bits()
    }

    /// The ids of a run of shards.
    #[inline]
    pub fn ids(self, first: u64, last: u64) -> RangeInclusive<Entity> {
        let bits = self.shard_bits();
        Entity::from_id(first << bits)..=Entity::from_id(last << bits | !(u64::MAX << bits))
    }

    #[inline(always)]
    fn shard_bits(self) -> u32 {
        SHARD.ilog2() - self.spread
    }
}

/// The alarms that a shard's own thread sets. It lies on cache lines of its own, as its thread writes to it on every visit.
#[derive(Clone, Debug, Default)]
#[repr(C, align(128))]
pub(crate) struct Shard {
    pub(super) outlook: Outlook,
    wheels: [Option<Box<Wheel>>; Pass::TIMED],
    woken: [Option<Box<Woken>>; Pass::COUNT],
}

/// Some of a shard's entities, as a word for each group and a bit for each word that has any.
#[derive(Clone, Debug)]
struct Woken {
    groups: u64,
    words: [u64; GROUP],
}

impl Woken {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self { groups: 0, words: [0; _] })
    }
}

impl Shard {
    #[inline(always)]
    pub(super) fn book(&mut self, pass: Pass, number: usize, now: Moment, sleep: Tick) {
        let sleep = sleep.min(LONGEST_SLEEP);
        self.wheels[pass.index()].get_or_insert_with(Wheel::new).book(number % SHARD, now, sleep);
        let next_due = &mut self.outlook.next_due[pass.index()];
        *next_due = Tick(now.tick.0.wrapping_add(sleep.0)).min(*next_due);
    }

    #[inline(always)]
    pub(super) fn wake(&mut self, pass: usize, number: usize) {
        let woken = self.woken[pass].get_or_insert_with(Woken::new);
        let group = number % SHARD / GROUP;
        woken.words[group] |= 1 << (number % GROUP);
        woken.groups |= 1 << group;
        self.outlook.woken_passes |= 1 << pass;
    }

    /// A bit for each group that may have an entity that is due.
    pub(super) fn due_groups(&self, pass: Pass, now: Moment) -> u64 {
        let booked = self.wheels.get(pass.index()).and_then(Option::as_ref).map_or(0, |wheel| wheel.bucket(now));
        booked | self.woken[pass.index()].as_ref().map_or(0, |woken| woken.groups)
    }

    /// Adds to a list, in order of id, the entities of this shard that are booked for this tick or have been woken,
    /// here or `from_afar`. That ends their alarms.
    pub(super) fn take_due(
        &mut self,
        (pass, now): (Pass, Moment),
        (shard, numbering): (usize, Numbering),
        from_afar: &BitSet,
        list: &mut Vec<Entity>,
    ) {
        for group in ones(from_afar.take_used_words(shard)) {
            let woken = self.woken[pass.index()].get_or_insert_with(Woken::new);
            woken.words[group] |= from_afar.take_word(shard * GROUP + group);
            woken.groups |= 1 << group;
        }
        self.outlook.woken_passes &= !(1 << pass.index());
        let is_booked = self.outlook.is_booked(pass, now.tick);
        let mut wheel = if is_booked { self.wheels[pass.index()].as_deref_mut() } else { None };
        let mut woken = self.woken[pass.index()].as_deref_mut().filter(|woken| woken.groups != 0);
        let booked_groups = wheel.as_mut().map_or(0, |wheel| wheel.take_bucket(now));
        let woken_groups = woken.as_mut().map_or(0, |woken| std::mem::take(&mut woken.groups));
        for group in ones(booked_groups | woken_groups) {
            let booked = wheel.as_mut().map_or(0, |wheel| wheel.take_group(group, now));
            let woken = woken.as_mut().map_or(0, |woken| std::mem::take(&mut woken.words[group]));
            for place in ones(booked | woken) {
                list.push(numbering.entity(shard * SHARD + group * GROUP + place));
            }
        }
        if let Some(wheel) = wheel {
            self.outlook.next_due[pass.index()] = wheel.next_due(now);
        }
    }

    /// Ends all bookings, and wakes their entities.
    pub(super) fn wake_all_booked(&mut self) {
        self.outlook.next_due = [Tick::NEVER; _];
        for (pass, wheel) in std::mem::take(&mut self.wheels).into_iter().enumerate() {
            wheel.iter().flat_map(|wheel| wheel.booked()).for_each(|place| self.wake(pass, place));
        }
    }
}
