//! The books: how many of each item have come and gone, and what each sink has received.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU16, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ahash::AHashMap;
use cogline_ecs::Resource;
use serde::{Deserialize, Serialize};

use super::id::SlotId;
use crate::base::content::ItemId;
use crate::base::counters::Counters;
use crate::factory::events::Listener;

const INITIAL: usize = 0;
const PRODUCED: usize = 1;
const CONSUMED: usize = 2;
const COLUMNS: usize = 3;

/// How many of an item have come and gone. `initial + produced - consumed` of them are in slots and hands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemTotals {
    /// What entities were built with.
    pub initial: u64,
    /// Crafted, or taken from a source.
    pub produced: u64,
    /// Used, burnt, given to a sink, or removed with an entity.
    pub consumed: u64,
}

/// What one sink or drain has received, in order of item.
pub(crate) type Receipts = Vec<(ItemId, u64)>;

pub(crate) fn add_receipt(receipts: &mut Receipts, item: ItemId, count: u64) {
    match receipts.binary_search_by_key(&item, |&(item, _)| item) {
        Ok(found) => receipts[found].1 = receipts[found].1.wrapping_add(count),
        Err(place) => receipts.insert(place, (item, count)),
    }
}

/// The receipts of one sink. One thread at a time drops into a ring, so loads and stores do, and the lock is never
/// waited for.
#[derive(Debug, Default)]
struct Account {
    /// Most sinks get one item, so a run of one is counted here.
    latest_item: AtomicU16,
    latest_count: AtomicU64,
    earlier: Mutex<Receipts>,
}

impl Account {
    #[inline]
    fn add(&self, item: ItemId, count: u64) {
        if self.latest_item.load(Relaxed) != item.0 {
            self.add_latest_to(&mut self.earlier());
            self.latest_item.store(item.0, Relaxed);
            self.latest_count.store(0, Relaxed);
        }
        self.latest_count.store(self.latest_count.load(Relaxed).wrapping_add(count), Relaxed);
    }

    fn receipts(&self) -> Receipts {
        let mut receipts = self.earlier().clone();
        self.add_latest_to(&mut receipts);
        receipts
    }

    fn add_latest_to(&self, receipts: &mut Receipts) {
        if let count @ 1.. = self.latest_count.load(Relaxed) {
            add_receipt(receipts, ItemId(self.latest_item.load(Relaxed)), count);
        }
    }

    fn earlier(&self) -> MutexGuard<'_, Receipts> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl From<Receipts> for Account {
    fn from(receipts: Receipts) -> Self {
        Self { earlier: receipts.into(), ..Self::default() }
    }
}

#[derive(Resource, Debug, Serialize, Deserialize)]
#[resource(name = "ledger")]
#[serde(from = "Entries", into = "Entries")]
pub(crate) struct Ledger {
    totals: Counters,
    /// By the sink's slot.
    receipts: AHashMap<SlotId, Account>,
    /// It is here because all that moves items has the ledger at hand. It is neither saved nor hashed.
    pub listener: Listener,
    /// By the source's slot, what it has given. It is kept only while statuses are tracked, and is not saved.
    meters: Option<AHashMap<SlotId, AtomicU64>>,
}

impl Ledger {
    pub fn new() -> Self {
        Self { totals: Counters::new(0), receipts: AHashMap::default(), listener: Listener::default(), meters: None }
    }

    /// Makes room for the totals of this many items.
    pub fn fit(&mut self, items: usize) {
        self.totals.grow(items * COLUMNS);
    }

    pub fn totals(&self, item: ItemId) -> ItemTotals {
        if item.index() >= self.totals.len() / COLUMNS {
            return ItemTotals::default();
        }
        let sum = |column| self.totals.sum(item.index() * COLUMNS + column);
        ItemTotals { initial: sum(INITIAL), produced: sum(PRODUCED), consumed: sum(CONSUMED) }
    }

    pub fn received(&self, sink: SlotId) -> Receipts {
        self.receipts.get(&sink).map_or_else(Vec::new, Account::receipts)
    }

    pub fn open_account(&mut self, sink: SlotId) {
        self.receipts.insert(sink, Account::default());
    }

    pub fn close_account(&mut self, sink: SlotId) {
        self.receipts.remove(&sink);
    }

    /// Starts to count what these sources give, or stops counting.
    pub fn set_meters(&mut self, sources: Option<Vec<SlotId>>) {
        self.meters = sources.map(|sources| sources.into_iter().map(|source| (source, AtomicU64::new(0))).collect());
    }

    pub fn add_meter(&mut self, source: SlotId) {
        if let Some(meters) = &mut self.meters {
            meters.insert(source, AtomicU64::new(0));
        }
    }

    pub fn given(&self, source: SlotId) -> u64 {
        self.meters.as_ref().and_then(|meters| meters.get(&source)).map_or(0, |meter| meter.load(Relaxed))
    }

    #[inline]
    pub(super) fn give(&self, source: SlotId, item: ItemId, count: u64) {
        self.produce(item, count);
        if let Some(meter) = self.meters.as_ref().and_then(|meters| meters.get(&source)) {
            meter.fetch_add(count, Relaxed);
        }
    }

    pub fn start_with(&self, item: ItemId, count: u64) {
        self.totals.add(item.index() * COLUMNS + INITIAL, count);
    }

    #[inline]
    pub fn produce(&self, item: ItemId, count: u64) {
        self.totals.add(item.index() * COLUMNS + PRODUCED, count);
    }

    #[inline]
    pub fn consume(&self, item: ItemId, count: u64) {
        self.totals.add(item.index() * COLUMNS + CONSUMED, count);
    }

    pub(super) fn receive(&self, sink: SlotId, item: ItemId, count: u64) {
        self.consume(item, count);
        if let Some(account) = self.receipts.get(&sink) {
            account.add(item, count);
        }
    }

    pub(super) fn prepare(&mut self) {
        self.totals.prepare();
    }
}

impl Clone for Ledger {
    fn clone(&self) -> Self {
        let receipts = self.receipts.iter().map(|(&sink, account)| (sink, account.receipts().into())).collect();
        let copy = |(&source, meter): (&SlotId, &AtomicU64)| (source, meter.load(Relaxed).into());
        let meters = self.meters.as_ref().map(|meters| meters.iter().map(copy).collect());
        Self { totals: self.totals.clone(), receipts, listener: self.listener.clone(), meters }
    }
}

/// The ledger as it is saved and hashed: in order, and without the items that were never present.
#[derive(Serialize, Deserialize)]
struct Entries {
    items: BTreeMap<ItemId, ItemTotals>,
    received: BTreeMap<SlotId, Receipts>,
}

impl From<Ledger> for Entries {
    fn from(ledger: Ledger) -> Self {
        let items = (0..ledger.totals.len() / COLUMNS).map(|index| ItemId(index as u16));
        let items =
            items.map(|item| (item, ledger.totals(item))).filter(|(_, totals)| *totals != ItemTotals::default());
        let received = ledger.receipts.iter().map(|(&sink, account)| (sink, account.receipts()));
        Self { items: items.collect(), received: received.collect() }
    }
}

impl From<Entries> for Ledger {
    fn from(entries: Entries) -> Self {
        let mut ledger = Self::new();
        ledger.fit(entries.items.last_key_value().map_or(0, |(item, _)| item.index() + 1));
        for (item, totals) in entries.items {
            ledger.start_with(item, totals.initial);
            ledger.produce(item, totals.produced);
            ledger.consume(item, totals.consumed);
        }
        ledger.receipts = entries.received.into_iter().map(|(sink, receipts)| (sink, receipts.into())).collect();
        ledger
    }
}
