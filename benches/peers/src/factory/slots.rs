//! Slots, and how items go into a ring and come out of it.

use std::ops::Index;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use cogline_bench_harness::workloads::factory::STACK;

use super::plant::Totals;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Chest,
    Source,
    Sink,
    Input,
    Output,
}

/// What changes is atomic so that threads can share the array; in any pass a ring has one writer.
pub(super) struct Slot {
    next: u32,
    role: Role,
    item: AtomicU16,
    count: AtomicU16,
    pub capacity: u16,
    /// Grabbed, but taking up room until all grabs of the tick are decided.
    promised: AtomicU16,
}

impl Slot {
    #[inline]
    pub fn item(&self) -> u16 {
        self.item.load(Relaxed)
    }

    #[inline]
    pub fn count(&self) -> u16 {
        self.count.load(Relaxed)
    }

    #[inline]
    pub fn set_count(&self, count: u16) {
        self.count.store(count, Relaxed);
    }

    #[inline]
    fn available(&self) -> u16 {
        match self.role {
            Role::Chest | Role::Output => self.count() - self.promised.load(Relaxed),
            Role::Source => u16::MAX,
            Role::Sink | Role::Input => 0,
        }
    }

    #[inline]
    fn room(&self, item: u16) -> u16 {
        match self.role {
            Role::Chest if self.count() == 0 => STACK,
            Role::Chest | Role::Input if self.item() == item => self.capacity.saturating_sub(self.count()),
            Role::Sink => u16::MAX,
            _ => 0,
        }
    }

    /// Where to start next time, after using this slot.
    #[inline]
    fn resume(&self, id: u32) -> u32 {
        if matches!(self.role, Role::Chest | Role::Sink) { id } else { self.next }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Hand {
    item: u16,
    pub count: u16,
}

#[derive(Default)]
pub(super) struct Slots(Vec<Slot>);

impl Index<u32> for Slots {
    type Output = Slot;

    #[inline]
    fn index(&self, id: u32) -> &Slot {
        &self.0[id as usize]
    }
}

impl Slots {
    /// Adds a ring of slots, each given as role, item and capacity, and returns its first.
    pub fn add_ring(&mut self, slots: impl IntoIterator<Item = (Role, usize, u16)>) -> u32 {
        let first = self.0.len() as u32;
        self.0.extend(slots.into_iter().zip(first + 1..).map(|((role, item, capacity), next)| Slot {
            next,
            role,
            item: (item as u16).into(),
            count: 0.into(),
            capacity,
            promised: 0.into(),
        }));
        self.0.last_mut().expect("a ring has a slot").next = first;
        first
    }

    /// Once round a ring, from any of its slots.
    #[inline]
    pub fn ring(&self, start: u32) -> impl Iterator<Item = (u32, &Slot)> {
        let mut upcoming = Some(start);
        std::iter::from_fn(move || {
            let (id, slot) = (upcoming?, &self[upcoming?]);
            upcoming = (slot.next != start).then_some(slot.next);
            Some((id, slot))
        })
    }

    /// The first slot of the source with an item that the target has room for, and that room, up to `most`.
    #[inline]
    pub fn choose(&self, source: u32, target: u32, most: u16) -> Option<(u32, u16)> {
        let mut refused = None;
        self.ring(source).find_map(|(id, slot)| {
            if slot.available() == 0 || refused.replace(slot.item()) == Some(slot.item()) {
                return None;
            }
            let mut lacking = most;
            self.ring(target).any(|(_, other)| {
                lacking = lacking.saturating_sub(other.room(slot.item()));
                lacking == 0
            });
            (lacking < most).then_some((id, most - lacking))
        })
    }

    /// Takes up to `wanted` of the item in slot `first`, from that slot on. A chest's items are only promised.
    #[inline]
    pub fn reserve(&self, source: &mut u32, first: u32, wanted: u16, totals: &mut Totals) -> Hand {
        let mut hand = Hand { item: self[first].item(), count: 0 };
        for (id, slot) in self.ring(first) {
            let count = slot.available().min(wanted - hand.count);
            if count == 0 || slot.item() != hand.item {
                continue;
            }
            if slot.role == Role::Source {
                totals.produced[usize::from(hand.item)] += u64::from(count);
            } else if slot.role == Role::Output {
                slot.set_count(slot.count() - count);
            } else {
                slot.promised.store(slot.promised.load(Relaxed) + count, Relaxed);
                totals.promises.push(id);
            }
            *source = slot.resume(id);
            hand.count += count;
            if hand.count == wanted {
                break;
            }
        }
        hand
    }

    /// Takes the promised items out of their slots.
    pub fn keep_promises(&self, promises: &mut Vec<u32>) {
        for id in promises.drain(..) {
            let slot = &self[id];
            slot.set_count(slot.count() - slot.promised.load(Relaxed));
            slot.promised.store(0, Relaxed);
        }
    }

    /// Fills slots up to their limits, and puts any rest above the limit of an input that holds the same item.
    #[inline]
    pub fn put(&self, target: &mut u32, hand: &mut Hand, totals: &mut Totals) {
        let item = hand.item;
        self.fill(target, hand, totals, |slot| slot.room(item));
        if hand.count > 0 {
            let holds_some = |slot: &Slot| slot.role == Role::Input && slot.count() > 0 && slot.item() == item;
            self.fill(target, hand, totals, |slot| if holds_some(slot) { u16::MAX - slot.count() } else { 0 });
        }
    }

    #[inline]
    fn fill(&self, target: &mut u32, hand: &mut Hand, totals: &mut Totals, room: impl Fn(&Slot) -> u16) {
        for (id, slot) in self.ring(*target) {
            let count = room(slot).min(hand.count);
            if count == 0 {
                continue;
            }
            if slot.role == Role::Sink {
                totals.consumed[usize::from(hand.item)] += u64::from(count);
            } else {
                slot.item.store(hand.item, Relaxed);
                slot.set_count(slot.count() + count);
            }
            *target = slot.resume(id);
            hand.count -= count;
            if hand.count == 0 {
                return;
            }
        }
    }
}
