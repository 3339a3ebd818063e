//! Alarms: whatever waits is not touched until its tick comes, or until a ring of slots changes.
//!
//! An entity is due for a [`Pass`] when its booking on a timing wheel comes round, or when a bell or a system wakes it.
//! An alarm may come early and for nothing, for the rules then find nothing to do. It may never come late. Alarms are no
//! part of the state: to look at once is always right, and that is what a loaded world starts with.

mod bells;
mod changes;
mod pass;
mod round;
mod shard;
mod wheel;

use cogline_ecs::Entity;

use self::bells::Bells;
pub(crate) use self::changes::SlotChange;
pub(crate) use self::pass::{Pass, Watch};
pub(crate) use self::round::{Bookings, Due};
pub(crate) use self::shard::Shard;
use self::shard::{Numbering, SHARD};
use self::wheel::Moment;
use crate::base::bit_set::BitSet;
use crate::base::sharing::Sharing;
use crate::base::units::Tick;

/// Edits may leave behind this many subscriptions, and as many again as are in use, before all are made anew.
const SPARE_SUBSCRIPTIONS: usize = 1024;

/// Who is due, and who will be when. The default is not heeded: everything is then looked at on every tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Alarms {
    are_heeded: bool,
    tracks_status: bool,
    numbering: Numbering,
    /// The tick that is being run.
    now: Moment,
    /// By pass. A set has room only for entities that are enrolled, so to wake any other does nothing.
    woken: [BitSet; Pass::COUNT],
    shards: Vec<Shard>,
    /// By pass, no booking in any shard comes before this.
    next_due: [Tick; Pass::TIMED],
    bells: Bells,
    most_subscriptions: usize,
    /// Only a system that has the slots to itself may `run` work through this.
    pub sharing: Sharing,
}

impl Alarms {
    /// Forgets all alarms. Every entity must then be enrolled again.
    pub fn reset(&mut self, are_heeded: bool, tracks_status: bool) {
        let Self { sharing, now, .. } = std::mem::take(self);
        let numbering = if sharing.always_splits() { Numbering::SPREAD_OUT } else { Numbering::default() };
        let next_due = [Tick::NEVER; _];
        *self = Self { are_heeded, tracks_status, numbering, now, next_due, sharing, ..Self::default() };
    }

    /// Notes that every entity has been enrolled.
    pub fn close_enrolment(&mut self) {
        self.bells.link();
        self.most_subscriptions = 2 * self.bells.subscriptions() + SPARE_SUBSCRIPTIONS;
    }

    /// Whether edits have left so many subscriptions behind that it is time for a `reset`.
    pub fn are_cluttered(&self) -> bool {
        self.bells.subscriptions() > self.most_subscriptions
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
            }
            self.woken[pass.index()].fit(number + 1);
            self.woken[pass.index()].insert_alone(number);
        }
    }

    /// Lets an entity [`watch`](Self::watch) for these changes to a ring. The ring with no slots never changes.
    #[inline]
    pub fn subscribe(&mut self, entity: Entity, ring: usize, watch: Watch) {
        if self.are_heeded && ring != 0 {
            self.bells.subscribe(ring, self.numbering.number(entity) as u32, watch);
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

    /// Has the ring's next such change wake those that have subscribed to it.
    #[inline(always)]
    pub fn watch(&self, ring: usize, watch: Watch) {
        self.bells.watch(ring, watch, self.sharing.company());
    }

    /// Replaces what a pass watches for at a ring, for the only subscriber of that pass, while it is the ring's writer.
    #[inline(always)]
    pub fn watch_own(&self, ring: usize, pass: Pass, watch: Watch) {
        self.bells.rewatch_alone(ring, Watch::either(pass), watch);
    }

    /// Whether all that have subscribed to a ring lie in one shard. For a belt it is false.
    #[inline(always)]
    pub fn is_heard_in_one_shard(&self, ring: usize) -> bool {
        self.bells.is_heard_in_one_shard(ring)
    }

    /// Starts to load what it takes to watch a ring.
    #[inline(always)]
    pub fn prefetch_watch(&self, ring: usize) {
        self.bells.prefetch(ring);
    }

    /// Starts to load what it takes to tell of a change to a ring.
    #[inline(always)]
    pub fn prefetch_change(&self, ring: usize) {
        self.bells.prefetch_list(ring);
    }

    /// Wakes those that wait for this change to a ring.
    #[inline(always)]
    pub fn note(&self, ring: usize, SlotChange(change): SlotChange) {
        if self.bells.is_awaited(ring, change) {
            self.ring(ring, change);
        }
    }

    #[inline(never)]
    fn ring(&self, ring: usize, change: Watch) {
        let company = self.sharing.company();
        self.bells.ring(ring, change, company, |pass, id| self.woken[pass].insert(id, company));
    }

    /// Comes before the passes of a tick.
    #[inline]
    pub fn begin_tick(&mut self, now: Tick) {
        self.now = Moment::of(now);
        if self.are_heeded && self.next_due.iter().any(|&next| next < now) {
            self.wake_all_booked();
        }
    }

    /// After a tick that failed before one of its passes, the wheels have turned past some bookings.
    #[cold]
    fn wake_all_booked(&mut self) {
        for (number, shard) in self.shards.iter_mut().enumerate() {
            shard.take_all(|pass, place| self.woken[pass].insert_alone(number * SHARD + place));
        }
        self.next_due = [Tick::NEVER; _];
    }

    /// Whether a pass has anyone to visit.
    #[inline(always)]
    pub fn is_due(&self, pass: Pass) -> bool {
        let is_booked = self.next_due.get(pass.index()).is_some_and(|&next| next <= self.now.tick);
        is_booked || !self.woken[pass.index()].is_empty() || !self.are_heeded
    }

    /// Between ticks: the first from `now` on in which any pass has anyone to visit.
    #[inline]
    pub fn next_due(&self, now: Tick) -> Tick {
        if self.are_heeded && self.woken.iter().all(BitSet::is_empty) {
            self.next_due.into_iter().fold(Tick::NEVER, Tick::min).max(now)
        } else {
            now
        }
    }
}
