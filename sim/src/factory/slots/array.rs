//! The array of slots, its rings and its free list.

use std::ops::Index;

use cogline_ecs::{Resource, prefetch};
use serde::{Deserialize, Serialize};

use super::accounts::AccountId;
use super::exhausted::{Exhausted, LONG_RING};
use super::filter::{Role, SlotFilter};
use super::flags::RingFlags;
use super::id::SlotId;
use super::promises::Promises;
use super::single_writer::Writers;
use super::slot::Slot;
use crate::base::content::ItemId;
use crate::factory::alarms::Alarms;

/// All slots. Beside them stands what follows from them, which is neither saved nor hashed.
#[derive(Resource, Debug, Serialize, Deserialize)]
#[resource(name = "slots")]
pub(crate) struct Slots {
    pub(super) slots: Vec<Slot>,
    first_free: SlotId,
    #[serde(skip)]
    pub alarms: Box<Alarms>,
    #[serde(skip)]
    pub(super) promises: Promises,
    #[serde(skip)]
    pub(super) writers: Writers,
    #[serde(skip)]
    pub(super) exhausted: Exhausted,
}

impl Slots {
    /// The most slots that a world may have: 8 GB of them.
    pub const LIMIT: usize = 1 << 28;

    pub fn new() -> Self {
        Self::of(vec![Slot::unused(SlotId::NONE, SlotId::NONE)], SlotId::NONE)
    }

    fn of(slots: Vec<Slot>, first_free: SlotId) -> Self {
        let mut this = Self {
            slots,
            first_free,
            alarms: Box::default(),
            promises: Promises::default(),
            writers: Writers::default(),
            exhausted: Exhausted::default(),
        };
        this.fit_side_tables();
        this
    }

    /// Every slot, in use or not.
    pub fn all(&self) -> &[Slot] {
        &self.slots
    }

    /// Once round a ring, from any of its slots.
    #[inline(always)]
    pub fn ring(&self, start: SlotId) -> impl Iterator<Item = &Slot> {
        ring(&self.slots, start)
    }

    /// Starts to load a slot and the next four or five, which covers most rings.
    #[inline(always)]
    pub fn prefetch(&self, slot: SlotId) {
        let first = self.slots.as_ptr().wrapping_add(slot.index());
        for ahead in [0, 2, 4] {
            prefetch(first.wrapping_add(ahead));
        }
    }

    /// Makes room for so many more, so that the array is not copied as it grows.
    pub fn reserve(&mut self, slots: usize) {
        self.slots.reserve(slots);
    }

    pub fn first_free(&self) -> SlotId {
        self.first_free
    }

