//! What can be taken from a ring, and what it has room for.

use cogline_ecs::World;

use super::array::{Slots, ring};
use super::end::End;
use super::exhausted::{LONG_RING, Lack, PassNumber};
use super::filter::{FilterObject, Role, SlotFilter, SlotFilters, buffered_crafts};
use super::flags::RingFlags;
use super::id::SlotId;
use super::slot::Slot;
use crate::base::content::{Content, FilterId, ItemId};
use crate::base::resources::Resources;
use crate::base::search::find_sorted;
use crate::factory::catalog::Catalog;

/// How many slots are tried for the usual move, before a ring is searched in full.
pub(super) const FIRST_LOOK: usize = 8;

/// Why nothing can be moved from one ring to another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shortfall {
    /// The source has nothing that the filter allows.
    Items,
    Room,
}

/// The slots, with what it takes to read them.
#[derive(Clone, Copy)]
pub(crate) struct SlotReader<'a> {
    pub slots: &'a Slots,
    pub filters: &'a SlotFilters,
    pub content: &'a Content,
    pub(super) pass: PassNumber,
    /// The array of `slots`. Held here, its place and length need not be loaded anew after every store.
    array: &'a [Slot],
}

impl<'a> SlotReader<'a> {
    pub fn new(slots: &'a Slots, filters: &'a SlotFilters, content: &'a Content) -> Self {
        Self { slots, filters, content, pass: PassNumber::default(), array: slots.all() }
    }

    pub fn of(world: &'a World) -> Self {
        Self::new(world.expect_resource(), world.expect_resource(), &world.expect_resource::<Catalog>().content)
    }

    /// A reader that remembers which long rings are full or empty. It is only for a pass that reads, or only drops, or
    /// only grabs.
    pub fn remembering(self) -> Self {
        Self { pass: self.slots.exhausted.begin_pass(), ..self }
    }

