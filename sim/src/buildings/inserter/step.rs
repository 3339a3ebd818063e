//! The two ends of an inserter's swing: the drop, and the grab.

use super::arm::{ArmPhase, Inserter};
use super::collect::Scene;
use super::kind::InserterKind;
use super::sleep::SleepPlan;
use crate::base::units::Tick;
use crate::factory::alarms::{Pass, Watch};
use crate::factory::ports::Side;
use crate::factory::power::{Capacitor, shift};
use crate::factory::slots::{End, Hand, Shortfall, SlotId, SlotWriter};

/// What has come of a try.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    /// It may swing on.
    Done,
    Lacks(Shortfall),
    /// Only the inserter and its ends can tell.
    Open,
}

/// What an inserter does at one end of its swing.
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

    /// Moves what can be moved. It changes no ring but the one at this end.
    fn act(inserter: &mut Inserter, kind: &InserterKind, scene: &Scene, writer: &SlotWriter) -> Outcome;

    /// Whether it may swing on, after a try whose outcome is open.
    fn is_done(inserter: &Inserter, kind: &InserterKind, scene: &Scene) -> bool;

    /// The swing that follows.
    fn next_swing(kind: &InserterKind) -> (ArmPhase, Tick);

    /// Sets the alarms of one that has to wait.
    fn plan_wait(inserter: &Inserter, kind: &InserterKind, scene: &Scene, outcome: Outcome, plan: SleepPlan);

    /// Whether a try could change anything.
    #[inline(always)]
    fn has_work(inserter: &Inserter, kinds: &[InserterKind], capacitor: Option<&Capacitor>, scene: &Scene) -> bool {
        if let Some(arrival) = inserter.arrival(Self::ARRIVING) {
            return arrival <= shift(capacitor, kinds[inserter.kind].power, scene.now).end;
        }
        inserter.is_in(Self::WAITING) && Self::is_worth_a_bid(inserter, &kinds[inserter.kind], scene)
    }
}

pub(super) struct DropStep;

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
    fn act(inserter: &mut Inserter, kind: &InserterKind, scene: &Scene, writer: &SlotWriter) -> Outcome {
        let Inserter { source, target, hand, .. } = inserter;
        match scene.belts_at(*target) {
            Some(belts) => belts.put(*target, hand, u16::from(kind.piles) + 1),
            None => writer.drop_load(target, hand),
        }
        // One that collects from a belt remembers its item, for its status.
        if hand.count == 0 && !source.is_on_belt() {
            *hand = Hand::EMPTY;
        }
        Outcome::Open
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
    fn plan_wait(inserter: &Inserter, _: &InserterKind, scene: &Scene, _: Outcome, mut plan: SleepPlan) {
        if inserter.target.is_on_belt() {
            plan.after(Pass::Drop, inserter.ticks_until_gap(scene));
        } else {
            plan.watch(inserter.target.ring, Watch::emptied(Pass::Drop));
        }
    }
}

pub(super) struct GrabStep;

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
    fn act(inserter: &mut Inserter, kind: &InserterKind, scene: &Scene, writer: &SlotWriter) -> Outcome {
        if !inserter.grabs_what_fits(kind) {
            inserter.collect(kind, scene, writer);
            return Outcome::Open;
        }
        match writer.choose(inserter.source, inserter.target, kind.filter, kind.hand) {
            Ok((slot, room)) => {
                inserter.hand = Hand { item: slot.item(), count: writer.reserve(&mut inserter.source, slot, room) };
                Outcome::Done
            }
            Err(shortfall) => Outcome::Lacks(shortfall),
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
    fn plan_wait(inserter: &Inserter, kind: &InserterKind, scene: &Scene, outcome: Outcome, mut plan: SleepPlan) {
        let Inserter { source, target, .. } = *inserter;
        if source.is_on_belt() {
            plan.after(Pass::Grab, inserter.ticks_until_wanted(kind, scene));
            return plan.watch(target.ring, Watch::emptied(Pass::Grab));
        }
        plan.watch(source.ring, Watch::filled(Pass::Grab));
        // Room is of no use to it while it has nothing to take.
        let has_offer = match outcome {
            Outcome::Lacks(shortfall) => shortfall == Shortfall::Room,
            _ => scene.slots.offers(source, kind.filter),
        };
        if has_offer {
            plan.watch(target.ring, Watch::emptied(Pass::Grab));
        }
    }
}
