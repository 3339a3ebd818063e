//! What each sink has received.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ahash::AHashMap;

use super::id::SlotId;
use crate::base::content::ItemId;

/// What one sink or drain has received, in order of item.
pub(crate) type Receipts = Vec<(ItemId, u64)>;

pub(crate) fn add_receipt(receipts: &mut Receipts, item: ItemId, count: u64) {
    match receipts.binary_search_by_key(&item, |&(item, _)| item) {
        Ok(found) => receipts[found].1 = receipts[found].1.wrapping_add(count),
        Err(place) => receipts.insert(place, (item, count)),
    }
}

/// So many of one item, received one after another. The item is in the low 16 bits.
#[derive(Clone, Copy)]
struct Run(u64);

impl Run {
    #[inline(always)]
    fn of(item: ItemId, count: u16) -> Self {
        Self(u64::from(count) << u16::BITS | u64::from(item.0))
    }

    /// This run with more of the same item, unless it is of another or has no room.
    #[inline(always)]
    fn extended(self, item: ItemId, count: u16) -> Option<Self> {
        self.0.checked_add(u64::from(count) << u16::BITS).filter(|&run| run as u16 == item.0).map(Self)
    }

    fn add_to(self, receipts: &mut Receipts) {
        if let count @ 1.. = self.0 >> u16::BITS {
            add_receipt(receipts, ItemId(self.0 as u16), count);
        }
    }
}

/// How many items can take turns at a sink before a lock has to be taken for one.
const RUNS: usize = 4;

/// The number of an account. The default names none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AccountId(u32);

impl Default for AccountId {
    fn default() -> Self {
        Self(u32::MAX)
    }
}

/// One thread at a time drops into a ring, so loads and stores do, and the lock is never waited for.
#[derive(Debug, Default)]
struct Account {
    /// The latest [`Run`]s. Items whose numbers differ by a multiple of [`RUNS`] share a place.
    latest: [AtomicU64; RUNS],
    earlier: Mutex<Receipts>,
}

impl Account {
    fn receipts(&self) -> Receipts {
        let mut receipts = self.earlier().clone();
        self.latest.iter().for_each(|run| Run(run.load(Relaxed)).add_to(&mut receipts));
        receipts
    }

    #[inline(never)]
    fn end(&self, run: Run) {
        run.add_to(&mut self.earlier());
    }

    fn earlier(&self) -> MutexGuard<'_, Receipts> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Account {
    fn clone(&self) -> Self {
        let latest = self.latest.each_ref().map(|run| run.load(Relaxed).into());
        Self { latest, earlier: self.earlier().clone().into() }
    }
}

/// The accounts lie in the order in which their sinks were built, so that two threads seldom share a cache line.
#[derive(Clone, Debug, Default)]
pub(super) struct Accounts {
    accounts: Vec<Account>,
    by_sink: AHashMap<SlotId, AccountId>,
    free: Vec<AccountId>,
}

impl Accounts {
    pub fn open(&mut self, sink: SlotId) -> AccountId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.accounts.push(Account::default());
            AccountId(self.accounts.len() as u32 - 1)
        });
        self.by_sink.insert(sink, id);
        id
    }

    pub fn close(&mut self, sink: SlotId) {
        if let Some(id) = self.by_sink.remove(&sink) {
            self.accounts[id.0 as usize] = Account::default();
            self.free.push(id);
        }
    }

    pub fn id_of(&self, sink: SlotId) -> AccountId {
        self.by_sink.get(&sink).copied().unwrap_or_default()
    }

    #[inline]
    pub fn add(&self, id: AccountId, item: ItemId, count: u16) {
        let Some(account) = self.accounts.get(id.0 as usize) else { return };
        let latest = &account.latest[item.index() % RUNS];
        let run = Run(latest.load(Relaxed));
        let run = run.extended(item, count).unwrap_or_else(|| {
            account.end(run);
            Run::of(item, count)
        });
        latest.store(run.0, Relaxed);
    }

    pub fn of(&self, sink: SlotId) -> Receipts {
        self.accounts.get(self.id_of(sink).0 as usize).map_or_else(Vec::new, Account::receipts)
    }

    pub fn all(&self) -> BTreeMap<SlotId, Receipts> {
        self.by_sink.keys().map(|&sink| (sink, self.of(sink))).collect()
    }
}

impl From<BTreeMap<SlotId, Receipts>> for Accounts {
    fn from(all: BTreeMap<SlotId, Receipts>) -> Self {
        let mut accounts = Self::default();
        for (sink, receipts) in all {
            let id = accounts.open(sink);
            accounts.accounts[id.0 as usize].earlier = receipts.into();
        }
        accounts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_of_several_items_add_up_and_a_new_sink_in_the_slot_starts_from_nothing() {
        // Ore and coal share a place.
        let (sink, [ore, stone, coal]) = (SlotId(3), [0, 1, RUNS as u16].map(ItemId));
        let mut accounts = Accounts::default();
        let id = accounts.open(sink);
        for (item, count) in [(coal, 2), (stone, 7), (coal, u16::MAX), (ore, 1), (coal, 3)] {
            accounts.add(id, item, count);
        }
        assert_eq!(accounts.clone().of(sink), [(ore, 1), (stone, 7), (coal, 65_540)]);
        accounts.close(sink);
        assert_eq!(accounts.open(sink), id);
        assert_eq!(accounts.of(sink), []);
    }
}
