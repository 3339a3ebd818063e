//! One inserter's cycle.
//!
//! 1. *Idle* until the source has an item that the filter allows and the target has room for.
//! 2. *Grab*, at once: the least of the hand's size, what the source has of that item, and the target's room.
//! 3. *Swing* for half the cycle, rounded up.
//! 4. *Drop*, at once: what fits, waiting with any rest. Then swing back for the other half.
//!
//! At a belt, the hand fills or empties by one stack a tick, and an idle inserter may hold part of a hand.

use std::cmp::Ordering;

use cogline_ecs::{Component, Reflect};

use super::collect::{Appetite, PATIENCE, Scene};
use super::kind::{InserterKind, InserterKindId, InserterKinds};
use super::sleep::SleepPlan;
use crate::base::clock::{Shift, WorkTime};
use crate::base::content::ItemId;
use crate::base::units::{Direction, Power, Tick, Tile};
use crate::factory::alarms::{Pass, Watch};
use crate::factory::ports::Side;
use crate::factory::power::{Capacitor, shift};
use crate::factory::slots::{End, Hand, Shortfall, SlotId, SlotReader, SlotWriter, Slots};
use crate::factory::timesheet::{Worker, WorkerTask};
use crate::factory::{Part, Status};

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
enum ArmPhase {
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

    /// When its swing ends, if it is on its way to where `S` takes place.
    #[inline(always)]
    pub(super) fn arrival<S: Step>(&self) -> Option<WorkTime> {
        (self.phase == S::ARRIVING).then_some(self.swing_end)
    }

    /// Whether it waits where `S` takes place.
    #[inline(always)]
    pub(super) fn waits_for<S: Step>(&self) -> bool {
        self.phase == S::WAITING
    }

    /// Begins the swing that follows `S`, and gives its end. `clock` is the end of its shift.
    #[inline(always)]
    pub(super) fn swing_on<S: Step>(&mut self, kind: &InserterKind, clock: WorkTime) -> WorkTime {
        let (phase, length) = S::next_swing(kind);
        // A slowed swing ends within a tick, and the next one begins there.
        let start = if self.waits_for::<S>() { clock } else { self.swing_end };
        (self.phase, self.swing_end) = (phase, start.plus(WorkTime::of(length)));
        self.swing_end
    }

    /// Stops at the end of its swing, as `S` is not done.
    #[inline(always)]
    pub(super) fn stop<S: Step>(&mut self, now: Tick) {
        (self.phase, self.swing_end) = (S::WAITING, WorkTime::of(now));
    }

    /// Whether it has begun to fill its hand. Its status may then change while it waits.
    #[inline(always)]
    pub(super) fn is_collecting(&self) -> bool {
        self.phase == ArmPhase::Idle && self.hand.count > 0
    }

    /// How long it may sleep while it holds items over a belt; at least a tick.
    #[inline(never)]
    fn ticks_until_gap(&self, scene: &Scene) -> Tick {
        scene.belts.map_or(Tick::ZERO, |belts| belts.ticks_until_gap(self.target)).max(Tick(1))
    }

    /// How long it may sleep while it is idle at a belt, unless its target gains room; at least a tick.
    #[inline(never)]
    fn ticks_until_wanted(&self, kind: &InserterKind, scene: &Scene) -> Tick {
        let appetite = self.appetite(kind, &scene.slots);
        let belts = scene.belts.filter(|_| self.hand.count == 0 || kind.waits);
        belts.map_or(Tick::ZERO, |belts| belts.ticks_until_wanted(self.source, |item| appetite.of(item))).max(Tick(1))
    }

    /// Whether a try at `S` could change anything.
    #[inline(always)]
    pub(super) fn has_work<S: Step>(
        &self,
        kinds: &[InserterKind],
        capacitor: Option<&Capacitor>,
        scene: &Scene,
    ) -> bool {
        if self.phase == S::ARRIVING {
            return self.swing_end <= shift(capacitor, kinds[self.kind].power, scene.now).end;
        }
        self.phase == S::WAITING && S::is_worth_a_bid(self, &kinds[self.kind], scene)
    }

    /// Whether it could take anything from its source, which is no belt, and if not, why.
    #[inline(always)]
    fn try_grab(&self, kind: &InserterKind, reader: &SlotReader) -> Result<(), Shortfall> {
        if self.grabs_what_fits(kind) {
            return reader.choose(self.source, self.target, kind.filter, 1).map(drop);
        }
        let shortfall = || if reader.offers(self.source, kind.filter) { Shortfall::Room } else { Shortfall::Items };
        self.appetite(kind, reader).choose(self.source).map(drop).ok_or_else(shortfall)
    }

