//! How items go into a ring and come out of it, whoever moves them.
//!
//! Whoever moves items remembers the slot that it used last, and walks the ring from there. After a source, input or
//! output slot it starts next time from the following one, so that an entity's instances take turns.

use std::ops::Deref;

use cogline_ecs::{Reflect, Res, ResMut, SystemParam, World};

use super::array::Slots;
use super::exhausted::{LONG_RING, Lack, PassNumber};
use super::filter::{FilterObject, Role, SlotFilter, SlotFilters, buffered_crafts};
use super::id::SlotId;
use super::ledger::Ledger;
use super::neighbourhood::Neighbourhood;
use super::slot::Slot;
use super::writers::WriterId;
use crate::base::content::{Content, FilterId, ItemId};
use crate::base::resources::Resources;
use crate::base::search::find_sorted;
use crate::factory::alarms::SlotChange;
use crate::factory::catalog::Catalog;

/// How many empty slots are passed before it is worth asking whether a ring is known to have nothing.
const FIRST_LOOK: usize = 8;

/// A ring, and where to start in it.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct End {
    pub ring: SlotId,
    pub slot: SlotId,
}

impl End {
    pub fn of(ring: SlotId) -> Self {
        Self { ring, slot: ring }
    }

    /// Whether it is on a belt. Its slot is then none, and its ring is no ring but names the belt.
    #[inline(always)]
    pub fn is_on_belt(self) -> bool {
        self.ring.is_belt()
    }

    #[inline(always)]
    fn remember(&mut self, used: &Slot, role: Role) {
        self.slot = if matches!(role, Role::Source | Role::Input | Role::Output) { used.next } else { used.id };
    }
}

/// Items on their way.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hand {
    pub item: ItemId,
    pub count: u16,
}

impl Hand {
    pub const EMPTY: Self = Self { item: ItemId::NONE, count: 0 };
}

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
    pass: PassNumber,
}

impl<'a> SlotReader<'a> {
    pub fn new(slots: &'a Slots, filters: &'a SlotFilters, content: &'a Content) -> Self {
        Self { slots, filters, content, pass: PassNumber::default() }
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
                let mut outputs = self.slots.ring(slot.next).take(*outputs as usize);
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
        if self.slots.flags(target.ring).is_long() {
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
        for slot in self.slots.ring(target.slot) {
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
        let mut slot = &self.slots[source.slot];
        let mut steps = FIRST_LOOK;
        while self.available(slot) == 0 {
            steps -= 1;
            if slot.next == source.slot {
                return Err(Shortfall::Items);
            } else if steps == 0 {
                return self.search(source, target, filter, most);
            }
            slot = &self.slots[slot.next];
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
        for slot in self.slots.ring(source.slot) {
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
        for (walked, slot) in self.slots.ring(source.slot).enumerate() {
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

/// The resources that a system asks for in order to move items.
#[derive(SystemParam)]
pub(crate) struct SlotResources<'w> {
    pub slots: ResMut<'w, Slots>,
    ledger: ResMut<'w, Ledger>,
    filters: Res<'w, SlotFilters>,
    catalog: Res<'w, Catalog>,
}

/// The slots and the ledger, lent to the threads of one pass. Changes go through a [`writer`](Self::writer).
#[derive(Clone, Copy)]
pub(crate) struct SlotPass<'a> {
    reader: SlotReader<'a>,
    ledger: &'a Ledger,
}

impl<'a> SlotPass<'a> {
    fn new(slots: &'a mut Slots, ledger: &'a mut Ledger, filters: &'a SlotFilters, content: &'a Content) -> Self {
        slots.writers.begin_pass();
        ledger.prepare();
        Self { reader: SlotReader::new(slots, filters, content), ledger }
    }

    pub fn of(SlotResources { slots, ledger, filters, catalog }: &'a mut SlotResources) -> Self {
        Self::new(slots, ledger, filters, &catalog.content)
    }

    /// As [`SlotReader::remembering`].
    pub fn remembering(self) -> Self {
        Self { reader: self.reader.remembering(), ..self }
    }

    /// A writer for one job that may run beside others: one entity, or the turns at one ring. No two writers of a pass
    /// may change the same ring, and a debug build panics if they do.
    #[inline(always)]
    pub fn writer(&self) -> SlotWriter<'a> {
        SlotWriter {
            reader: self.reader,
            ledger: self.ledger,
            neighbourhood: None,
            id: self.slots.writers.new_writer(),
        }
    }

    /// A writer for a job of one shard, which must then [settle](Neighbourhood::settle).
    #[inline(always)]
    pub fn writer_in<'b>(&self, neighbourhood: &'b Neighbourhood) -> SlotWriter<'b>
    where
        'a: 'b,
    {
        SlotWriter { neighbourhood: Some(neighbourhood), ..self.writer() }
    }
}

impl<'a> Deref for SlotPass<'a> {
    type Target = SlotReader<'a>;

    fn deref(&self) -> &SlotReader<'a> {
        &self.reader
    }
}

/// Lends the slots and the ledger outside a system.
pub(crate) fn with_slots<T>(world: &mut World, act: impl FnOnce(&World, &SlotWriter) -> T) -> T {
    let mut slots = world.take_resource::<Slots>();
    let mut ledger = world.take_resource::<Ledger>();
    let content = &world.expect_resource::<Catalog>().content;
    let result = act(world, &SlotPass::new(&mut slots, &mut ledger, world.expect_resource(), content).writer());
    world.insert_resource(slots);
    world.insert_resource(ledger);
    result
}

/// Changes rings for one job of a pass. It cannot be shared between threads.
pub(crate) struct SlotWriter<'a> {
    reader: SlotReader<'a>,
    pub ledger: &'a Ledger,
    neighbourhood: Option<&'a Neighbourhood>,
    id: WriterId,
}

impl<'a> Deref for SlotWriter<'a> {
    type Target = SlotReader<'a>;

