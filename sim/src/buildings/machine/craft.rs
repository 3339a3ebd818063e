//! A craft starts as soon as its ingredients are there, with or without energy or room, consumes them, and works on
//! that same tick. Its products appear when it ends; if they do not fit, it waits. Work left over carries into the
//! next craft if that can start at once.

use cogline_ecs::{Entity, Reflect};

use super::bonus::{Bonus, Job, Tallies};
use super::kind::{MachineKind, MachineKindId};
use super::plan::{Exact, Plan};
use crate::base::clock::{Shift, WorkTime};
use crate::base::content::{Content, ItemId, RecipeId};
use crate::base::units::{Power, Tick};
use crate::factory::Status;
use crate::factory::alarms::{Pass, Watch};
use crate::factory::power::{Capacitor, EntityPower, shift};
use crate::factory::slots::{SlotId, SlotWriter, Slots};

/// How often a machine may go from one run of crafts to another within a tick. Only a very fast one that lives on
/// its own products gets there: a furnace, or a machine with a bonus. Without the bound its cost would grow with its speed.
const RUNS_IN_A_TICK: usize = 64;

#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
enum CraftPhase {
    /// Waiting for ingredients.
    Idle,
    Crafting,
    /// Waiting for room for its products.
    Finished,
}

/// The state of one machine.
#[derive(Reflect, Clone, Copy, Debug)]
pub(crate) struct Craft {
    /// While crafting: when the craft ends, on the entity's clock.
    due: WorkTime,
    /// What rounding has left of that, in the parts of the plan's duration.
    due_rest: u64,
    pub first_slot: SlotId,
    pub first_store_slot: SlotId,
    pub kind: MachineKindId,
    /// What a furnace smelts or smelted last.
    ingredient: ItemId,
    phase: CraftPhase,
    /// Whether its power is part of the entity's demand.
    draws: bool,
}

impl Craft {
    pub fn new(kind: MachineKindId, first_slot: SlotId) -> Self {
        Self {
            due: WorkTime(0),
            due_rest: 0,
            first_slot,
            first_store_slot: SlotId::NONE,
            kind,
            ingredient: ItemId::NONE,
            phase: CraftPhase::Idle,
            draws: false,
        }
    }

    /// Becomes a machine of a kind that differs only in speed. A craft under way ends when it would have.
    pub fn change_pace(&mut self, kind: MachineKindId) {
        self.kind = kind;
        self.due_rest = 0;
    }

    /// Its recipe; for a furnace, the one that it ran last.
    pub fn recipe(&self, kind: &MachineKind) -> Option<RecipeId> {
        kind.plan(self.ingredient).map(|plan| plan.recipe)
    }

    /// What it adds to its entity's demand.
    pub fn drawn(&self, kind: &MachineKind) -> Power {
        if self.draws { kind.power } else { Power::ZERO }
    }

    pub fn is_crafting(&self) -> bool {
        self.phase == CraftPhase::Crafting
    }

    /// Whether it can work on this tick, given the energy, and if not, why.
    #[inline(always)]
    pub fn status(&self, kind: &MachineKind, slots: &Slots) -> Status {
        if self.is_crafting() { Status::Working } else { self.status_at_rest(kind, slots) }
    }

    fn status_at_rest(&self, kind: &MachineKind, slots: &Slots) -> Status {
        let latest = kind.plan(self.ingredient);
        let finished = latest.filter(|_| self.phase == CraftPhase::Finished);
        if finished.is_some_and(|plan| !self.has_room(plan, slots)) {
            return Status::OutputFull;
        }
        if self.next_plan(kind, slots, finished).is_some() {
            return Status::Working;
        }
        if kind.picks {
            let input = &slots[self.first_slot];
            let stored = kind.stored_ingredients.first().copied().filter(|_| input.item() == ItemId::NONE);
            return Status::NoIngredient(stored.unwrap_or(input.item()));
        }
        Status::NoIngredient(latest.and_then(|plan| self.missing(plan, slots, finished)).unwrap_or(ItemId::NONE))
    }

    /// How far the craft has come before this shift, from 0 to 1.
    #[inline]
    pub(super) fn progress(&self, kind: &MachineKind, content: &Content, shift: Shift) -> f32 {
        match (self.phase, kind.plan(self.ingredient)) {
            (CraftPhase::Crafting, Some(plan)) => {
                1.0 - shift.share_left(self.end().rounded_up(), kind.duration(plan, content).length())
            }
            (CraftPhase::Finished, _) => 1.0,
            _ => 0.0,
        }
    }