    /// Whether its grab is the plain one, from slots and for slots.
    #[inline(always)]
    fn grabs_what_fits(&self, kind: &InserterKind) -> bool {
        // An inserter whose belt was replaced by slots may still hold part of a hand.
        !(self.source.is_on_belt() | self.target.is_on_belt() | kind.full_hand | kind.waits | (self.hand.count > 0))
    }

    fn appetite<'a>(&self, kind: &'a InserterKind, slots: &'a SlotReader) -> Appetite<'a> {
        Appetite { kind, hand: self.hand, target: self.target, slots }
    }

    /// Whether a grab that is not the plain one could take anything, or end.
    #[inline(never)]
    fn can_collect(&self, kind: &InserterKind, scene: &Scene) -> bool {
        let appetite = self.appetite(kind, &scene.slots);
        self.hand.count > 0 && !kind.waits
            || match scene.belts_at(self.source) {
                Some(belts) => belts.offers(self.source, |item| appetite.of(item)),
                None => appetite.choose(self.source).is_some(),
            }
    }

    /// Adds to the hand, in a grab that is not the plain one.
    #[inline(never)]
    fn collect(&mut self, kind: &InserterKind, scene: &Scene, writer: &SlotWriter) {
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
    fn has_collected(&self, kind: &InserterKind, scene: &Scene) -> bool {
        let gives_up_at = self.waiting_since(scene.now).plus(WorkTime::of(PATIENCE));
        gives_up_at <= WorkTime::of(scene.now) || self.appetite(kind, &scene.slots).of(self.hand.item) == 0
    }
}

/// What an inserter does at one end of its swing.
#[expect(private_interfaces, reason = "only this file names the phases")]
pub(super) trait Step: 'static {
    const PASS: Pass;
    /// That of the other end.
    const NEXT_PASS: Pass;
    const ARRIVING: ArmPhase;
    const WAITING: ArmPhase;

    /// The end at which it takes place.
    fn end(inserter: &Inserter) -> End;

    /// The ring or the line of belts at this end, if other inserters may act on it in the same pass.
    fn contested_ring(inserter: &Inserter, scene: &Scene) -> Option<SlotId>;

    /// Starts to load what `act` will read.
    fn prefetch(inserter: &Inserter, scene: &Scene);

    /// Whether it could achieve anything if its turn came first.
    fn is_worth_a_bid(inserter: &Inserter, kind: &InserterKind, scene: &Scene) -> bool;

    /// Moves what can be moved, and says what was lacking, if it knows. It changes no ring but the one at this end.
    fn act(inserter: &mut Inserter, kind: &InserterKind, scene: &Scene, writer: &SlotWriter) -> Option<Shortfall>;

    /// Whether it may swing on, after a try.
    fn is_done(inserter: &Inserter, kind: &InserterKind, scene: &Scene) -> bool;

    /// The swing that follows.
    fn next_swing(kind: &InserterKind) -> (ArmPhase, Tick);

    /// Sets the alarms of one that has to wait.
    fn plan_wait(inserter: &Inserter, kind: &InserterKind, scene: &Scene, lacks: Option<Shortfall>, plan: SleepPlan);
}

pub(super) struct DropStep;

#[expect(private_interfaces, reason = "only this file names the phases")]
impl Step for DropStep {
    const PASS: Pass = Pass::Drop;
    const NEXT_PASS: Pass = Pass::Grab;
    const ARRIVING: ArmPhase = ArmPhase::Swinging;
    const WAITING: ArmPhase = ArmPhase::Holding;

    #[inline(always)]
    fn end(inserter: &Inserter) -> End {
        inserter.target
    }

    #[inline(always)]
    fn contested_ring(inserter: &Inserter, scene: &Scene) -> Option<SlotId> {
        scene.contested(inserter.target, Side::Target)
    }

    #[inline(always)]
    fn prefetch(Inserter { target, .. }: &Inserter, scene: &Scene) {
        scene.prefetch(*target);
    }

    #[inline(always)]
    fn is_worth_a_bid(inserter: &Inserter, _: &InserterKind, scene: &Scene) -> bool {
        scene.belts_at(inserter.target).is_none_or(|belts| belts.has_gap(inserter.target))
    }

    #[inline(always)]
    fn act(inserter: &mut Inserter, kind: &InserterKind, scene: &Scene, writer: &SlotWriter) -> Option<Shortfall> {
        let Inserter { source, target, hand, .. } = inserter;
        match scene.belts_at(*target) {
            Some(belts) => belts.put(*target, hand, u16::from(kind.piles) + 1),
            None => writer.drop_load(target, hand),
        }
        // One that collects from a belt remembers its item, for its status.
        if hand.count == 0 && !source.is_on_belt() {
            *hand = Hand::EMPTY;
        }
        None
    }

    #[inline(always)]
    fn is_done(inserter: &Inserter, _: &InserterKind, _: &Scene) -> bool {
        inserter.hand.count == 0
    }

