//! How items go into a ring and come out of it, whoever moves them.

use std::ops::Deref;

use super::end::{End, Hand};
use super::exhausted::Lack;
use super::filter::{Role, SlotFilter};
use super::id::SlotId;
use super::ledger::Ledger;
use super::neighbourhood::Neighbourhood;
use super::reader::{FIRST_LOOK, SlotReader};
use super::single_writer::WriterId;
use super::slot::Slot;
use crate::base::content::ItemId;
use crate::factory::alarms::SlotChange;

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

impl<'a> SlotWriter<'a> {
    #[inline(always)]
    pub(super) fn new(reader: SlotReader<'a>, ledger: &'a Ledger, neighbourhood: Option<&'a Neighbourhood>) -> Self {
        Self { reader, ledger, neighbourhood, id: reader.slots.writers.new_writer() }
    }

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
            let makes_no_room = role == Role::Output && !self.flags(ring).has_choice();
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
        for slot in self.ring(first.id).skip(1) {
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
        if role == Role::Chest || role == Role::Output && self.flags(source.ring).has_choice() {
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
            Some(neighbourhood) if neighbourhood.has(ring, self) => neighbourhood.note_promise(ring, slot.id),
            _ => self.slots.promises.note(ring, slot.id, self.slots.alarms.sharing.company()),
        }
    }

    /// Fills input and fuel slots up to their limits, then chests and sinks. What does not fit stays in the hand.
    pub fn put(&self, target: &mut End, hand: &mut Hand) {
        let (start, item) = (target.slot, hand.item);
        if self.flags(target.ring).has_inputs() {
            self.fill(target, start, hand, |slot, role| if is_input(role) { self.limit(slot, item) } else { 0 });
        }
        self.fill(target, start, hand, |slot, _| self.limit(slot, item));
    }

    /// Drops what an inserter holds: [`put`](Self::put), and then the rest above the limit of an input.
    #[inline(always)]
    pub fn drop_load(&self, target: &mut End, hand: &mut Hand) {
        // As a rule, the first slot that has any room takes the whole load.
        let has_inputs = self.flags(target.ring).has_inputs();
        let mut slot = self.slot(target.slot);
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
            slot = self.slot(slot.next);
        }
        self.spread_load(target, hand);
    }

    /// As `drop_load`, in any case.
    #[inline(never)]
    fn spread_load(&self, target: &mut End, hand: &mut Hand) {
        let flags = self.flags(target.ring);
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
        for slot in self.ring(start) {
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
            self.ledger.receive(slot.account, item, count);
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
        for slot in self.ring(ring).filter(|slot| matches!(self.role(slot), Role::Source | Role::Sink)) {
            slot.set_item(slot.item(), if open { u16::MAX } else { 0 });
            self.note(ring, SlotChange::ANY);
        }
    }

    #[inline(always)]
    fn note(&self, ring: SlotId, change: SlotChange) {
        self.slots.writers.claim(ring, &self.id);
        match self.neighbourhood {
            Some(neighbourhood) => neighbourhood.note(&self.slot(ring).bell, change, &self.slots.alarms),
            None => self.slots.alarms.note(&self.slot(ring).bell, change),
        }
    }
}

fn is_input(role: Role) -> bool {
    matches!(role, Role::Input | Role::Fuel)
}