    /// Moves the end of the craft on, after its entity has been disabled for so long.
    pub fn postpone(&mut self, pause: WorkTime) {
        if self.is_crafting() {
            self.due = self.due.plus(pause);
        }
    }

    /// The fewest ticks after this shift in which the craft can end; `None` if it waits.
    #[inline(always)]
    pub(super) fn ticks_left(&self, shift: Shift) -> Option<Tick> {
        self.is_crafting().then(|| shift.ticks_until(self.end().rounded_up()))
    }

    /// The change to its ring that could end its wait.
    #[inline(always)]
    pub(super) fn awaited(&self) -> Watch {
        match self.phase {
            CraftPhase::Idle => Watch::filled(Pass::Ask),
            CraftPhase::Crafting => Watch::NOTHING,
            CraftPhase::Finished => Watch::emptied(Pass::Ask),
        }
    }

    /// Whether it needs power to start, and has not asked for it yet.
    #[inline(always)]
    pub(super) fn wants_power(&self, kinds: &[MachineKind], slots: &Slots) -> bool {
        !self.draws && kinds[self.kind].power != Power::ZERO && self.can_start(&kinds[self.kind], slots)
    }

    #[inline(always)]
    pub(super) fn ask_for_power(&mut self, kinds: &[MachineKind], slots: &Slots, supply: &EntityPower) {
        if self.wants_power(kinds, slots) {
            self.set_draws(true, &kinds[self.kind], supply);
        }
    }

    /// Whether `work` could change anything, if no earlier machine of its entity does.
    #[inline(always)]
    pub(super) fn has_work(&self, kind: &MachineKind, slots: &Slots, capacitor: Option<&Capacitor>, now: Tick) -> bool {
        match self.phase {
            CraftPhase::Crafting => self.end().rounded_up() <= shift(capacitor, kind.power, now).end,
            _ if self.draws => true,
            // One that could start would have asked for power.
            CraftPhase::Idle => kind.power == Power::ZERO && self.next_plan(kind, slots, None).is_some(),
            CraftPhase::Finished => kind.plan(self.ingredient).is_none_or(|plan| self.has_room(plan, slots)),
        }
    }

    #[inline(never)]
    pub(super) fn work(
        &mut self,
        kind: &MachineKind,
        entity: Entity,
        ring: SlotId,
        writer: &SlotWriter,
        supply: &EntityPower,
        tallies: Option<&mut Tallies>,
    ) {
        let shift = supply.shift(kind.power);
        let start = match self.phase {
            CraftPhase::Crafting if self.end().rounded_up() > shift.end => return,
            CraftPhase::Crafting => self.end(),
            // What lets it start came only after power was shared out, so none of this tick's is its own.
            _ if kind.power != Power::ZERO && !self.draws => Exact::at(shift.end),
            _ => Exact::at(shift.begin),
        };
        let end = self.run(kind, start, shift.end, (entity, ring), writer, tallies).unwrap_or(Exact::at(WorkTime(0)));
        (self.due, self.due_rest) = (WorkTime(end.whole), end.rest);
        self.set_draws(self.is_crafting() && kind.power != Power::ZERO, kind, supply);
    }

