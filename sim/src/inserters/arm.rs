//! One inserter's cycle.
//!
//! 1. *Idle* until the source has an item that the filter allows and the target has room for.
//! 2. *Grab*, at once: the least of the hand's size, what the source has of that item, and the target's room.
//! 3. *Swing* for half the cycle, rounded up.
//! 4. *Drop*, at once: what fits, waiting with any rest. Then swing back for the other half.

use std::ops::{Deref, Index};

use cogline_ecs::{Component, Reflect, Resource};
use serde::{Deserialize, Serialize};

use crate::alarm::Alarm;
use crate::blueprint::InserterSpec;
use crate::catalog::Kinds;
use crate::clock::{Shift, WorkTime};
use crate::content::{FilterId, ItemId};
use crate::power::{Capacitor, Mains, shift};
use crate::slots::{End, Hand, Shelves, SlotId, Slots, Stock, Watch};
use crate::status::Status;
use crate::units::{Power, Tick};

/// Names an [`InserterKind`].
#[derive(Reflect, Clone, Copy, Debug)]
pub(crate) struct InserterKindId(u16);

/// What inserters of one kind have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct InserterKind {
    pub power: Power,
    swing_there: Tick,
    swing_back: Tick,
    pub hand: u16,
    pub filter: FilterId,
}

impl InserterKind {
    pub fn cycle(&self) -> Tick {
        Tick(self.swing_there.0.saturating_add(self.swing_back.0))
    }
}

/// All kinds of inserter that have been built.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(name = "inserter_kinds", unhashed)]
pub(crate) struct InserterKinds(Kinds<InserterKind, InserterKind>);

impl InserterKinds {
    /// How many kinds an inserter's 16 bits can tell apart.
    pub const LIMIT: usize = 1 << u16::BITS;

    pub fn get(&self, id: InserterKindId) -> Option<&InserterKind> {
        self.0.all().get(usize::from(id.0))
    }

    /// How many more there may be.
    pub fn room(&self) -> usize {
        Self::LIMIT.saturating_sub(self.0.all().len())
    }

    pub fn intern(&mut self, spec: &InserterSpec) -> InserterKindId {
        let (swing_there, swing_back) = (Tick(spec.cycle.0.div_ceil(2)), Tick(spec.cycle.0 / 2));
        let kind = InserterKind { power: spec.power, swing_there, swing_back, hand: spec.hand, filter: spec.filter };
        InserterKindId(self.0.intern(kind, |&kind| kind) as u16)
    }
}

impl Deref for InserterKinds {
    type Target = [InserterKind];

    fn deref(&self) -> &[InserterKind] {
        self.0.all()
    }
}

impl Index<InserterKindId> for [InserterKind] {
    type Output = InserterKind;

    #[inline(always)]
    fn index(&self, id: InserterKindId) -> &InserterKind {
        &self[usize::from(id.0)]
    }
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
enum Phase {
    Idle,
    Swinging,
    /// At the target, with items that do not fit.
    Holding,
    Returning,
}

/// Moves items from one entity's ring to another's.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "inserter", multi)]
pub(crate) struct Inserter {
    /// While it moves: when the swing ends, on the entity's clock. While it waits: when it ended, on the world's.
    swing_end: WorkTime,
    pub source: End,
    pub target: End,
    pub hand: Hand,
    pub kind: InserterKindId,
    phase: Phase,
}

impl Inserter {
    /// An idle inserter that faces nothing yet.
    pub fn new(kind: InserterKindId, now: Tick) -> Self {
        let nothing = End::of(SlotId::NONE);
        Self {
            swing_end: WorkTime::of(now),
            source: nothing,
            target: nothing,
            hand: Hand::EMPTY,
            kind,
            phase: Phase::Idle,
        }
    }

    #[inline(always)]
    pub fn is_moving(&self) -> bool {
        matches!(self.phase, Phase::Swinging | Phase::Returning)
    }

