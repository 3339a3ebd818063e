//! Parallel passes in which most entities are only glanced at.

use super::scan::{Scan, Span};
use super::term::{Filter, Term, Visit};
use super::{Query, parallel};
use crate::entity::Entity;
use crate::kind::keying::Start;
use crate::outbox::Outbox;
use crate::storage::{Regularity, Rows, SegmentId};

/// So many words are tested before any of their picks is visited, so that the picks' cache misses overlap.
const STRIDE_WORDS: usize = 16;

/// A query with a test of values in front of its parallel passes: see [`Query::pick`].
#[must_use]
pub struct Picked<'q, 'w, Q: Term, F: Filter, P, A = fn(&<Q as Term>::Item<'_>)> {
    query: &'q mut Query<'w, Q, F>,
    test: P,
    look_ahead: Option<A>,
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
        Picked { query: self, test, look_ahead: None }
    }
}

impl<'q, 'w, Q: Term, F: Filter, P, A> Picked<'q, 'w, Q, F, P, A> {
    /// Calls `look_ahead` for each of a few picks before any of those is visited. If it [`prefetch`](crate::prefetch)es
    /// what the visit will reach outside the entity, those cache misses overlap. It is only a hint, and is left out
    /// where picks lie close together.
    pub fn looking_ahead<L: Fn(&Q::Item<'_>) + Sync>(self, look_ahead: L) -> Picked<'q, 'w, Q, F, P, L> {
        Picked { query: self.query, test: self.test, look_ahead: Some(look_ahead) }
    }
}