    /// Delivers and starts crafts from `start` on, until one outlasts `limit` or the machine has to wait. Gives the
    /// end of the craft that is then under way.
    #[inline(always)]
    fn run(
        &mut self,
        kind: &MachineKind,
        mut start: Exact,
        limit: WorkTime,
        (entity, ring): (Entity, SlotId),
        writer: &SlotWriter,
        mut tallies: Option<&mut Tallies>,
    ) -> Option<Exact> {
        let mut finished = kind.plan(self.ingredient).filter(|_| self.phase != CraftPhase::Idle);
        for run in 1.. {
            let mut restarted = None;
            if let Some(plan) = finished {
                self.phase = CraftPhase::Finished;
                let restarts = self.outlook(plan, writer.slots)? && self.keeps_to(plan, kind, writer.slots);
                match &plan.bonus {
                    None => {
                        self.deliver(plan, restarts, ring, writer);
                        restarted = restarts.then_some(plan);
                    }
                    Some(bonus) => self.deliver_bonus(plan, bonus, 1, ring, writer, tallies.as_deref_mut()),
                }
                writer.ledger.listener.crafted(entity, plan.recipe, 1);
            }
            self.phase = CraftPhase::Idle;
            let plan = restarted.or_else(|| self.start(kind, ring, writer))?;
            if run == RUNS_IN_A_TICK {
                start = Exact::at(limit);
            } else if plan.ingredient != self.ingredient {
                start = Exact::at(start.rounded_up());
            }
            (self.phase, self.ingredient, finished) = (CraftPhase::Crafting, plan.ingredient, Some(plan));
            let duration = kind.duration(plan, writer.content);
            start = duration.after(start);
            if start.rounded_up() > limit {
                break;
            }
            let most = duration.count_between(start, limit);
            let crafts = match &plan.bonus {
                None => self.repeat(plan, most, ring, writer),
                Some(bonus) => {
                    let earlier = tallies.as_deref().map_or(0, |tallies| tallies.count(self.job(plan)));
                    let crafts = self.take_for_repeats(plan, bonus, earlier, most, ring, writer);
                    self.deliver_bonus(plan, bonus, crafts, ring, writer, tallies.as_deref_mut());
                    crafts
                }
            };
            writer.ledger.listener.crafted(entity, plan.recipe, crafts);
            start = duration.after_many(start, crafts);
        }
        Some(start)
    }

    /// After a craft that ended within the tick, runs up to `most` more in one step, as far as the slots allow, and says
    /// how many. The last of them is left to be delivered.
    #[cold]
    fn repeat(&self, plan: &Plan, most: u64, ring: SlotId, writer: &SlotWriter) -> u64 {
        let ports = || plan.ports(self.places(), writer.slots);
        let crafts = ports().map(|(port, slot)| port.repeats(slot)).fold(most, u64::min);
        for (port, slot) in ports().filter(|_| crafts > 0) {
            // What goes round in a store is booked on both sides, but only the difference moves.
            let circling = port.takes.min(port.gives);
            writer.ledger.produce(port.item, crafts.wrapping_mul(circling.into()));
            writer.ledger.consume(port.item, crafts.wrapping_mul(circling.into()));
            if port.gives > circling {
                writer.assign(slot, port.item, port.capacity);
                writer.produce(ring, slot, (port.gives - circling) * crafts as u16);
            } else if port.takes > circling {
                writer.consume(ring, slot, (port.takes - circling) * crafts as u16);
            }
        }
        crafts
    }

    /// Takes the ingredients of up to `most` crafts with a bonus whose products fit, and says how many.
    #[cold]
    fn take_for_repeats(
        &self,
        plan: &Plan,
        bonus: &Bonus,
        earlier: u64,
        most: u64,
        ring: SlotId,
        writer: &SlotWriter,
    ) -> u64 {
        let ports = || plan.ports(self.places(), writer.slots);
        let crafts = ports().fold(most, |most, (port, slot)| port.bonus_repeats(slot, bonus, earlier, most));
        for (port, slot) in ports().filter(|(port, _)| crafts > 0 && port.takes > 0) {
            writer.consume(ring, slot, port.takes * crafts as u16);
        }
        crafts
    }

    /// Delivers what so many crafts with a bonus give. It must fit.
    #[inline(never)]
    fn deliver_bonus(
        &self,
        plan: &Plan,
        bonus: &Bonus,
        crafts: u64,
        ring: SlotId,
        writer: &SlotWriter,
        tallies: Option<&mut Tallies>,
    ) {
        let Some(tallies) = tallies.filter(|_| crafts > 0) else { return };
        let earlier = tallies.add(self.job(plan), crafts);
        for (port, slot) in plan.ports(self.places(), writer.slots).filter(|(port, _)| port.gives > 0) {
            if let count @ 1.. = bonus.gives(port.item, earlier, crafts) as u16 {
                writer.assign(slot, port.item, port.capacity);
                writer.produce(ring, slot, count);
            }
        }
    }

    #[inline(always)]
    fn can_start(&self, kind: &MachineKind, slots: &Slots) -> bool {
        let finished = kind.plan(self.ingredient).filter(|_| self.phase == CraftPhase::Finished);
        finished.is_none_or(|plan| self.has_room(plan, slots)) && self.next_plan(kind, slots, finished).is_some()
    }

