//! Alarms: whatever waits is not touched until its tick comes, or until a ring of slots changes.
//!
//! An entity is due for a [`Pass`] when its booking on a timing wheel comes round, or when a bell or a system wakes it.
//! An alarm may come early and for nothing, for the rules then find nothing to do. It may never come late. Alarms are no
//! part of the state: to look at once is always right, and that is what a loaded world starts with.

mod bells;
mod changes;
mod outlook;
mod pass;
mod round;
mod shard;
mod wheel;

use cogline_ecs::Entity;

use self::bells::Subscriptions;
pub(crate) use self::bells::{Bell, Peal};
pub(crate) use self::changes::SlotChange;
use self::outlook::Outlook;
pub(crate) use self::pass::{Pass, Watch};
pub(crate) use self::round::{Bookings, Due};
pub(crate) use self::shard::Shard;
use self::shard::{Numbering, SHARD};
use self::wheel::Moment;
use crate::base::bit_set::BitSet;
use crate::base::sharing::{Company, Sharing};
use crate::base::units::Tick;

/// How many shards have an outlook in common.
const BAND: usize = 16;

/// Who is due, and who will be when. The default is not heeded: everything is then looked at on every tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Alarms {
    are_heeded: bool,
    tracks_status: bool,
    numbering: Numbering,
    /// The tick that is being run.
    now: Moment,
    /// By pass, those that were not woken by their shard's own thread. A set has room only for entities that are
    /// enrolled, so to wake any other does nothing.
    woken: [BitSet; Pass::COUNT],
    shards: Vec<Shard>,
    /// The outlook of each [`BAND`] of shards, and of all.
    bands: Vec<Outlook>,
    outlook: Outlook,
    subscriptions: Subscriptions,
    /// Only a system that has the slots to itself may `run` work through this.
    pub sharing: Sharing,
}

impl Alarms {
    /// Forgets all alarms, in a world with ids up to `last`. The bells of all rings must be reset with it.
    pub fn reset(&mut self, are_heeded: bool, tracks_status: bool, last: Entity) {
        let Self { sharing, now, .. } = std::mem::take(self);
        let numbering = match sharing.always_splits() {
            true => Numbering::SPREAD_OUT,
            false if sharing.may_split() => Numbering::for_threads(last),
            false => Numbering::default(),
        };
        *self = Self { are_heeded, tracks_status, numbering, now, sharing, ..Self::default() };
    }

    /// Hangs the new subscriptions on the bells of their rings.
    pub fn close_enrolment<R>(&mut self, rings: &mut [R], bell_of: impl Fn(&mut R) -> &mut Bell) {
        self.subscriptions.link(rings, bell_of);
    }

    /// Whether it is time for a `reset` rather than to enrol this entity alone: edits have left many subscriptions
    /// behind, or the world has outgrown its small shards.
    pub fn need_reset_for(&self, entity: Entity) -> bool {
        self.subscriptions.are_cluttered() || self.numbering.is_outgrown_by(entity)
    }

    #[inline(always)]
    pub fn are_heeded(&self) -> bool {
        self.are_heeded
    }

    pub fn tracks_status(&self) -> bool {
        self.tracks_status
    }

    #[inline(always)]
    pub fn numbering(&self) -> Numbering {
        self.numbering
    }

    /// Lets an entity be woken for a pass, and wakes it.
    #[inline]
    pub fn enrol(&mut self, pass: Pass, entity: Entity) {
        // No world comes by so high an id in the ordinary way. One that has it runs right, without sleep.
        self.are_heeded &= self.numbering.covers(entity);
        if self.are_heeded && (self.tracks_status || !matches!(pass, Pass::Timesheets(_))) {
            let number = self.numbering.number(entity);
            if self.shards.len() <= number / SHARD {
                self.shards.resize_with(number / SHARD + 1, Shard::default);
                self.bands.resize_with(self.shards.len().div_ceil(BAND), Outlook::default);
            }
            self.woken[pass.index()].fit(number + 1);
            self.woken[pass.index()].insert_alone(number);
        }
    }

    /// Lets an entity watch for these changes to a ring. The ring with no slots never changes.
    #[inline]
    pub fn subscribe(&mut self, entity: Entity, ring: usize, watch: Watch) {
        if self.are_heeded && ring != 0 {
            self.subscriptions.add(ring, self.numbering.number(entity), watch);
        }
    }

    /// Has an entity visited when the pass next runs.
    #[inline(always)]
    pub fn wake(&self, pass: Pass, entity: Entity) {
        self.woken[pass.index()].insert(self.numbering.number(entity), self.sharing.company());
    }

    /// Has the statuses of all an entity's parts taken anew.
    #[inline(always)]
    pub fn wake_timesheets(&self, entity: Entity) {
        if !self.tracks_status {
            return;
        }
        self.woken[Pass::all_timesheets()]
            .iter()
            .for_each(|due| due.insert(self.numbering.number(entity), self.sharing.company()));
    }

    /// Wakes those that wait for this change to the ring with this bell.
    #[inline(always)]
    pub fn note(&self, bell: &Bell, change: SlotChange) {
        if bell.is_awaited(change) {
            self.ring(bell, change);
        }
    }

    #[inline(never)]
    fn ring(&self, bell: &Bell, change: SlotChange) {
        let company = self.sharing.company();
        self.subscriptions.wake(bell.ring(change, company), |pass, number| self.woken[pass].insert(number, company));
    }

    /// Rings a bell that is heard in one shard, on that shard's thread. The peal must then be [`Bookings::answer`]ed.
    #[inline(always)]
    pub fn ring_nearby(&self, bell: &Bell, change: SlotChange) -> Peal {
        let peal = bell.ring(change, Company::Alone);
        self.subscriptions.prefetch(peal);
        peal
    }

    /// Comes before the passes of a tick.
    #[inline]
    pub fn begin_tick(&mut self, now: Tick) {
        self.now = Moment::of(now);
        if self.are_heeded && self.outlook.first_booking() < now {
            self.wake_all_booked();
        }
    }

    /// After a tick that failed before one of its passes, the wheels have turned past some bookings.
    #[cold]
    fn wake_all_booked(&mut self) {
        self.shards.iter_mut().for_each(Shard::wake_all_booked);
        self.survey_bands(0..self.bands.len());
    }

    /// Brings the outlooks up to date, after the shards of some bands have changed.
    #[inline]
    fn survey_bands(&mut self, changed: impl Iterator<Item = usize>) {
        for band in changed {
            self.bands[band] = Outlook::of(self.band(band).map(|(_, shard)| &shard.outlook));
        }
        self.outlook = Outlook::of(&self.bands);
    }

    /// A band's shards, each with its number.
    #[inline(always)]
    fn band(&self, band: usize) -> impl Iterator<Item = (usize, &Shard)> {
        let first = band * BAND;
        (first..).zip(&self.shards[first..self.shards.len().min(first + BAND)])
    }

    /// Whether a pass has anyone to visit.
    #[inline(always)]
    pub fn is_due(&self, pass: Pass) -> bool {
        self.outlook.is_due(pass, self.now.tick) || !self.woken[pass.index()].is_empty() || !self.are_heeded
    }

    /// Between ticks: the first from `now` on in which any pass has anyone to visit.
    #[inline]
    pub fn next_due(&self, now: Tick) -> Tick {
        if self.are_heeded && self.outlook.woken_passes == 0 && self.woken.iter().all(BitSet::is_empty) {
            self.outlook.first_booking().max(now)
        } else {
            now
        }
    }
}
