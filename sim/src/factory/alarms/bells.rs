//! Who is woken when a ring of slots changes.
//!
//! A ring's list of subscribers changes only when the factory is edited. What changes from tick to tick is one word,
//! which says whether any of them is waiting. So a change that nobody waits for costs one load.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cogline_ecs::prefetch;

use super::pass::Watch;
use super::shard::SHARD;
use crate::base::sharing::Company;

/// Ends a list. It is a place like any other, so that it can be prefetched, but holds no subscription.
const END: u32 = 0;
/// How far down a list a new subscription is looked for. One that is missed is there twice, which does no harm.
const SEARCH: usize = 8;

#[derive(Debug)]
struct Bell {
    /// The [`Watch`] that some subscriber waits for.
    awaited: AtomicU32,
    /// The first of its subscriptions, and the bit [`Self::SCATTERED`].
    list: u32,
}

impl Bell {
    /// Set if its subscribers lie in more than one shard.
    const SCATTERED: u32 = 1 << 31;

    #[inline(always)]
    fn first(&self) -> u32 {
        self.list & !Self::SCATTERED
    }

    /// Puts the subscription at `place` in front of its list.
    fn prepend(&mut self, place: usize, subscriptions: &mut [Subscription]) {
        let shard_at = |place: usize| subscriptions[place].id as usize / SHARD;
        let is_apart = self.first() != END && shard_at(self.first() as usize) != shard_at(place);
        subscriptions[place].next = self.first();
        self.list = place as u32 | if is_apart { Self::SCATTERED } else { self.list & Self::SCATTERED };
    }
}

impl Clone for Bell {
    fn clone(&self) -> Self {
        Self { awaited: self.awaited.load(Relaxed).into(), list: self.list }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Subscription {
    /// The subscriber's number.
    id: u32,
    watch: Watch,
    /// The next of its ring's list. Until the lists are linked, the ring itself.
    next: u32,
}

impl Subscription {
    const NONE: Self = Self { id: 0, watch: Watch::NOTHING, next: END };
}

/// A bell for each ring that has subscribers, by the ring's number.
#[derive(Clone, Debug)]
pub(super) struct Bells {
    bells: Vec<Bell>,
    subscriptions: Arc<Vec<Subscription>>,
    are_linked: bool,
}

impl Default for Bells {
    fn default() -> Self {
        Self { bells: Vec::new(), subscriptions: Arc::new(vec![Subscription::NONE]), are_linked: false }
    }
}

impl Bells {
    pub fn subscriptions(&self) -> usize {
        self.subscriptions.len()
    }

    pub fn subscribe(&mut self, ring: usize, id: u32, watch: Watch) {
        if !self.are_linked {
            return Arc::make_mut(&mut self.subscriptions).push(Subscription { id, watch, next: ring as u32 });
        }
        self.fit(ring);
        if !self.list(ring).take(SEARCH).any(|old| old.id == id && old.watch == watch) {
            let subscriptions = Arc::make_mut(&mut self.subscriptions);
            subscriptions.push(Subscription { id, watch, next: END });
            self.bells[ring].prepend(subscriptions.len() - 1, subscriptions);
        }
    }

    /// Makes lists of the subscriptions so far, with those of each ring side by side in memory.
    pub fn link(&mut self) {
        let mut subscriptions = Arc::unwrap_or_clone(std::mem::take(&mut self.subscriptions));
        subscriptions[1..].sort_unstable_by_key(|subscription| (subscription.next, subscription.id));
        subscriptions.dedup();
        for place in (1..subscriptions.len()).rev() {
            let ring = subscriptions[place].next as usize;
            self.fit(ring);
            self.bells[ring].prepend(place, &mut subscriptions);
        }
        self.subscriptions = Arc::new(subscriptions);
        self.are_linked = true;
    }

    fn fit(&mut self, ring: usize) {
        if ring >= self.bells.len() {
            self.bells.resize(ring + 1, Bell { awaited: 0.into(), list: END });
        }
    }

    /// Whether a ring has a bell, and all its subscribers lie in one shard.
    #[inline(always)]
    pub fn is_heard_in_one_shard(&self, ring: usize) -> bool {
        self.bells.get(ring).is_some_and(|bell| bell.list & Bell::SCATTERED == 0)
    }

    /// Starts to load what a watch reads.
    #[inline(always)]
    pub fn prefetch(&self, ring: usize) {
        prefetch(self.bells.as_ptr().wrapping_add(ring));
    }

    /// Starts to load what a change to the ring reads.
    #[inline(always)]
    pub fn prefetch_list(&self, ring: usize) {
        if let Some(bell) = self.bells.get(ring) {
            let first = self.subscriptions.as_ptr().wrapping_add(bell.first() as usize);
            prefetch(first);
            // A list of usual length often ends in the next cache line.
            prefetch(first.wrapping_add(4));
        }
    }

    #[inline(always)]
    pub fn watch(&self, ring: usize, watch: Watch, company: Company) {
        if let Some(bell) = self.bells.get(ring) {
            company.update(&bell.awaited, |awaited| awaited | watch.0);
        }
    }

    /// Replaces part of what is awaited at a ring that no other thread touches meanwhile.
    #[inline(always)]
    pub fn rewatch_alone(&self, ring: usize, old: Watch, new: Watch) {
        if let Some(Bell { awaited, .. }) = self.bells.get(ring) {
            awaited.store(awaited.load(Relaxed) & !old.0 | new.0, Relaxed);
        }
    }

    #[inline(always)]
    pub fn is_awaited(&self, ring: usize, change: Watch) -> bool {
        self.bells.get(ring).is_some_and(|bell| bell.awaited.load(Relaxed) & change.0 != 0)
    }

    /// Ends the wait for a change, and gives the pass and the id of each subscriber that it may have concerned.
    #[inline(always)]
    pub fn ring(&self, ring: usize, change: Watch, company: Company, mut wake: impl FnMut(usize, usize)) {
        let awaited = company.update(&self.bells[ring].awaited, |awaited| awaited & !change.0) & change.0;
        for subscription in self.list(ring) {
            let mut passes = subscription.watch.0 & awaited;
            while passes != 0 {
                wake((passes.trailing_zeros() % u16::BITS) as usize, subscription.id as usize);
                passes &= passes - 1;
            }
        }
    }

    #[inline(always)]
    fn list(&self, ring: usize) -> impl Iterator<Item = &Subscription> {
        let at = |place: u32| self.subscriptions.get(place as usize).filter(|_| place != END);
        std::iter::successors(at(self.bells[ring].first()), move |subscription| at(subscription.next))
    }
}
