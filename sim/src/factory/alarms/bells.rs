//! Who is woken when a ring of slots changes.
//!
//! A ring's list of subscribers changes only when the factory is edited. What changes from tick to tick is one word,
//! which says whether any of them is waiting. So a change that nobody waits for costs one load.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cogline_ecs::prefetch;

use super::changes::SlotChange;
use super::pass::Watch;
use super::shard::SHARD;
use crate::base::sharing::Company;

/// Ends a list. No subscription has this place.
const END: u32 = 0;
/// How far down a list a new subscription is looked for. One that is missed is there twice, which does no harm.
const SEARCH: usize = 8;
/// Edits may leave behind this many subscriptions, and as many again as are in use, before all are made anew.
const SPARE_SUBSCRIPTIONS: usize = 1024;

/// The bell of one ring.
#[derive(Debug, Default)]
pub(crate) struct Bell {
    /// The [`Watch`] that some subscriber waits for.
    awaited: AtomicU32,
    /// The first of its subscriptions, and the bit [`Self::SCATTERED`].
    list: u32,
}

impl Bell {
    /// Set if its subscribers lie in more than one shard.
    const SCATTERED: u32 = 1 << 31;

    #[inline(always)]
    pub fn is_heard_in_one_shard(&self) -> bool {
        self.list & Self::SCATTERED == 0
    }

    /// Only a subscriber watches, on the thread that has its shard.
    #[inline(always)]
    pub fn watch(&self, watch: Watch, company: Company) {
        let company = if self.is_heard_in_one_shard() { Company::Alone } else { company };
        company.update(&self.awaited, |awaited| awaited | watch.0);
    }

    /// Replaces part of what is awaited at a ring that no other thread touches meanwhile.
    #[inline(always)]
    pub fn rewatch_alone(&self, old: Watch, new: Watch) {
        self.awaited.store(self.awaited.load(Relaxed) & !old.0 | new.0, Relaxed);
    }

    #[inline(always)]
    pub fn is_awaited(&self, SlotChange(change): SlotChange) -> bool {
        self.awaited.load(Relaxed) & change.0 != 0
    }

    /// Ends the wait for a change.
    #[inline(always)]
    pub(super) fn ring(&self, SlotChange(change): SlotChange, company: Company) -> Peal {
        let awaited = company.update(&self.awaited, |awaited| awaited & !change.0) & change.0;
        Peal { first: self.first(), awaited: Watch(awaited) }
    }

    #[inline(always)]
    fn first(&self) -> u32 {
        self.list & !Self::SCATTERED
    }
}

impl Clone for Bell {
    fn clone(&self) -> Self {
        Self { awaited: self.awaited.load(Relaxed).into(), list: self.list }
    }
}

/// A bell has rung, and its subscribers have yet to be woken.
#[derive(Clone, Copy)]
pub(crate) struct Peal {
    first: u32,
    awaited: Watch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Subscription {
    /// The subscriber's number.
    number: u32,
    watch: Watch,
    /// The next of its ring's list. Until it is linked, the ring itself.
    next: u32,
}

/// The lists of all bells.
#[derive(Clone, Debug)]
pub(super) struct Subscriptions {
    linked: Arc<Vec<Subscription>>,
    unlinked: Vec<Subscription>,
    /// How many there may be before it is time to make all anew; `None` until the first are linked.
    most: Option<usize>,
}

impl Default for Subscriptions {
    fn default() -> Self {
        let end = Subscription { number: 0, watch: Watch::NOTHING, next: END };
        Self { linked: Arc::new(vec![end]), unlinked: Vec::new(), most: None }
    }
}

impl Subscriptions {
    pub fn add(&mut self, ring: usize, number: usize, watch: Watch) {
        self.unlinked.push(Subscription { number: number as u32, watch, next: ring as u32 });
    }

    /// Puts the new subscriptions on the lists of their rings, with those of each ring side by side in memory.
    pub fn link<R>(&mut self, rings: &mut [R], bell_of: impl Fn(&mut R) -> &mut Bell) {
        let mut unlinked = std::mem::take(&mut self.unlinked);
        unlinked.sort_unstable_by_key(|subscription| (subscription.next, subscription.number));
        for new in unlinked {
            let bell = bell_of(&mut rings[new.next as usize]);
            if !self.list(bell.first()).take(SEARCH).any(|old| old.number == new.number && old.watch == new.watch) {
                self.prepend(new, bell);
            }
        }
        self.most.get_or_insert(2 * self.linked.len() + SPARE_SUBSCRIPTIONS);
    }

    fn prepend(&mut self, new: Subscription, bell: &mut Bell) {
        let shard = |subscription: &Subscription| subscription.number as usize / SHARD;
        let stays_together = self.list(bell.first()).next().is_none_or(|first| shard(first) == shard(&new));
        let scattered = if stays_together && bell.is_heard_in_one_shard() { 0 } else { Bell::SCATTERED };
        let linked = Arc::make_mut(&mut self.linked);
        linked.push(Subscription { next: bell.first(), ..new });
        bell.list = (linked.len() - 1) as u32 | scattered;
    }

    /// Whether edits have left so many behind that it is time to make all anew.
    pub fn are_cluttered(&self) -> bool {
        self.most.is_some_and(|most| self.linked.len() > most)
    }

    /// Starts to load what `wake` will read.
    #[inline(always)]
    pub fn prefetch(&self, peal: Peal) {
        // A list that was linked in one go runs backwards from its first, often into the cache line before.
        let first = self.linked.as_ptr().wrapping_add(peal.first as usize);
        prefetch(first);
        prefetch(first.wrapping_sub(3));
    }

    /// Gives the pass and the number of each subscriber that a peal may concern.
    #[inline(always)]
    pub fn wake(&self, peal: Peal, mut wake: impl FnMut(usize, usize)) {
        for subscription in self.list(peal.first) {
            let mut passes = subscription.watch.0 & peal.awaited.0;
            while passes != 0 {
                wake((passes.trailing_zeros() % u16::BITS) as usize, subscription.number as usize);
                passes &= passes - 1;
            }
        }
    }

    #[inline(always)]
    fn list(&self, first: u32) -> impl Iterator<Item = &Subscription> {
        let linked = &self.linked[..];
        let at = move |place: u32| linked.get(place as usize).filter(|_| place != END);
        std::iter::successors(at(first), move |subscription| at(subscription.next))
    }
}
