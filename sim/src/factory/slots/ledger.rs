//! The books: how many of each item have come and gone, and what each sink has received.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ahash::AHashMap;
use cogline_ecs::Resource;
use serde::{Deserialize, Serialize};

use super::accounts::{AccountId, Accounts, Receipts};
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

#[derive(Resource, Debug, Serialize, Deserialize)]
#[resource(name = "ledger")]
#[serde(from = "Entries", into = "Entries")]
pub(crate) struct Ledger {
    totals: Counters,
    accounts: Accounts,
    /// It is here because all that moves items has the ledger at hand. It is neither saved nor hashed.
    pub listener: Listener,
    /// By the source's slot, what it has given. It is kept only while statuses are tracked, and is not saved.
    meters: Option<AHashMap<SlotId, AtomicU64>>,
}

impl Ledger {
    pub fn new() -> Self {
        Self { totals: Counters::new(0), accounts: Accounts::default(), listener: Listener::default(), meters: None }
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
        self.accounts.of(sink)
    }

    pub fn open_account(&mut self, sink: SlotId) -> AccountId {
        self.accounts.open(sink)
    }

    pub fn account_of(&self, sink: SlotId) -> AccountId {
        self.accounts.id_of(sink)
    }

    pub fn close_account(&mut self, sink: SlotId) {
        self.accounts.close(sink);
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

    #[inline]
    pub(super) fn receive(&self, account: AccountId, item: ItemId, count: u16) {
        self.consume(item, count.into());
        self.accounts.add(account, item, count);
    }

    pub(super) fn prepare(&mut self) {
        self.totals.prepare();
    }
}

impl Clone for Ledger {
    fn clone(&self) -> Self {
        let copy = |(&source, meter): (&SlotId, &AtomicU64)| (source, meter.load(Relaxed).into());
        let meters = self.meters.as_ref().map(|meters| meters.iter().map(copy).collect());
        Self { totals: self.totals.clone(), accounts: self.accounts.clone(), listener: self.listener.clone(), meters }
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
        Self { items: items.collect(), received: ledger.accounts.all() }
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
        ledger.accounts = entries.received.into();
        ledger
    }
}