    #[inline(always)]
    fn next_swing(kind: &InserterKind) -> (ArmPhase, Tick) {
        (ArmPhase::Returning, kind.swing_back)
    }

    #[inline(always)]
    fn plan_wait(inserter: &Inserter, _: &InserterKind, scene: &Scene, _: Option<Shortfall>, mut plan: SleepPlan) {
        if inserter.target.is_on_belt() {
            plan.after(Pass::Drop, inserter.ticks_until_gap(scene));
        } else {
            plan.watch(inserter.target.ring, Watch::emptied(Pass::Drop));
        }
    }
}

pub(super) struct GrabStep;

#[expect(private_interfaces, reason = "only this file names the phases")]
impl Step for GrabStep {
    const PASS: Pass = Pass::Grab;
    const NEXT_PASS: Pass = Pass::Drop;
    const ARRIVING: ArmPhase = ArmPhase::Returning;
    const WAITING: ArmPhase = ArmPhase::Idle;

    #[inline(always)]
    fn end(inserter: &Inserter) -> End {
        inserter.source
    }

    #[inline(always)]
    fn contested_ring(inserter: &Inserter, scene: &Scene) -> Option<SlotId> {
        scene.contested(inserter.source, Side::Source)
    }

    #[inline(always)]
    fn prefetch(Inserter { source, target, .. }: &Inserter, scene: &Scene) {
        scene.prefetch(*source);
        scene.slots.slots.prefetch(target.ring);
    }

    #[inline(always)]
    fn is_worth_a_bid(inserter: &Inserter, kind: &InserterKind, scene: &Scene) -> bool {
        if inserter.grabs_what_fits(kind) {
            inserter.try_grab(kind, &scene.slots).is_ok()
        } else {
            inserter.can_collect(kind, scene)
        }
    }

    #[inline(always)]
    fn act(inserter: &mut Inserter, kind: &InserterKind, scene: &Scene, writer: &SlotWriter) -> Option<Shortfall> {
        if !inserter.grabs_what_fits(kind) {
            inserter.collect(kind, scene, writer);
            return None;
        }
        match writer.choose(inserter.source, inserter.target, kind.filter, kind.hand) {
            Ok((slot, room)) => {
                inserter.hand = Hand { item: slot.item(), count: writer.reserve(&mut inserter.source, slot, room) };
                None
            }
            Err(shortfall) => Some(shortfall),
        }
    }

    #[inline(always)]
    fn is_done(inserter: &Inserter, kind: &InserterKind, scene: &Scene) -> bool {
        match inserter.hand.count {
            0 => false,
            count if kind.waits => count >= kind.hand,
            _ => !inserter.source.is_on_belt() || inserter.has_collected(kind, scene),
        }
    }

    #[inline(always)]
    fn next_swing(kind: &InserterKind) -> (ArmPhase, Tick) {
        (ArmPhase::Swinging, kind.swing_there)
    }

    #[inline(always)]
    fn plan_wait(
        inserter: &Inserter,
        kind: &InserterKind,
        scene: &Scene,
        lacks: Option<Shortfall>,
        mut plan: SleepPlan,
    ) {
        let Inserter { source, target, .. } = *inserter;
        if source.is_on_belt() {
            plan.after(Pass::Grab, inserter.ticks_until_wanted(kind, scene));
            return plan.watch(target.ring, Watch::emptied(Pass::Grab));
        }
        plan.watch(source.ring, Watch::filled(Pass::Grab));
        // Room is of no use to it while it has nothing to take.
        if lacks.map_or_else(|| scene.slots.offers(source, kind.filter), |lacks| lacks == Shortfall::Room) {
            plan.watch(target.ring, Watch::emptied(Pass::Grab));
        }
    }
}

/// The tiles that an inserter with `facing` reaches, so that it notices a building that is put there later.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "reach", multi)]
pub(crate) struct Reach {
    /// Which of the entity's inserters.
    pub inserter: u32,
    pub from: Tile,
    pub to: Tile,
}

impl Reach {
    /// How far either tile is from the inserter's own.
    pub fn tiles(&self) -> u16 {
        (self.to.x.abs_diff(self.from.x).max(self.to.y.abs_diff(self.from.y)) / 2) as u16
    }

    /// The way that the inserter carries items.
    pub fn way(&self) -> Direction {
        match (self.to.x.cmp(&self.from.x), self.to.y < self.from.y) {
            (Ordering::Greater, _) => Direction::East,
            (Ordering::Less, _) => Direction::West,
            (Ordering::Equal, true) => Direction::North,
            (Ordering::Equal, false) => Direction::South,
        }
    }
}

impl Worker for Inserter {
    const PART: Part = Part::Inserter;
    type Table = InserterKinds;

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