    /// Starts the ring of a new entity.
    pub fn new_ring(&mut self) -> NewRing<'_> {
        NewRing { slots: self, first: SlotId::NONE, last: SlotId::NONE }
    }

    /// Makes these slots a ring, in this order, and gives it.
    pub fn link(&mut self, ids: &[SlotId]) -> SlotId {
        ids.iter().zip(ids.iter().cycle().skip(1)).for_each(|(id, &next)| self.slots[id.index()].next = next);
        ids.first().copied().unwrap_or(SlotId::NONE)
    }

    /// Puts a ring's slots on the free list, in their order, so that the next ring is as compact as this one was.
    pub fn free_ring(&mut self, ring: SlotId) {
        let mut id = ring;
        while id != SlotId::NONE {
            let next = self[id].next;
            self.slots[id.index()].free(if next == ring { self.first_free } else { next });
            if next == ring {
                self.first_free = ring;
                return;
            }
            id = next;
        }
    }

    /// Works out the roles of a ring's slots, and its flags. Its ports are noted afterwards.
    pub fn survey(&mut self, ring: SlotId, role: impl Fn(SlotFilter) -> Role) {
        let mut flags = RingFlags::default();
        let mut id = ring;
        for length in 1.. {
            let slot = &mut self.slots[id.index()];
            slot.role = role(slot.filter);
            flags.note_slot(slot.filter, slot.role, length > LONG_RING);
            id = slot.next;
            if id == ring {
                break;
            }
        }
        self.slots[ring.index()].flags = flags;
    }

    /// Tells every sink its account, in a world that has been loaded.
    pub fn find_accounts(&mut self, account_of: impl Fn(SlotId) -> AccountId) {
        for sink in self.slots.iter_mut().filter(|slot| slot.filter == SlotFilter::SINK) {
            sink.account = account_of(sink.id);
        }
    }

    pub fn note_taker(&mut self, ring: SlotId) {
        self.slots[ring.index()].flags.note_port(RingFlags::TAKER);
    }

    pub fn note_dropper(&mut self, ring: SlotId) {
        self.slots[ring.index()].flags.note_port(RingFlags::DROPPER);
    }

    /// Sizes what is kept beside the slots, after the array has grown or been loaded.
    pub fn fit_side_tables(&mut self) {
        let len = self.slots.len();
        self.writers.fit(len);
        self.promises.fit(len);
    }

    pub fn has_promises(&self) -> bool {
        !self.promises.is_empty()
    }

    /// Takes the promised items out of their slots. Only now is the room told of: an inserter that found none may have
    /// begun to wait for it after the promise was made.
    pub fn keep_promises(&mut self) {
        let Self { slots, promises, alarms, .. } = self;
        promises.keep(slots, alarms);
    }
}

#[inline(always)]
pub(super) fn ring(slots: &[Slot], start: SlotId) -> impl Iterator<Item = &Slot> {
    let mut upcoming = Some(start);
    std::iter::from_fn(move || {
        let slot = &slots[upcoming?.index()];
        upcoming = (slot.next != start).then_some(slot.next);
        Some(slot)
    })
}

impl Clone for Slots {
    fn clone(&self) -> Self {
        Self { alarms: self.alarms.clone(), ..Self::of(self.slots.clone(), self.first_free) }
    }
}

impl Index<SlotId> for Slots {
    type Output = Slot;

    #[inline(always)]
    fn index(&self, id: SlotId) -> &Slot {
        &self.slots[id.index()]
    }
}

/// A ring that is being laid out. It is closed after every step.
pub(crate) struct NewRing<'a> {
    slots: &'a mut Slots,
    first: SlotId,
    last: SlotId,
}

impl NewRing<'_> {
    /// Adds a slot at the end.
    pub fn push(&mut self, filter: SlotFilter, item: ItemId, count: u16, capacity: u16) -> SlotId {
        let Slots { slots, first_free, .. } = self.slots;
        let mut id = *first_free;
        if id == SlotId::NONE {
            id = SlotId(slots.len() as u32);
            slots.push(Slot::unused(id, SlotId::NONE));
        }
        *first_free = slots[id.index()].next;
        match self.first {
            SlotId::NONE => self.first = id,
            _ => slots[self.last.index()].next = id,
        }
        let slot = &mut slots[id.index()];
        (slot.next, slot.filter) = (self.first, filter);
        slot.set_item(item, capacity);
        slot.set_count(count);
        self.last = id;
        id
    }

    /// Adds a sink at the end, with the account that is opened for it.
    pub fn push_sink(&mut self, open_account: impl FnOnce(SlotId) -> AccountId) -> SlotId {
        let sink = self.push(SlotFilter::SINK, ItemId::NONE, 0, u16::MAX);
        self.slots.slots[sink.index()].account = open_account(sink);
        sink
    }

    /// The slots so far, from this one round.
    pub fn slots_from(&self, start: SlotId) -> impl Iterator<Item = &Slot> {
        self.slots.ring(start)
    }

    /// The ring; [`SlotId::NONE`] if it has no slots.
    pub fn finish(self, role: impl Fn(SlotFilter) -> Role) -> SlotId {
        if self.first != SlotId::NONE {
            self.slots.fit_side_tables();
            self.slots.survey(self.first, role);
        }
        self.first
    }
}
