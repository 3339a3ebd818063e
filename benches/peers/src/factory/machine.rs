//! A craft starts as soon as its ingredients are there. Work left over carries into the next.

use cogline_bench_harness::workloads::factory::{ASSEMBLER_POWER, RECIPES, STACK};
use smallvec::SmallVec;

use super::plant::{Plant, Totals};
use super::power::{Capacitor, TICK};
use super::slots::{Role, Slots};

/// One recipe at one speed.
#[derive(PartialEq)]
pub(super) struct Kind {
    duration: u64,
    power: u64,
    inputs: &'static [(usize, u16)],
    output: (usize, u16),
}

impl Kind {
    pub fn new(recipe: usize, quarters: u64) -> Self {
        let recipe = &RECIPES[recipe];
        let duration = recipe.ticks * 4 * TICK / quarters;
        Self { duration, power: ASSEMBLER_POWER.working, inputs: recipe.inputs, output: recipe.output }
    }

    /// One machine's slots: its inputs, which hold the crafts of 1.166 seconds and one more, then its output.
    pub fn slots(&self) -> Vec<(Role, usize, u16)> {
        let crafts = (1 + (1166 * 60 * TICK).div_ceil(1000 * self.duration)).clamp(2, 100) as u16;
        let inputs = self.inputs.iter().map(|&(item, count)| (Role::Input, item, count * crafts));
        inputs.chain([(Role::Output, self.output.0, STACK.max(2 * self.output.1))]).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Crafting,
    /// Waiting for room for its product.
    Finished,
}

struct Craft {
    due: u64,
    first_slot: u32,
    kind: u16,
    phase: Phase,
    draws: bool,
}

impl Craft {
    #[inline]
    fn output(&self, kind: &Kind) -> u32 {
        self.first_slot + kind.inputs.len() as u32
    }

    #[inline]
    fn has_room(&self, kind: &Kind, slots: &Slots) -> bool {
        let output = &slots[self.output(kind)];
        output.count() + kind.output.1 <= output.capacity
    }

    #[inline]
    fn has_ingredients(&self, kind: &Kind, slots: &Slots) -> bool {
        kind.inputs.iter().zip(self.first_slot..).all(|(&(_, count), slot)| slots[slot].count() >= count)
    }

    /// Delivers the craft that has ended, if any, and starts the next at `start`.
    #[inline]
    fn turn_over(&mut self, start: u64, kind: &Kind, slots: &Slots, totals: &mut Totals) {
        if self.phase != Phase::Idle {
            if !self.has_room(kind, slots) {
                self.phase = Phase::Finished;
                return;
            }
            let (output, (item, count)) = (&slots[self.output(kind)], kind.output);
            output.set_count(output.count() + count);
            totals.produced[item] += u64::from(count);
            self.phase = Phase::Idle;
        }
        if self.has_ingredients(kind, slots) {
            for (&(item, count), slot) in kind.inputs.iter().zip(self.first_slot..) {
                slots[slot].set_count(slots[slot].count() - count);
                totals.consumed[item] += u64::from(count);
            }
            (self.phase, self.due) = (Phase::Crafting, start + kind.duration);
        }
    }
}

/// An entity's assemblers, inline.
#[cfg_attr(feature = "bevy_ecs", derive(bevy_ecs::component::Component))]
pub(super) struct Machines(SmallVec<[Craft; 3]>);

impl Machines {
    pub fn new(kind: u16, first_slots: impl Iterator<Item = u32>) -> Self {
        Self(
            first_slots
                .map(|first_slot| Craft { due: 0, first_slot, kind, phase: Phase::Idle, draws: false })
                .collect(),
        )
    }

    /// Adds to the entity's demand the power of each waiting machine that can now start.
    #[inline]
    pub fn ask_for_power(&mut self, capacitor: &mut Capacitor, plant: &Plant, totals: &mut Totals) {
        for craft in self.0.iter_mut().filter(|craft| !craft.draws) {
            let (kind, slots) = (&plant.machine_kinds[usize::from(craft.kind)], &plant.slots);
            if (craft.phase != Phase::Finished || craft.has_room(kind, slots)) && craft.has_ingredients(kind, slots) {
                craft.draws = true;
                capacitor.switch(kind.power, false, true, totals);
            }
        }
    }

    #[inline]
    pub fn work(&mut self, capacitor: &mut Capacitor, plant: &Plant, totals: &mut Totals) {
        let (begin, end) = capacitor.shift(plant.now);
        for craft in &mut self.0 {
            let start = match craft.phase {
                Phase::Crafting if craft.due > end => continue,
                Phase::Crafting => craft.due,
                // One that could start would have asked for power.
                Phase::Idle if !craft.draws => continue,
                _ => begin,
            };
            let kind = &plant.machine_kinds[usize::from(craft.kind)];
            craft.turn_over(start, kind, &plant.slots, totals);
            let draws = craft.phase == Phase::Crafting;
            capacitor.switch(kind.power, std::mem::replace(&mut craft.draws, draws), draws, totals);
        }
    }
}
