//! One inserter's cycle.
//!
//! 1. *Idle* until the source has an item that the filter allows and the target has room for.
//! 2. *Grab*, at once: the least of the hand's size, what the source has of that item, and the target's room.
//! 3. *Swing* for half the cycle, rounded up.
//! 4. *Drop*, at once: what fits, waiting with any rest. Then swing back for the other half.
//!
//! At a belt, the hand fills or empties by one stack a tick, and an idle inserter may hold part of a hand.

use cogline_ecs::{Component, Reflect};

use super::collect::{Appetite, PATIENCE, Scene};
use super::kind::{InserterKind, InserterKindId, InserterKinds};
use crate::base::clock::{Shift, WorkTime};
use crate::base::content::ItemId;
use crate::base::units::{Power, Tick};
use crate::factory::alarms::Watch;
use crate::factory::slots::{End, Hand, Shortfall, SlotId, SlotReader, SlotWriter, Slots};
use crate::factory::timesheet::{Worker, WorkerTask};
use crate::factory::{Part, Status};

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum ArmPhase {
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
    phase: ArmPhase,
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
            phase: ArmPhase::Idle,
        }
    }

    #[inline(always)]
    pub fn is_moving(&self) -> bool {
        matches!(self.phase, ArmPhase::Swinging | ArmPhase::Returning)
    }

    /// Whether it is on its way to the target with something.
    pub(super) fn is_carrying(&self) -> bool {
        self.phase == ArmPhase::Swinging && self.hand.count > 0
    }

    /// Whether it can work on this tick, given the energy, and if not, why.
    #[inline(always)]
    pub fn status(&self, kind: &InserterKind, reader: &SlotReader) -> Status {
        match self.phase {
            ArmPhase::Swinging | ArmPhase::Returning => Status::Working,
            ArmPhase::Holding => Status::OutputFull,
            ArmPhase::Idle => self.idle_status(kind, reader),
        }
    }

    fn idle_status(&self, kind: &InserterKind, reader: &SlotReader) -> Status {
        if self.source.is_on_belt() {
            return self.status_at_belt(kind, reader);
        }
        match self.try_grab(kind, reader) {
            Ok(()) => Status::Working,
            Err(Shortfall::Room) => Status::OutputFull,
            Err(Shortfall::Items) => Status::NoIngredient(ItemId::NONE),
        }
    }

    /// What comes by changes with every tick, so it goes by the item that it carried last.
    fn status_at_belt(&self, kind: &InserterKind, reader: &SlotReader) -> Status {
        match self.hand {
            Hand { count: 1.., .. } if !kind.waits => Status::Working,
            Hand { item, count: 0 } if item != ItemId::NONE && self.appetite(kind, reader).of(item) == 0 => {
                Status::OutputFull
            }
            _ => Status::NoIngredient(ItemId::NONE),
        }
    }

    /// Where its hand is before this shift: from 0 at the source to 1 at the target.
    #[inline]
    pub(super) fn swing(&self, kind: &InserterKind, shift: Shift) -> f32 {
        match self.phase {
            ArmPhase::Idle => 0.0,
            ArmPhase::Swinging => 1.0 - shift.share_left(self.swing_end, WorkTime::of(kind.swing_there)),
            ArmPhase::Holding => 1.0,
            ArmPhase::Returning => shift.share_left(self.swing_end, WorkTime::of(kind.swing_back)),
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

    /// When its swing ends, if it is in this phase.
    #[inline(always)]
    pub(super) fn arrival(&self, phase: ArmPhase) -> Option<WorkTime> {
        (self.phase == phase).then_some(self.swing_end)
    }

    #[inline(always)]
    pub(super) fn is_in(&self, phase: ArmPhase) -> bool {
        self.phase == phase
    }

    /// Begins a swing, and gives its end. `clock` is the end of its shift.
    #[inline(always)]
    pub(super) fn swing_on(&mut self, (phase, length): (ArmPhase, Tick), clock: WorkTime) -> WorkTime {
        // A slowed swing ends within a tick, and the next one begins there.
        let start = if self.is_moving() { self.swing_end } else { clock };
        (self.phase, self.swing_end) = (phase, start.plus(WorkTime::of(length)));
        self.swing_end
    }

    /// Stops at the end of its swing, to wait in this phase.
    #[inline(always)]
    pub(super) fn stop(&mut self, phase: ArmPhase, now: Tick) {
        (self.phase, self.swing_end) = (phase, WorkTime::of(now));
    }

    /// Whether it has begun to fill its hand. Its status may then change while it waits.
    #[inline(always)]
    pub(super) fn is_collecting(&self) -> bool {
        self.phase == ArmPhase::Idle && self.hand.count > 0
    }

    /// How long it may sleep while it holds items over a belt; at least a tick.
    #[inline(never)]
    pub(super) fn ticks_until_gap(&self, scene: &Scene) -> Tick {
        scene.belts.map_or(Tick::ZERO, |belts| belts.ticks_until_gap(self.target)).max(Tick(1))
    }

    /// How long it may sleep while it is idle at a belt, unless its target gains room; at least a tick.
    #[inline(never)]
    pub(super) fn ticks_until_wanted(&self, kind: &InserterKind, scene: &Scene) -> Tick {
        let appetite = self.appetite(kind, &scene.slots);
        let belts = scene.belts.filter(|_| self.hand.count == 0 || kind.waits);
        belts.map_or(Tick::ZERO, |belts| belts.ticks_until_wanted(self.source, |item| appetite.of(item))).max(Tick(1))
    }

    /// Whether it could take anything from its source, which is no belt, and if not, why.
    #[inline(always)]
    pub(super) fn try_grab(&self, kind: &InserterKind, reader: &SlotReader) -> Result<(), Shortfall> {
        if self.grabs_what_fits(kind) {
            return reader.choose(self.source, self.target, kind.filter, 1).map(drop);
        }
        let shortfall = || if reader.offers(self.source, kind.filter) { Shortfall::Room } else { Shortfall::Items };
        self.appetite(kind, reader).choose(self.source).map(drop).ok_or_else(shortfall)
    }

    /// Whether its grab is the plain one, from slots and for slots.
    #[inline(always)]
    pub(super) fn grabs_what_fits(&self, kind: &InserterKind) -> bool {
        // An inserter whose belt was replaced by slots may still hold part of a hand.
        !(self.source.is_on_belt() | self.target.is_on_belt() | kind.full_hand | kind.waits | (self.hand.count > 0))
    }

    fn appetite<'a>(&self, kind: &'a InserterKind, slots: &'a SlotReader) -> Appetite<'a> {
        Appetite { kind, hand: self.hand, target: self.target, slots }
    }

    /// Whether a grab that is not the plain one could take anything, or end.
    #[inline(never)]
    pub(super) fn can_collect(&self, kind: &InserterKind, scene: &Scene) -> bool {
        let appetite = self.appetite(kind, &scene.slots);
        self.hand.count > 0 && !kind.waits
            || match scene.belts_at(self.source) {
                Some(belts) => belts.offers(self.source, |item| appetite.of(item)),
                None => appetite.choose(self.source).is_some(),
            }
    }

    /// Adds to the hand, in a grab that is not the plain one.
    #[inline(never)]
    pub(super) fn collect(&mut self, kind: &InserterKind, scene: &Scene, writer: &SlotWriter) {
        let appetite = self.appetite(kind, &scene.slots);
        let taken = match scene.belts_at(self.source) {
            Some(belts) => belts.take(self.source, |item| appetite.of(item)),
            None => appetite.choose(self.source).map(|(slot, wanted)| Hand {
                item: slot.item(),
                count: writer.reserve(&mut self.source, slot, wanted),
            }),
        };
        let Some(Hand { item, count }) = taken else { return };
        self.hand = Hand { item, count: self.hand.count + count };
        if !self.is_moving() {
            self.swing_end = WorkTime::of(scene.now);
        }
    }

    /// Whether it leaves a belt with the part of a hand that it has.
    #[inline(never)]
    pub(super) fn has_collected(&self, kind: &InserterKind, scene: &Scene) -> bool {
        let gives_up_at = self.waiting_since(scene.now).plus(WorkTime::of(PATIENCE));
        gives_up_at <= WorkTime::of(scene.now) || self.appetite(kind, &scene.slots).of(self.hand.item) == 0
    }
}

impl Worker for Inserter {
    const PART: Part = Part::Inserter;
    type Table = InserterKinds;

    #[inline(always)]
    fn is_busy(&self) -> bool {
        self.is_moving()
    }

    #[inline(always)]
    fn wish(&self, kinds: &InserterKinds, reader: &SlotReader) -> (Status, Power) {
        let kind = &kinds[self.kind];
        (self.status(kind, reader), kind.power)
    }

    #[inline(always)]
    fn watch(&self, wish: Status, _: SlotId, slots: &Slots) -> bool {
        let (source, target) = (self.source.ring, self.target.ring);
        match wish {
            _ if self.phase != ArmPhase::Idle => {}
            Status::Working => return false,
            _ if self.source.is_on_belt() => slots.watch(target, Watch::ROOM_CHANGED),
            Status::OutputFull => {
                slots.watch(source, Watch::OFFER_CHANGED);
                slots.watch(target, Watch::ROOM_CHANGED);
            }
            _ => slots.watch(source, Watch::OFFER_CHANGED),
        }
        true
    }

    fn task(&self, _: &InserterKinds) -> WorkerTask {
        WorkerTask { recipe: None, source: self.source.ring, target: self.target.ring }
    }
}