    fn deref(&self) -> &SlotReader<'a> {
        &self.reader
    }
}

impl SlotWriter<'_> {
    /// Goes on to another job.
    #[inline(always)]
    pub fn begin_job(&self) {
        self.slots.writers.renew(&self.id);
    }

    /// Takes items that are [available](SlotReader::available) from one slot of a ring.
    #[inline(always)]
    pub fn take(&self, ring: SlotId, slot: &Slot, count: u16) {
        let role = self.role(slot);
        if role == Role::Source {
            self.ledger.give(slot.id, slot.item(), count.into());
        } else if count > 0 {
            slot.set_count(slot.count() - count);
            let makes_no_room = role == Role::Output && !self.slots.flags(ring).has_choice();
            self.note(ring, if makes_no_room { SlotChange::CLEARED } else { SlotChange::TAKEN });
        }
    }

    /// Takes up to `wanted` of the item in the slot `first`, which has some, from that slot on, and says how many that
    /// was. Those that bear on the room that other grabs see stay in their slots, out of reach, until the promises are
    /// kept.
    #[inline(always)]
    pub fn reserve(&self, source: &mut End, first: &Slot, wanted: u16) -> u16 {
        let count = self.available(first).min(wanted);
        self.reserve_in(source, first, count);
        if count == wanted || first.next == first.id {
            return count;
        }
        count + self.reserve_after(source, first, wanted - count)
    }

    #[inline(never)]
    fn reserve_after(&self, source: &mut End, first: &Slot, wanted: u16) -> u16 {
        let mut lacking = wanted;
        for slot in self.slots.ring(first.id).skip(1) {
            let count = self.available(slot).min(lacking);
            if count > 0 && slot.item() == first.item() {
                self.reserve_in(source, slot, count);
                lacking -= count;
                if lacking == 0 {
                    break;
                }
            }
        }
        wanted - lacking
    }

    #[inline(always)]
    fn reserve_in(&self, source: &mut End, slot: &Slot, count: u16) {
        let role = self.role(slot);
        source.remember(slot, role);
        if role == Role::Chest || role == Role::Output && self.slots.flags(source.ring).has_choice() {
            self.promise(source.ring, slot, count);
        } else {
            self.take(source.ring, slot, count);
        }
    }

    #[inline(always)]
    fn promise(&self, ring: SlotId, slot: &Slot, count: u16) {
        self.slots.writers.claim(ring, &self.id);
        slot.promise(count);
        match self.neighbourhood {
            Some(neighbourhood) if neighbourhood.has(ring, self.slots) => neighbourhood.note_promise(ring, slot.id),
            _ => self.slots.promises.note(ring, slot.id, self.slots.alarms.sharing.company()),
        }
    }

    /// Fills input and fuel slots up to their limits, then chests and sinks. What does not fit stays in the hand.
    pub fn put(&self, target: &mut End, hand: &mut Hand) {
        let (start, item) = (target.slot, hand.item);
        if self.slots.flags(target.ring).has_inputs() {
            self.fill(target, start, hand, |slot, role| if is_input(role) { self.limit(slot, item) } else { 0 });
        }
        self.fill(target, start, hand, |slot, _| self.limit(slot, item));
    }

    /// Drops what an inserter holds: [`put`](Self::put), and then the rest above the limit of an input.
    #[inline(always)]
    pub fn drop_load(&self, target: &mut End, hand: &mut Hand) {
        // As a rule, the first slot that has any room takes the whole load.
        let has_inputs = self.slots.flags(target.ring).has_inputs();
        let mut slot = &self.slots[target.slot];
        for _ in 0..FIRST_LOOK {
            let role = self.role(slot);
            let limit = if is_input(role) == has_inputs { self.limit(slot, hand.item) } else { 0 };
            if limit > slot.count() {
                if limit - slot.count() < hand.count || hand.count == 0 {
                    break;
                }
                self.add(target, slot, *hand, limit);
                hand.count = 0;
                return;
            }
            if slot.next == target.slot {
                break;
            }
            slot = &self.slots[slot.next];
        }
        self.spread_load(target, hand);
    }

    /// As `drop_load`, in any case.
    #[inline(never)]
    fn spread_load(&self, target: &mut End, hand: &mut Hand) {
        let flags = self.slots.flags(target.ring);
        let remembers = flags.is_long() && flags.room_is_contested();
        if remembers && self.slots.exhausted.is_noted(self.pass, target.ring, Lack::RoomFor(hand.item)) {
            return;
        }
        self.put(target, hand);
        self.overfill(target, hand);
        if remembers && hand.count > 0 {
            self.slots.exhausted.note(self.pass, target.ring, Lack::RoomFor(hand.item));
        }
    }

    /// Puts items above the limit of an input or fuel slot that holds some already. That limit only gates grabs: two
    /// inserters that both saw the same room could otherwise leave one of them stuck, and its machine with it.
    #[inline(always)]
    fn overfill(&self, target: &mut End, hand: &mut Hand) {
        let item = hand.item;
        let holds_some = |slot: &Slot| slot.count() > 0 && slot.item() == item;
        self.fill(
            target,
            target.slot,
            hand,
            |slot, role| if is_input(role) && holds_some(slot) { u16::MAX } else { 0 },
        );
    }

    /// Fills the slots from `start` on, each up to what `limit` says.
    #[inline(always)]
    pub fn fill(&self, target: &mut End, start: SlotId, hand: &mut Hand, limit: impl Fn(&Slot, Role) -> u16) {
        if hand.count == 0 {
            return;
        }
        for slot in self.slots.ring(start) {
            let limit = limit(slot, self.role(slot));
            let count = limit.saturating_sub(slot.count()).min(hand.count);
            if count == 0 {
                continue;
            }
            self.add(target, slot, Hand { count, ..*hand }, limit);
            hand.count -= count;
            if hand.count == 0 {
                return;
            }
        }
    }

    /// Puts items into a slot that has room for them below this limit.
    #[inline(always)]
    fn add(&self, target: &mut End, slot: &Slot, Hand { item, count }: Hand, limit: u16) {
        let (ring, role) = (target.ring, self.role(slot));
        target.remember(slot, role);
        if role == Role::Sink {
            self.ledger.receive(slot.id, item, count);
        } else {
            if slot.count() == 0 {
                slot.set_item(item, limit);
            }
            slot.set_count(slot.count() + count);
            self.note(ring, if is_input(role) { SlotChange::FED } else { SlotChange::STOCKED });
        }
        self.ledger.listener.arrived_in_ring(ring, item, count);
    }

    /// Makes items appear in a slot of the entity's own ring, and books them as produced. They must fit.
    #[inline(always)]
    pub fn produce(&self, ring: SlotId, slot: &Slot, count: u16) {
        slot.set_count(slot.count() + count);
        self.ledger.produce(slot.item(), count.into());
        let is_within = slot.filter == SlotFilter::STORE;
        self.note(ring, if is_within { SlotChange::FILLED_WITHIN } else { SlotChange::STOCKED });
    }

    /// Uses up items in a slot of the entity's own ring, and books them as consumed. They must be there.
    #[inline(always)]
    pub fn consume(&self, ring: SlotId, slot: &Slot, count: u16) {
        slot.set_count(slot.count() - count);
        self.ledger.consume(slot.item(), count.into());
        let is_within = slot.filter == SlotFilter::STORE;
        self.note(ring, if is_within { SlotChange::USED_WITHIN } else { SlotChange::USED });
    }

    /// Gives an item and a limit to a slot that holds no other item.
    #[inline(always)]
    pub fn assign(&self, slot: &Slot, item: ItemId, capacity: u16) {
        slot.set_item(item, capacity);
    }

    /// Opens or closes a ring's sources and sinks.
    pub fn set_open(&self, ring: SlotId, open: bool) {
        for slot in self.slots.ring(ring).filter(|slot| matches!(self.role(slot), Role::Source | Role::Sink)) {
            slot.set_item(slot.item(), if open { u16::MAX } else { 0 });
            self.note(ring, SlotChange::ANY);
        }
    }

    #[inline(always)]
    fn note(&self, ring: SlotId, change: SlotChange) {
        self.slots.writers.claim(ring, &self.id);
        match self.neighbourhood {
            Some(neighbourhood) => neighbourhood.note(ring, change, self.slots),
            None => self.slots.alarms.note(&self.slots[ring].bell, change),
        }
    }
}

fn is_input(role: Role) -> bool {
    matches!(role, Role::Input | Role::Fuel)
}
