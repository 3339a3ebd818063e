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

/// One thread at a time drops into a ring, so loads and stores do, and the locks are never waited for.
#[derive(Debug, Default)]
pub(super) struct Accounts {
    /// By the sink's slot, all but its latest run.
    earlier: AHashMap<SlotId, Mutex<Receipts>>,
    /// By slot, the latest [`Run`]. Most sinks get one item, and so need nothing else.
    latest: Vec<AtomicU64>,
}

impl Accounts {
    pub fn open(&mut self, sink: SlotId) {
        self.earlier.insert(sink, Mutex::default());
        self.fit(sink);
    }

    pub fn close(&mut self, sink: SlotId) {
        self.earlier.remove(&sink);
        if let Some(latest) = self.latest.get_mut(sink.index()) {
            *latest = 0.into();
        }
    }

    /// Makes room for the runs of accounts that have been loaded, once their slots are known to exist.
    pub fn restore(&mut self, slots: usize) {
        if let Some(&last) = self.earlier.keys().filter(|sink| sink.index() < slots).max() {
            self.fit(last);
        }
    }

    fn fit(&mut self, sink: SlotId) {
        if self.latest.len() <= sink.index() {
            self.latest.resize_with(sink.index() + 1, AtomicU64::default);
        }
    }

    #[inline]
    pub fn add(&self, sink: SlotId, item: ItemId, count: u16) {
        let Some(latest) = self.latest.get(sink.index()) else { return };
        let run = Run(latest.load(Relaxed));
        let run = run.extended(item, count).unwrap_or_else(|| {
            self.end_run(sink, run);
            Run::of(item, count)
        });
        latest.store(run.0, Relaxed);
    }

    #[inline(never)]
    fn end_run(&self, sink: SlotId, run: Run) {
        if let Some(earlier) = self.earlier.get(&sink) {
            run.add_to(&mut lock(earlier));
        }
    }

    pub fn of(&self, sink: SlotId) -> Receipts {
        let Some(earlier) = self.earlier.get(&sink) else { return Vec::new() };
        let mut receipts = lock(earlier).clone();
        if let Some(latest) = self.latest.get(sink.index()) {
            Run(latest.load(Relaxed)).add_to(&mut receipts);
        }
        receipts
    }

    pub fn all(&self) -> BTreeMap<SlotId, Receipts> {
        self.earlier.keys().map(|&sink| (sink, self.of(sink))).collect()
    }
}

fn lock(receipts: &Mutex<Receipts>) -> MutexGuard<'_, Receipts> {
    receipts.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Clone for Accounts {
    fn clone(&self) -> Self {
        Self {
            earlier: self.earlier.iter().map(|(&sink, receipts)| (sink, lock(receipts).clone().into())).collect(),
            latest: self.latest.iter().map(|run| run.load(Relaxed).into()).collect(),
        }
    }
}

impl From<BTreeMap<SlotId, Receipts>> for Accounts {
    fn from(all: BTreeMap<SlotId, Receipts>) -> Self {
        Self { earlier: all.into_iter().map(|(sink, receipts)| (sink, receipts.into())).collect(), latest: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_of_several_items_add_up_and_a_new_sink_in_the_slot_starts_from_nothing() {
        let (sink, [ore, coal]) = (SlotId(3), [ItemId(0), ItemId(5)]);
        let mut accounts = Accounts::default();
        accounts.open(sink);
        for (item, count) in [(coal, 2), (coal, u16::MAX), (ore, 1), (coal, 3)] {
            accounts.add(sink, item, count);
        }
        assert_eq!(accounts.clone().of(sink), [(ore, 1), (coal, 65_540)]);
        accounts.close(sink);
        accounts.open(sink);
        assert_eq!(accounts.of(sink), []);
    }
}
