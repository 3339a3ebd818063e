//! Parallel passes in which most entities are only glanced at.

use super::scan::{Scan, Span};
use super::term::{Filter, Term, Visit};
use super::{Query, parallel, split};
use crate::kind::keying::Start;
use crate::outbox::Outbox;

/// A query with a test of values in front of its parallel passes: see [`Query::pick`].
#[must_use]
pub struct Picked<'q, 'w, Q: Term, F: Filter, P> {
    query: &'q mut Query<'w, Q, F>,
    test: P,
}

impl<'w, Q: Term, F: Filter> Query<'w, Q, F> {
    /// Narrows a parallel pass to the entities that pass a test, for work that few of them have at any one time.
    ///
    /// The result is that of an `if` in the pass. But the test runs on 64 entities at a time without a branch, and terms
    /// that it does not read cost nothing for an entity that fails it. The query must visit each entity once, so a
    /// multi-instance first term needs [`All`](crate::All).
    ///
    /// ```
    /// # use cogline_ecs::{Component, World};
    /// #[derive(Component)]
    /// struct Due(u32);
    /// #[derive(Component)]
    /// struct Eggs(u32);
    ///
    /// let mut world = World::new();
    /// world.spawn_batch((0..1000).map(|hen| (Due(hen % 100), Eggs(0))));
    /// world.query::<(&Due, &mut Eggs)>().pick(|(due, _)| due.0 == 7).par_for_each(|(_, eggs)| eggs.0 += 1);
    /// assert_eq!(world.view::<&Eggs>().iter().map(|eggs| eggs.0).sum::<u32>(), 10);
    /// ```
    #[inline]
    pub fn pick<P: Fn(&Q::Item<'_>) -> bool + Sync>(&mut self, test: P) -> Picked<'_, 'w, Q, F, P> {
        const { assert!(!Scan::<(Q, F)>::REPEATS, "`pick` tests entities: put the multi-instance first term in `All`") };
        Picked { query: self, test }
    }
}

impl<Q: Term, F: Filter, P: Fn(&Q::Item<'_>) -> bool + Sync> Picked<'_, '_, Q, F, P> {
    /// As [`Query::par_for_each`].
    pub fn par_for_each(self, visit: impl Fn(Q::Item<'_>) + Sync) {
        let (scan, test) = (self.query.ready_to_write(), &self.test);
        // SAFETY: the query has the rights and has unshared, and no two spans have an entity in common.
        let run = |span| unsafe {
            scan.run_picked(
                span,
                #[inline(always)]
                |(item, _)| test(item),
                #[inline(always)]
                |(item, _)| visit(item),
            )
        };
        split::run(&scan.scope.world.storage, scan.segments(), &run);
    }

    /// As [`Query::par_for_each_with`].
    pub fn par_for_each_with<O: Outbox>(self, outbox: O, visit: impl Fn(Q::Item<'_>, &mut O::Sender) + Sync) {
        let (scan, test) = (self.query.ready_to_write().with_entity(), &self.test);
        parallel::run_with(&scan.scope.world.storage, scan.segments(), outbox, |span, sender| {
            // SAFETY: the query has the rights and has unshared, and no two spans have an entity in common.
            unsafe {
                scan.run_picked(
                    span,
                    #[inline(always)]
                    |(_, (item, _))| test(item),
                    #[inline(always)]
                    |(entity, (item, _))| {
                        O::visit(sender, entity);
                        visit(item, sender);
                    },
                );
            }
        });
    }
}

impl<'w, Q: Term> Scan<'w, Q> {
    /// # Safety
    /// As for `run`, and the primary key does not repeat.
    #[inline(always)]
    unsafe fn run_picked(
        self,
        span: Span<'w>,
        test: impl Fn(&Q::Item<'_>) -> bool,
        mut visit: impl FnMut(Q::Item<'_>),
    ) {
        self.scope.world.storage.options.dispatch.run(
            #[inline(always)]
            move || {
                for entered in span.segments.iter().filter_map(|&segment| self.enter(segment)) {
                    for index in span.words.start..span.words.end.min(entered.1.len().div_ceil(64)) {
                        let mask = self.mask(entered, index);
                        if mask == 0 {
                            continue;
                        }
                        // SAFETY: it is used for matching rows only, and each item is gone before the next is made.
                        let item = |word, at: Visit| unsafe { Q::item::<Start>(word, at) };
                        // The word is looked up twice, so that the compiler drops from each what goes unused.
                        let word = Q::in_word::<Start>(entered.0, index);
                        let mut verdicts = [0; 64];
                        if mask == u64::MAX {
                            for (step, verdict) in verdicts.iter_mut().enumerate() {
                                *verdict = test(&item(word, Visit::row(0, step))).into();
                            }
                        } else {
                            for bit in rows(mask) {
                                verdicts[bit % 64] = test(&item(word, Visit::row(bit, 0))).into();
                            }
                        }
                        let picked = to_bits(verdicts);
                        if picked != 0 {
                            let word = Q::in_word::<Start>(entered.0, index);
                            for bit in rows(picked) {
                                visit(item(word, Visit::row(bit, 0)));
                            }
                        }
                    }
                }
            },
        );
    }
}

/// Packs bytes that are 0 or 1. The product gathers the low bits of eight bytes in its top byte.
#[inline(always)]
fn to_bits(verdicts: [u8; 64]) -> u64 {
    let (eights, _) = verdicts.as_chunks::<8>();
    if eights.iter().fold(0, |any, &eight| any | u64::from_le_bytes(eight)) == 0 {
        return 0;
    }
    let byte = |&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    eights.iter().rev().fold(0, |bits, eight| bits << 8 | byte(eight))
}

#[inline(always)]
fn rows(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}