    #[inline(always)]
    pub(super) fn slot(&self, id: SlotId) -> &'a Slot {
        &self.array[id.index()]
    }

    #[inline(always)]
    pub(super) fn ring(&self, start: SlotId) -> impl Iterator<Item = &'a Slot> + use<'a> {
        ring(self.array, start)
    }

    #[inline(always)]
    pub fn flags(&self, ring: SlotId) -> RingFlags {
        self.slot(ring).flags
    }

    #[inline(always)]
    pub fn role(&self, slot: &Slot) -> Role {
        debug_assert_eq!(slot.role, self.filters.role(slot.filter));
        slot.role
    }

    #[inline(always)]
    pub fn allows(&self, filter: FilterId, item: ItemId) -> bool {
        filter == FilterId::ANY || self.content[filter].allows(item)
    }

    /// How many items can be taken from a slot from outside.
    #[inline(always)]
    pub fn available(&self, slot: &Slot) -> u16 {
        match self.role(slot) {
            Role::Chest | Role::Output => slot.count() - slot.promised(),
            Role::Source => slot.capacity(),
            _ => 0,
        }
    }

    /// Up to how many of an item a slot can be filled from outside; zero if it does not take the item now.
    #[inline(always)]
    pub fn limit(&self, slot: &Slot, item: ItemId) -> u16 {
        if matches!(slot.filter, SlotFilter::ANY | SlotFilter::OWN_ITEM) {
            return match slot.filter {
                _ if slot.item() == item => slot.capacity(),
                SlotFilter::ANY if slot.count() == 0 => self.content[item].stack,
                _ => 0,
            };
        }
        if slot.filter.is_constant() {
            return if slot.filter == SlotFilter::SINK { slot.capacity() } else { 0 };
        }
        match self.filters.object(slot.filter) {
            Some(object) if !slot.holds_other_than(item) => self.limit_by_object(object, slot, item),
            _ => 0,
        }
    }

    #[inline(never)]
    fn limit_by_object(&self, object: &FilterObject, slot: &Slot, item: ItemId) -> u16 {
        match object {
            &FilterObject::Chest(filter) if self.allows(filter, item) => self.content[item].stack,
            &FilterObject::Fuel(filter) if self.allows(filter, item) => {
                if self.content[item].is_fluid {
                    FilterObject::FLUID_FUEL_LIMIT
                } else {
                    FilterObject::FUEL_LIMIT
                }
            }
            FilterObject::Choice { admissions, outputs } => {
                let Some(admission) = find_sorted(admissions, item, |admission| admission.item) else { return 0 };
                let mut outputs = self.ring(slot.next).take(*outputs as usize);
                let suits = outputs.all(|output| output.count() == 0 || admission.products.contains(&output.item()));
                if suits { admission.limit } else { 0 }
            }
            &FilterObject::ChoiceLike { filter, category, speed } => {
                let Some(choice @ FilterObject::Choice { .. }) = self.filters.object(filter) else { return 0 };
                let Some(recipe) = self.content[category].recipe_for(item) else { return 0 };
                let recipe = &self.content[recipe];
                let limit = recipe.inputs[0].count.saturating_mul(buffered_crafts(speed, recipe.time_ticks));
                if self.limit_by_object(choice, slot, item) > 0 { limit } else { 0 }
            }
            _ => 0,
        }
    }

    /// The room for an item in a ring, summed across slots, but no more than `enough`.
    #[inline(always)]
    pub fn room(&self, target: End, item: ItemId, enough: u16) -> u16 {
        if self.flags(target.ring).is_long() {
            return self.room_in_long_ring(target, item, enough);
        }
        self.sum_room(target, item, enough)
    }

    #[inline(never)]
    fn room_in_long_ring(&self, target: End, item: ItemId, enough: u16) -> u16 {
        if self.slots.exhausted.is_noted(self.pass, target.ring, Lack::RoomFor(item)) {
            return 0;
        }
        let room = self.sum_room(target, item, enough);
        if room == 0 && enough > 0 {
            self.slots.exhausted.note(self.pass, target.ring, Lack::RoomFor(item));
        }
        room
    }

    #[inline(always)]
    fn sum_room(&self, target: End, item: ItemId, enough: u16) -> u16 {
        let mut lacking = enough;
        for slot in self.ring(target.slot) {
            if matches!(self.role(slot), Role::Output | Role::Source) {
                continue;
            }
            if let Some(room) = self.limit(slot, item).checked_sub(slot.count()) {
                if room >= lacking {
                    return enough;
                }
                lacking -= room;
            }
        }
        enough - lacking
    }

    /// The first slot of the source with an item that the filter allows and the target has room for, and that room,
    /// up to `most`.
    #[inline(always)]
    pub fn choose(&self, source: End, target: End, filter: FilterId, most: u16) -> Result<(&'a Slot, u16), Shortfall> {
        // As a rule, the first slot that has anything will do.
        let mut slot = self.slot(source.slot);
        let mut steps = FIRST_LOOK;
        while self.available(slot) == 0 {
            steps -= 1;
            if slot.next == source.slot {
                return Err(Shortfall::Items);
            } else if steps == 0 {
                return self.search(source, target, filter, most);
            }
            slot = self.slot(slot.next);
        }
        if self.allows(filter, slot.item()) {
            match self.room(target, slot.item(), most) {
                0 if slot.next == source.slot => return Err(Shortfall::Room),
                0 => {}
                room => return Ok((slot, room)),
            }
        }
        self.search(source, target, filter, most)
    }

    /// As `choose`, in any case.
    #[inline(never)]
    fn search(&self, source: End, target: End, filter: FilterId, most: u16) -> Result<(&'a Slot, u16), Shortfall> {
        let mut refused = ItemId::NONE;
        let mut shortfall = Shortfall::Items;
        let mut walked = 0;
        for slot in self.ring(source.slot) {
            walked += 1;
            if walked == LONG_RING && self.is_known_to_lack(source, filter) {
                return Err(shortfall);
            }
            let item = slot.item();
            if item == refused || self.available(slot) == 0 {
                continue;
            }
            if self.allows(filter, item) {
                let room = self.room(target, item, most);
                if room > 0 {
                    return Ok((slot, room));
                }
                shortfall = Shortfall::Room;
            }
            refused = item;
        }
        if walked > LONG_RING && shortfall == Shortfall::Items {
            let lacking = if refused == ItemId::NONE { FilterId::ANY } else { filter };
            self.slots.exhausted.note(self.pass, source.ring, Lack::ItemsOf(lacking));
        }
        Err(shortfall)
    }

    fn is_known_to_lack(&self, source: End, filter: FilterId) -> bool {
        let lacks = |filter| self.slots.exhausted.is_noted(self.pass, source.ring, Lack::ItemsOf(filter));
        lacks(FilterId::ANY) || lacks(filter)
    }

    /// Whether the ring has anything to give that the filter allows.
    #[inline]
    pub fn offers(&self, source: End, filter: FilterId) -> bool {
        for (walked, slot) in self.ring(source.slot).enumerate() {
            if self.available(slot) > 0 && self.allows(filter, slot.item()) {
                return true;
            }
            if walked == LONG_RING && self.is_known_to_lack(source, filter) {
                break;
            }
        }
        false
    }
}
