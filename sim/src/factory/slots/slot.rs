//! One slot.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use super::accounts::AccountId;
use super::filter::{Role, SlotFilter};
use super::flags::RingFlags;
use super::id::SlotId;
use crate::base::content::ItemId;
use crate::factory::alarms::Bell;

/// Room for some of one item.
///
/// What changes is atomic so that the threads of a pass can share the array. In any pass each ring has one writer
/// and no other reader, so plain loads and stores are enough.
///
/// The fields that are not saved are no part of the state. They lie here so that a visit finds all in one place.
#[derive(Debug, Serialize, Deserialize)]
#[repr(align(32))]
pub(crate) struct Slot {
    pub id: SlotId,
    /// The next slot of the ring, or of the free list.
    pub next: SlotId,
    pub filter: SlotFilter,
    item: AtomicU16,
    count: AtomicU16,
    capacity: AtomicU16,
    /// How many of its items have been grabbed in this pass.
    #[serde(skip)]
    promised: AtomicU16,
    /// That of its filter.
    #[serde(skip)]
    pub(super) role: Role,
    /// For a sink, where the ledger keeps its receipts.
    #[serde(skip)]
    pub(super) account: AccountId,
    /// These two count only in the first slot of a ring.
    #[serde(skip)]
    pub(super) flags: RingFlags,
    #[serde(skip)]
    pub(super) bell: Bell,
}

const _: () = assert!(size_of::<Slot>() == 32);

impl Slot {
    pub(super) fn unused(id: SlotId, next: SlotId) -> Self {
        Self {
            id,
            next,
            filter: SlotFilter::STORE,
            item: ItemId::NONE.0.into(),
            count: 0.into(),
            capacity: 0.into(),
            promised: 0.into(),
            role: Role::Store,
            account: AccountId::default(),
            flags: RingFlags::default(),
            bell: Bell::default(),
        }
    }

    /// Puts it out of use. Its bell stays, as a ring that starts here again may have the same subscribers.
    pub(super) fn free(&mut self, next: SlotId) {
        *self = Self { bell: self.bell.clone(), ..Self::unused(self.id, next) };
    }

    /// What it holds. In an empty slot that takes various items, what it held last.
    #[inline(always)]
    pub fn item(&self) -> ItemId {
        ItemId(self.item.load(Relaxed))
    }

    #[inline(always)]
    pub fn count(&self) -> u16 {
        self.count.load(Relaxed)
    }

    /// Its limit for its item. For a source or a sink: the most there can be, or zero while it is disabled.
    #[inline(always)]
    pub fn capacity(&self) -> u16 {
        self.capacity.load(Relaxed)
    }

    /// Whether it holds some of an item other than this one.
    #[inline(always)]
    pub fn holds_other_than(&self, item: ItemId) -> bool {
        self.count() > 0 && self.item() != item
    }

    #[inline(always)]
    pub(super) fn set_count(&self, count: u16) {
        self.count.store(count, Relaxed);
    }

    #[inline(always)]
    pub(super) fn set_item(&self, item: ItemId, capacity: u16) {
        self.item.store(item.0, Relaxed);
        self.capacity.store(capacity, Relaxed);
    }

    #[inline(always)]
    pub(super) fn promised(&self) -> u16 {
        self.promised.load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn promise(&self, count: u16) {
        self.promised.store(self.promised() + count, Relaxed);
    }

    /// Takes out the items that have been promised.
    #[inline(always)]
    pub(super) fn keep_promises(&self) {
        self.set_count(self.count() - self.promised());
        self.promised.store(0, Relaxed);
    }
}

impl Clone for Slot {
    fn clone(&self) -> Self {
        Self {
            item: self.item().0.into(),
            count: self.count().into(),
            capacity: self.capacity().into(),
            promised: self.promised().into(),
            bell: self.bell.clone(),
            ..*self
        }
    }
}