    /// Whether it can work on this tick, given the energy, and if not, why.
    pub fn status(&self, kind: &InserterKind, shelves: &Shelves) -> Status {
        match self.phase {
            Phase::Swinging | Phase::Returning => Status::Working,
            Phase::Holding => Status::OutputFull,
            Phase::Idle if self.can_grab(kind, shelves) => Status::Working,
            Phase::Idle if shelves.offers(self.source, kind.filter) => Status::OutputFull,
            Phase::Idle => Status::NoIngredient(ItemId::NONE),
        }
    }

    /// Moves the end of the swing on, after its entity has been disabled for so long.
    pub fn postpone(&mut self, pause: WorkTime) {
        if self.is_moving() {
            self.swing_end = self.swing_end.plus(pause);
        }
    }

    /// Since when it has stood still; `now` if its swing is only just ending.
    pub(super) fn waiting_since(&self, now: Tick) -> WorkTime {
        if self.is_moving() { WorkTime::of(now) } else { self.swing_end }
    }

    /// After the pass of `S`: shortens the sleep before each pass to what it needs, and adds what it waits for.
    #[inline(always)]
    pub(super) fn plan_sleep<S: Step>(&self, shift: Shift, sleep: &mut [Tick; 2], alarm: &mut Alarm) {
        let mut wake = |pass: usize, ticks| sleep[pass] = sleep[pass].min(ticks);
        match self.phase {
            Phase::Swinging => wake(Drop::PASS, shift.ticks_until(self.swing_end)),
            Phase::Returning => wake(Grab::PASS, shift.ticks_until(self.swing_end)),
            // Alarms are read after the drops, so it has to read its own.
            Phase::Holding => {
                wake(Drop::PASS, Tick::ZERO);
                alarm.watch(Watch::emptied(self.target.ring));
            }
            // The alarm that is being replaced may have been about to ring for this tick's grabs.
            Phase::Idle if S::WAITING != Phase::Idle => wake(Grab::PASS, Tick::ZERO),
            Phase::Idle => {
                alarm.watch(Watch::filled(self.source.ring));
                alarm.watch(Watch::emptied(self.target.ring));
            }
        }
    }

    /// Whether it arrives where `S` takes place, or waits there and `may_go_on`.
    #[inline(always)]
    pub(super) fn is_ready<S: Step>(
        &self,
        kind: &InserterKind,
        mains: &Mains,
        may_go_on: impl FnOnce() -> bool,
    ) -> bool {
        self.phase == S::ARRIVING && self.swing_end <= mains.shift(kind.power).end
            || self.phase == S::WAITING && may_go_on()
    }

    /// Whether a try at `S` could change anything.
    #[inline(always)]
    pub(super) fn has_work<S: Step>(
        &self,
        kinds: &[InserterKind],
        capacitor: Option<&Capacitor>,
        now: Tick,
        shelves: &Shelves,
    ) -> bool {
        if self.phase == S::ARRIVING {
            return self.swing_end <= shift(capacitor, kinds[self.kind].power, now).end;
        }
        self.phase == S::WAITING && S::is_worth_a_bid(self, &kinds[self.kind], shelves)
    }

    /// After a try at `S`: swings on if that is done, and otherwise waits.
    #[inline(always)]
    pub(super) fn go_on<S: Step>(&mut self, kind: &InserterKind, mains: &mut Mains) {
        let was_moving = self.is_moving();
        (self.phase, self.swing_end) = match S::next_swing(self, kind) {
            Some((phase, length)) => {
                // A slowed swing ends within a tick, and the next one begins there.
                let start = if was_moving { self.swing_end } else { mains.shift(kind.power).end };
                (phase, start.plus(WorkTime::of(length)))
            }
            None => (S::WAITING, self.waiting_since(mains.now)),
        };
        mains.switch(kind.power, was_moving, self.is_moving());
    }

