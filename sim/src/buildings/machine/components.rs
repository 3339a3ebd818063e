//! Assemblers and furnaces, as the world holds them.

use cogline_ecs::Component;

use super::craft::Craft;
use super::kind::MachineKinds;
use crate::base::units::Power;
use crate::factory::alarms::{Pass, Watch};
use crate::factory::slots::{SlotId, SlotReader, Slots};
use crate::factory::timesheet::{Worker, WorkerTask};
use crate::factory::{Part, Status};

/// Crafts one recipe.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "assembler", multi)]
pub(crate) struct Assembler {
    pub craft: Craft,
}

impl Worker for Assembler {
    const PART: Part = Part::Assembler;
    type Table = MachineKinds;

    #[inline(always)]
    fn is_busy(&self) -> bool {
        self.craft.is_crafting()
    }

    #[inline(always)]
    fn wish(&self, kinds: &MachineKinds, reader: &SlotReader) -> (Status, Power) {
        let kind = &kinds[self.craft.kind];
        (self.craft.status(kind, reader.slots), kind.power)
    }

    #[inline(always)]
    fn watch(&self, wish: Status, ring: SlotId, slots: &Slots) -> bool {
        watch_status(&self.craft, Self::PART, wish, ring, slots)
    }

    fn task(&self, kinds: &MachineKinds) -> WorkerTask {
        WorkerTask { recipe: self.craft.recipe(&kinds[self.craft.kind]), ..WorkerTask::default() }
    }
}

/// Picks, from its input item, the one-ingredient recipe of its category.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "furnace", multi)]
pub(crate) struct Furnace {
    pub craft: Craft,
}

impl Worker for Furnace {
    const PART: Part = Part::Furnace;
    type Table = MachineKinds;

    #[inline(always)]
    fn is_busy(&self) -> bool {
        self.craft.is_crafting()
    }

    #[inline(always)]
    fn wish(&self, kinds: &MachineKinds, reader: &SlotReader) -> (Status, Power) {
        let kind = &kinds[self.craft.kind];
        (self.craft.status(kind, reader.slots), kind.power)
    }

    #[inline(always)]
    fn watch(&self, wish: Status, ring: SlotId, slots: &Slots) -> bool {
        watch_status(&self.craft, Self::PART, wish, ring, slots)
    }

    fn task(&self, kinds: &MachineKinds) -> WorkerTask {
        WorkerTask { recipe: self.craft.recipe(&kinds[self.craft.kind]), ..WorkerTask::default() }
    }
}

#[inline(always)]
fn watch_status(craft: &Craft, part: Part, wish: Status, ring: SlotId, slots: &Slots) -> bool {
    match wish {
        Status::Working => return craft.is_crafting(),
        Status::OutputFull => slots.watch(ring, Watch::emptied(Pass::Timesheets(part))),
        _ => slots.watch(ring, Watch::either(Pass::Timesheets(part))),
    }
    true
}

/// Marks an entity with assemblers or furnaces.
#[derive(Component, Clone, Copy, Debug)]
#[component(transient)]
pub(crate) struct MachineDue;