    /// The plan whose ingredients are there, counting what a `finished` craft is about to put in the store.
    #[inline(always)]
    fn next_plan<'a>(&self, kind: &'a MachineKind, slots: &Slots, finished: Option<&Plan>) -> Option<&'a Plan> {
        if kind.picks {
            return self.pick_plan(kind, slots, finished);
        }
        let plan = kind.plans.first()?;
        self.missing(plan, slots, finished).is_none().then_some(plan)
    }

    /// A furnace smelts what is in its input slot, or else the first thing in the store of which there is enough.
    fn pick_plan<'a>(&self, kind: &'a MachineKind, slots: &Slots, finished: Option<&Plan>) -> Option<&'a Plan> {
        let input = &slots[self.first_slot];
        let own = (input.count() > 0).then(|| input.item());
        let mut stored = kind.stored_ingredients.iter().copied();
        let mut next = own.or_else(|| stored.next());
        while let Some(item) = next {
            if let Some(plan) = kind.plan(item).filter(|plan| self.missing(plan, slots, finished).is_none()) {
                return Some(plan);
            }
            next = stored.next();
        }
        None
    }

    /// The first ingredient of which there is too little.
    #[inline(always)]
    fn missing(&self, plan: &Plan, slots: &Slots, finished: Option<&Plan>) -> Option<ItemId> {
        for (port, slot) in plan.ports(self.places(), slots) {
            let coming = finished.filter(|_| port.in_store).map_or(0, |finished| finished.stores(port.item));
            if !port.has_ingredient(slot, coming) {
                return Some(port.item);
            }
        }
        None
    }

    #[inline(always)]
    fn has_room(&self, plan: &Plan, slots: &Slots) -> bool {
        for (port, slot) in plan.ports(self.places(), slots) {
            if !port.has_room(slot) {
                return false;
            }
        }
        true
    }

    /// For a finished craft: `None` if its products do not fit, and otherwise whether the ingredients of another will be
    /// there once they are delivered.
    #[inline(always)]
    fn outlook(&self, plan: &Plan, slots: &Slots) -> Option<bool> {
        let mut has_ingredients = true;
        for (port, slot) in plan.ports(self.places(), slots) {
            if !port.has_room(slot) {
                return None;
            }
            has_ingredients &= port.has_ingredient(slot, port.gives);
        }
        Some(has_ingredients)
    }

    /// Whether it is sure to pick this plan again, given the ingredients.
    #[inline(always)]
    fn keeps_to(&self, plan: &Plan, kind: &MachineKind, slots: &Slots) -> bool {
        !kind.picks || slots[self.first_slot].count() > 0 && slots[self.first_slot].item() == plan.ingredient
    }

    /// Delivers a craft's products. If it `restarts`, takes the ingredients of the next in the same walk.
    #[inline(always)]
    fn deliver(&self, plan: &Plan, restarts: bool, ring: SlotId, writer: &SlotWriter) {
        for (port, slot) in plan.ports(self.places(), writer.slots) {
            if port.gives > 0 {
                writer.assign(slot, port.item, port.capacity);
                writer.produce(ring, slot, port.gives);
            }
            if restarts && port.takes > 0 {
                writer.consume(ring, slot, port.takes);
            }
        }
    }

    /// Takes the ingredients of the next craft, if they are there, and gives its plan.
    #[inline(always)]
    fn start<'a>(&self, kind: &'a MachineKind, ring: SlotId, writer: &SlotWriter) -> Option<&'a Plan> {
        let plan = self.next_plan(kind, writer.slots, None)?;
        for (port, slot) in plan.ports(self.places(), writer.slots) {
            if port.takes > 0 {
                writer.consume(ring, slot, port.takes);
            }
        }
        Some(plan)
    }

    #[inline(always)]
    fn set_draws(&mut self, draws: bool, kind: &MachineKind, supply: &EntityPower) {
        supply.switch(kind.power, std::mem::replace(&mut self.draws, draws), draws);
    }

    fn job(&self, plan: &Plan) -> Job {
        Job { first_slot: self.first_slot, kind: self.kind.0, recipe: plan.recipe }
    }

    fn end(&self) -> Exact {
        Exact { whole: self.due.0, rest: self.due_rest }
    }

    fn places(&self) -> [SlotId; 2] {
        [self.first_slot, self.first_store_slot]
    }
}