impl<Q: Term, F: Filter, P: Fn(&Q::Item<'_>) -> bool + Sync, A: Fn(&Q::Item<'_>) + Sync> Picked<'_, '_, Q, F, P, A> {
    /// As [`Query::par_for_each`].
    pub fn par_for_each(self, visit: impl Fn(Q::Item<'_>) + Sync) {
        self.par_for_each_with(
            (),
            #[inline(always)]
            |item, ()| visit(item),
        );
    }

    /// As [`Query::par_for_each_with`].
    pub fn par_for_each_with<O: Outbox>(self, outbox: O, visit: impl Fn(Q::Item<'_>, &mut O::Sender) + Sync) {
        let (scan, test, look_ahead) = (*self.query.ready_to_write(), &self.test, self.look_ahead.as_ref());
        parallel::run_with(&scan.scope.world.storage, scan.segments(), outbox, |span, sender| {
            // SAFETY: the query has the rights and has unshared, and no two spans have an entity in common.
            unsafe {
                scan.run_picked(
                    span,
                    test,
                    look_ahead,
                    #[inline(always)]
                    |entity, item| {
                        O::visit(sender, entity);
                        visit(item, sender);
                    },
                );
            }
        });
    }
}

impl<'w, Q: Term, F: Filter> Scan<'w, (Q, F)> {
    /// # Safety
    /// As for `run`, and the primary key does not repeat.
    #[inline(always)]
    unsafe fn run_picked(
        self,
        span: Span<'w>,
        test: &impl Fn(&Q::Item<'_>) -> bool,
        look_ahead: Option<&impl Fn(&Q::Item<'_>)>,
        mut visit: impl FnMut(Entity, Q::Item<'_>),
    ) {
        let dispatch = self.scope.world.storage.options.dispatch;
        for &segment in span.segments {
            let Some((_, rows)) = self.enter(segment) else { continue };
            let end = span.words.end.min(rows.len().div_ceil(64));
            for first in (span.words.start..end).step_by(STRIDE_WORDS) {
                let mut picks = [0; STRIDE_WORDS];
                let picks = &mut picks[..STRIDE_WORDS.min(end - first)];
                // Two functions, so that the tests do not share their registers with the visits.
                // SAFETY: as the caller promises, and only matching rows are picked.
                unsafe {
                    let is_any = dispatch.run(
                        test,
                        picks,
                        #[inline(always)]
                        move |test, picks| self.test_words(segment, first, picks, test),
                    );
                    if is_any {
                        dispatch.run(
                            &self,
                            &mut visit,
                            #[inline(always)]
                            |scan, visit| scan.visit_picks(segment, first, picks, look_ahead, visit),
                        );
                    }
                }
            }
        }
    }

    /// Notes the rows that pass, in the words from `first` on, and starts to load them. Returns whether any did.
    ///
    /// # Safety
    /// As for `run_picked`.
    #[inline(always)]
    unsafe fn test_words(
        &self,
        segment: SegmentId,
        first: usize,
        picks: &mut [u64],
        test: &impl Fn(&Q::Item<'_>) -> bool,
    ) -> bool {
        let Some(entered @ ((terms, filter), segment_rows)) = self.enter(segment) else { return false };
        let (regularity, len) = (Q::regularity(terms, segment_rows.living), segment_rows.len());
        let all_match = regularity.min(F::regularity(filter, segment_rows.living)) != Regularity::Unknown
            && self.scope.visible_count(segment_rows) == len;
        let mut any = 0;
        for (index, picked) in (first..).zip(picks) {
            let mask = if all_match && index < len / 64 { u64::MAX } else { self.mask(entered, index) };
            if mask == 0 {
                continue;
            }
            let mut verdicts = [0; 64];
            // The word is looked up anew for each use, so that the compiler drops from each what goes unused.
            // SAFETY: each visit is to a matching row, and its item is gone before the next is made.
            unsafe {
                match regularity {
                    _ if mask != u64::MAX => {
                        let word = Q::in_word::<Start>(terms, index);
                        for bit in rows(mask) {
                            verdicts[bit % 64] = test(&Q::item::<Start>(word, Visit::row(bit, 0))).into();
                        }
                    }
                    Regularity::OneEach => test_word::<Q>(terms, index, Regularity::OneEach, &mut verdicts, test),
                    Regularity::NoGaps => test_word::<Q>(terms, index, Regularity::NoGaps, &mut verdicts, test),
                    Regularity::Unknown => test_word::<Q>(terms, index, Regularity::Unknown, &mut verdicts, test),
                }
            }
            *picked = to_bits(verdicts);
            any |= *picked;
            if if_few(*picked) != 0 {
                let word = Q::in_word::<Start>(terms, index);
                for bit in rows(*picked) {
                    Q::prefetch(word, Visit::row(bit, 0));
                }
            }
        }
        any != 0
    }

    /// # Safety
    /// As for `run_picked`, and the picked rows match.
    #[inline(always)]
    unsafe fn visit_picks(
        &self,
        segment: SegmentId,
        first: usize,
        picks: &[u64],
        look_ahead: Option<&impl Fn(&Q::Item<'_>)>,
        visit: &mut impl FnMut(Entity, Q::Item<'_>),
    ) {
        let Some(((terms, _), Rows { ids, .. })) = self.enter(segment) else { return };
        let words = (first..).zip(picks.iter().copied()).filter(|&(_, picked)| picked != 0);
        // SAFETY: as the caller promises, and each item is gone before the next is made.
        unsafe {
            if let Some(look_ahead) = look_ahead {
                for (index, picked) in words.clone() {
                    let word = Q::in_word::<Start>(terms, index);
                    for bit in rows(if_few(picked)) {
                        look_ahead(&Q::item::<Start>(word, Visit::row(bit, 0)));
                    }
                }
            }
            for (index, picked) in words {
                let word = Q::in_word::<Start>(terms, index);
                for bit in rows(picked) {
                    visit(*ids.get_unchecked(index * 64 + bit), Q::item::<Start>(word, Visit::row(bit, 0)));
                }
            }
        }
    }
}

/// # Safety
/// As for `Term::item`, for all rows of the word, which is so regular.
#[inline(always)]
unsafe fn test_word<Q: Term>(
    terms: Q::InSegment<'_>,
    index: usize,
    regularity: Regularity,
    verdicts: &mut [u8; 64],
    test: &impl Fn(&Q::Item<'_>) -> bool,
) {
    let word = Q::in_word::<Start>(terms, index);
    for (bit, verdict) in verdicts.iter_mut().enumerate() {
        // SAFETY: as the caller promises, and the item is gone before the next is made.
        *verdict = test(&unsafe { Q::item::<Start>(word, Visit::regular(bit, regularity)) }).into();
    }
}

/// The picks of a word that are worth prefetching. The processor follows many by itself.
#[inline(always)]
fn if_few(picked: u64) -> u64 {
    if picked.count_ones() <= 16 { picked } else { 0 }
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