    #[inline(always)]
    fn can_grab(&self, kind: &InserterKind, shelves: &Shelves) -> bool {
        shelves.choose(self.source, self.target, kind.filter, 1).is_some()
    }
}

/// What an inserter does at one end of its swing.
#[expect(private_interfaces, reason = "only this file names the phases")]
pub(super) trait Step: 'static {
    /// Its place among the passes of a tick.
    const PASS: usize;
    const ARRIVING: Phase;
    const WAITING: Phase;

    /// The ring at this end, if other inserters act on it in the same pass.
    fn contested_ring(inserter: &Inserter, slots: &Slots) -> Option<SlotId>;

    /// Starts to load what `act` will read.
    fn prefetch(inserter: &Inserter, slots: &Slots);

    /// Whether it could achieve anything if its turn came first.
    fn is_worth_a_bid(inserter: &Inserter, kind: &InserterKind, shelves: &Shelves) -> bool;

    /// Moves what can be moved. It changes no ring but the one at this end.
    fn act(inserter: &mut Inserter, kind: &InserterKind, stock: &Stock);

    /// The swing that follows, if the step is done.
    fn next_swing(inserter: &Inserter, kind: &InserterKind) -> Option<(Phase, Tick)>;
}

pub(super) struct Drop;

#[expect(private_interfaces, reason = "only this file names the phases")]
impl Step for Drop {
    const PASS: usize = 0;
    const ARRIVING: Phase = Phase::Swinging;
    const WAITING: Phase = Phase::Holding;

    #[inline(always)]
    fn contested_ring(inserter: &Inserter, slots: &Slots) -> Option<SlotId> {
        Some(inserter.target.ring).filter(|&ring| slots.traits(ring).room_is_contested())
    }

    #[inline(always)]
    fn prefetch(Inserter { target, .. }: &Inserter, slots: &Slots) {
        slots.prefetch_with_ring(target.slot, target.ring);
    }

    #[inline(always)]
    fn is_worth_a_bid(_: &Inserter, _: &InserterKind, _: &Shelves) -> bool {
        true
    }

    #[inline(always)]
    fn act(Inserter { target, hand, .. }: &mut Inserter, _: &InserterKind, stock: &Stock) {
        stock.put(target, hand);
        stock.overfill(target, hand);
        if hand.count == 0 {
            *hand = Hand::EMPTY;
        }
    }

    #[inline(always)]
    fn next_swing(inserter: &Inserter, kind: &InserterKind) -> Option<(Phase, Tick)> {
        (inserter.hand.count == 0).then_some((Phase::Returning, kind.swing_back))
    }
}

pub(super) struct Grab;

#[expect(private_interfaces, reason = "only this file names the phases")]
impl Step for Grab {
    const PASS: usize = 1;
    const ARRIVING: Phase = Phase::Returning;
    const WAITING: Phase = Phase::Idle;

    #[inline(always)]
    fn contested_ring(inserter: &Inserter, slots: &Slots) -> Option<SlotId> {
        Some(inserter.source.ring).filter(|&ring| slots.traits(ring).items_are_contested())
    }

    #[inline(always)]
    fn prefetch(Inserter { source, target, .. }: &Inserter, slots: &Slots) {
        slots.prefetch_with_ring(source.slot, source.ring);
        slots.prefetch(target.slot);
    }

    #[inline(always)]
    fn is_worth_a_bid(inserter: &Inserter, kind: &InserterKind, shelves: &Shelves) -> bool {
        inserter.can_grab(kind, shelves)
    }

    #[inline(always)]
    fn act(inserter: &mut Inserter, kind: &InserterKind, stock: &Stock) {
        if let Some((slot, room)) = stock.choose(inserter.source, inserter.target, kind.filter, kind.hand) {
            inserter.hand = Hand { item: slot.item(), count: stock.reserve(&mut inserter.source, slot, room) };
        }
    }

    #[inline(always)]
    fn next_swing(inserter: &Inserter, kind: &InserterKind) -> Option<(Phase, Tick)> {
        (inserter.hand.count > 0).then_some((Phase::Swinging, kind.swing_there))
    }
}
