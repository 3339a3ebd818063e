//! The components that are slots and nothing else.

use cogline_ecs::Component;

use super::{FilterObject, NewRing, SlotFilter, SlotFilters, SlotId};
use crate::blueprint::{ChestSpec, SourceSpec};
use crate::content::{Amount, Content, ItemId};

/// All the slots of an entity, across its components.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "ring")]
pub(crate) struct Ring {
    /// [`SlotId::NONE`] for a machine that needs no slots.
    pub first_slot: SlotId,
}

/// Slots that hold one stack each.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "chest", multi)]
pub(crate) struct Chest {
    pub first_slot: SlotId,
    pub slots: u32,
}

impl Chest {
    pub fn new(spec: &ChestSpec, ring: &mut NewRing, filters: &mut SlotFilters, content: &Content) -> Self {
        let filter = filters.intern(FilterObject::Chest(spec.filter));
        let mut stacks = spec.contents.iter().flat_map(|&Amount { item, count }| {
            let stack = content[item].stack;
            (0..count).step_by(stack.into()).map(move |done| (item, (count - done).min(stack.into()) as u16, stack))
        });
        let ids = (0..spec.slots).map(|_| {
            let (item, count, capacity) = stacks.next().unwrap_or((ItemId::NONE, 0, 0));
            ring.push(filter, item, count, capacity)
        });
        Self { first_slot: ids.reduce(|first, _| first).unwrap_or_default(), slots: spec.slots.into() }
    }
}

/// Never runs out. An item counts as produced when it is taken.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "source", multi)]
pub(crate) struct Source {
    pub slot: SlotId,
}

impl Source {
    pub fn new(spec: &SourceSpec, ring: &mut NewRing) -> Self {
        Self { slot: ring.push(SlotFilter::SOURCE, spec.item, 0, u16::MAX) }
    }
}

/// Takes everything. An item counts as consumed when it arrives.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "sink", multi)]
pub(crate) struct Sink {
    pub slot: SlotId,
}

impl Sink {
    pub fn new(ring: &mut NewRing) -> Self {
        Self { slot: ring.push(SlotFilter::SINK, ItemId::NONE, 0, u16::MAX) }
    }
}

/// Hidden slots, one for each of its items, that only the entity's own components reach.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "store")]
pub(crate) struct Store {
    pub first_slot: SlotId,
    pub slots: u32,
}

impl Store {
    pub fn new(limits: &[Amount], ring: &mut NewRing) -> Option<Self> {
        let ids = limits.iter().map(|limit| ring.push(SlotFilter::STORE, limit.item, 0, limit.count));
        Some(Self { first_slot: ids.reduce(|first, _| first)?, slots: limits.len() as u32 })
    }
}
