//! The loops that run a query.

use std::ops::Range;

use super::term::{Place, Term, Visit};
use crate::change::Stamp;
use crate::entity::Entity;
use crate::kind::keying::{Keying, Start};
use crate::storage::{MAX_ROWS, Rows, SegmentId, Word};
use crate::uses::Mode;
use crate::world::World;

/// After this many empty words in a row, a tighter loop looks for the next match.
const WORDS_BEFORE_SKIP: usize = 6;

/// What a query sees of the world, whatever its terms.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'w> {
    pub world: &'w World,
    pub since: Stamp,
    pub now: Stamp,
    pub includes_dormant: bool,
    pub is_in_id_order: bool,
}

impl<'w> Scope<'w> {
    #[inline]
    pub fn of(world: &'w World) -> Self {
        Self { world, since: Stamp::default(), now: world.clock, includes_dormant: false, is_in_id_order: false }
    }

    /// The rows of a word that have an entity to visit.
    #[inline(always)]
    pub fn visible(&self, rows: &Rows, word: usize) -> u64 {
        rows.alive.word(word) & !if self.includes_dormant { 0 } else { rows.dormant.word(word) }
    }

    #[inline(always)]
    pub fn visible_count(&self, rows: &Rows) -> usize {
        rows.living - if self.includes_dormant { 0 } else { rows.resting }
    }
}

/// A share of a query's work: the same words of each of some segments.
#[derive(Clone)]
pub(super) struct Span<'w> {
    pub segments: &'w [SegmentId],
    pub words: Range<usize>,
}

impl<'w> Span<'w> {
    pub fn whole(segments: &'w [SegmentId]) -> Self {
        Self { segments, words: 0..usize::MAX }
    }
}

/// The terms `Q`, looked up in a world. It has no rights of its own: those are with the `Query` that holds it.
pub(super) struct Scan<'w, Q: Term> {
    pub scope: Scope<'w>,
    pub terms: Q::InWorld<'w>,
}

impl<Q: Term> Clone for Scan<'_, Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: Term> Copy for Scan<'_, Q> {}

impl<'w, Q: Term> Scan<'w, Q> {
    pub const REPEATS: bool = <Q::After<Start>>::REPEATS;
    pub const WRITES: bool = Q::USES.count_in_mode(Mode::Exclusive) > 0;

    /// The same scan, with each visit's entity in front.
    pub fn with_entity(self) -> Scan<'w, (Entity, Q)> {
        Scan { scope: self.scope, terms: ((), self.terms) }
    }

    /// The segments that may have matches, in visiting order.
    #[inline(always)]
    pub fn segments(&self) -> &'w [SegmentId] {
        let mut segments = &self.scope.world.storage.order[..];
        Q::narrow::<Start>(self.terms, &mut segments);
        segments
    }

    #[inline(always)]
    pub fn enter(&self, segment: SegmentId) -> Option<(Q::InSegment<'w>, &'w Rows)> {
        let terms = Q::in_segment::<Start>(self.terms, self.place(segment))?;
        Some((terms, self.place(segment).rows())).filter(|(_, rows)| self.scope.visible_count(rows) > 0)
    }

    #[inline(always)]
    fn place(&self, segment: SegmentId) -> Place<'w> {
        Place { segment, storage: &self.scope.world.storage, since: self.scope.since, now: self.scope.now }
    }

    /// A word from `word` on, such that none between has a match.
    #[inline(never)]
    pub fn skip(&self, (terms, rows): (Q::InSegment<'w>, &Rows), word: usize) -> usize {
        let hidden = Some(&rows.dormant).filter(|_| !self.scope.includes_dormant);
        Q::skip(terms, rows.alive.next_word(word, hidden)).min(MAX_ROWS / 64)
    }

    #[inline(always)]
    pub fn mask(&self, (terms, rows): (Q::InSegment<'w>, &Rows), word: usize) -> u64 {
        match self.scope.visible(rows, word) {
            0 => 0,
            visible => visible & Q::mask::<Start>(terms, word),
        }
    }

    /// Copies the columns that the query may write in these segments, if a fork shares them.
    ///
    /// # Safety
    /// The caller has the right to write them, and no item of this query is alive.
    #[inline(always)]
    pub unsafe fn unshare(&self, segments: &[SegmentId]) {
        if Self::WRITES && self.scope.world.storage.may_share() {
            for &segment in segments {
                let words = |rows: &Rows| 0..rows.len().div_ceil(64);
                if self.enter(segment).is_some_and(|entered| words(entered.1).any(|word| self.mask(entered, word) != 0))
                {
                    // SAFETY: as the caller promises.
                    unsafe { Q::unshare(self.terms, segment) }
                }
            }
        }
    }

    /// The slots of the primary key's instances in a matching row. Where it does not repeat, any one number.
    #[inline(always)]
    pub fn instances(word: Q::InWord<'w>, bit: usize) -> Range<usize> {
        // SAFETY: only a multi-instance key repeats, and a matching row holds it.
        Q::repeating::<Start>(word).map_or(0..1, |key| unsafe { key.slots(bit, 0, true) })
    }

    pub fn count(&self) -> usize {
        let count_word = |entered: (Q::InSegment<'w>, &Rows), word: usize| match self.mask(entered, word) {
            mask if mask != 0 && Self::REPEATS => {
                let view = Q::in_word::<Start>(entered.0, word);
                (0..64).filter(|bit| mask >> bit & 1 == 1).map(|bit| Self::instances(view, bit).len()).sum()
            }
            mask => mask.count_ones() as usize,
        };
        let entered = self.segments().iter().filter_map(|&segment| self.enter(segment));
        entered.flat_map(|entered| (0..entered.1.len().div_ceil(64)).map(move |word| count_word(entered, word))).sum()
    }

    /// Where an entity is, if it matches.
    #[inline(always)]
    pub fn find(&self, entity: Entity) -> Option<(Q::InWord<'w>, usize)> {
        let storage = &self.scope.world.storage;
        let location =
            storage.directory.get(entity).filter(|&at| !storage.is_dormant(at) || self.scope.includes_dormant)?;
        let terms = Q::in_segment::<Start>(self.terms, self.place(location.segment()))?;
        let (word, bit) = (location.row() / 64, location.row() % 64);
        (Q::mask::<Start>(terms, word) >> bit & 1 == 1).then(|| (Q::in_word::<Start>(terms, word), bit))
    }

    /// An entity's item, with the first instance of the primary key.
    ///
    /// # Safety
    /// As for `Term::item`.
    #[inline(always)]
    pub unsafe fn get<'a>(&self, entity: Entity) -> Option<Q::Item<'a>>
    where
        'w: 'a,
    {
        // SAFETY: as the caller promises.
        self.find(entity).map(|found| unsafe { Self::first_item(found) })
    }

    /// # Safety
    /// As for `Term::item`, with what `find` gave.
    #[inline(always)]
    pub unsafe fn first_item<'a>((word, bit): (Q::InWord<'w>, usize)) -> Q::Item<'a>
    where
        'w: 'a,
    {
        // SAFETY: the row matches, and the rest is as the caller promises.
        unsafe { Q::item::<Start>(word, Visit { slot: Self::instances(word, bit).start, ..Visit::row(bit, 0) }) }
    }

    /// Visits every match in a span, with the widest vector instructions that there are.
    ///
    /// # Safety
    /// The caller has the right to all of the terms' uses in the span, and has called `unshare`.
    #[inline(always)]
    pub unsafe fn run(self, span: Span<'w>, mut visit: impl FnMut(Q::Item<'_>)) {
        let storage = &self.scope.world.storage;
        storage.options.dispatch.run(
            #[inline(always)]
            move || {
                for &segment in span.segments {
                    let Some(entered) = self.enter(segment) else { continue };
                    if entered.1.holes() > 0 && span.words.start == 0 {
                        storage.note_holes_passed(storage.segment(segment));
                    }
                    // SAFETY: as the caller promises.
                    unsafe { self.run_segment(entered, span.words.clone(), &mut visit) }
                }
            },
        );
    }

    /// # Safety
    /// As for `run`.
    #[inline(always)]
    unsafe fn run_segment(
        &self,
        entered: (Q::InSegment<'w>, &Rows),
        words: Range<usize>,
        visit: &mut impl FnMut(Q::Item<'_>),
    ) {
        let (terms, rows) = entered;
        let end = rows.len().min(words.end.saturating_mul(64));
        let is_whole = !Self::REPEATS && self.scope.visible_count(rows) == rows.len() && Q::is_whole(terms, rows.len());
        let (mut first, mut empty_words) = (words.start * 64, 0);
        while first < end {
            let (mut mask, run) = if is_whole { (u64::MAX, end - first) } else { (self.mask(entered, first / 64), 64) };
            empty_words = if mask == 0 { empty_words + 1 } else { 0 };
            if empty_words == WORDS_BEFORE_SKIP {
                (first, empty_words) = (self.skip(entered, first / 64 + 1) * 64, 0);
                continue;
            }
            if mask != 0 {
                let word = Q::in_word::<Start>(terms, first / 64);
                // SAFETY: each visit is to a matching row, and its item is gone before the next is made.
                let mut visit = |at: Visit| visit(unsafe { Q::item::<Start>(word, at) });
                if let Some(key) = Q::repeating::<Start>(word) {
                    // SAFETY: the view is that of a multi-instance column, which nothing changes meanwhile.
                    unsafe { run_instances(key, mask, &mut visit) }
                } else if mask == u64::MAX {
                    for step in 0..run {
                        visit(Visit::row(0, step));
                    }
                } else {
                    while mask != 0 {
                        visit(Visit::row(mask.trailing_zeros() as usize, 0));
                        mask &= mask - 1;
                    }
                }
            }
            first += run;
        }
    }
}

/// Visits each instance of the primary key in the rows of `mask`.
///
/// One flat loop over the slots has no branch that depends on how many instances an entity has.
///
/// # Safety
/// `key` is a current view of a multi-instance column.
#[inline(always)]
unsafe fn run_instances(key: Word<()>, mask: u64, visit: &mut impl FnMut(Visit)) {
    // SAFETY: as the caller promises.
    let bits = unsafe { &*key.bits };
    let (mut previous, mut instance) = (usize::MAX, 0);
    let mut visit_slot = |slot: usize, bit: usize| {
        instance = if bit == previous { instance + 1 } else { 0 };
        previous = bit;
        visit(Visit { bit, step: 0, slot, instance });
    };
    if mask == key.occupied {
        for (slot, &bit) in bits.iter().enumerate() {
            visit_slot(slot, bit.into());
        }
    } else {
        let mut rest = mask;
        while rest != 0 {
            let bit = rest.trailing_zeros() as usize;
            // SAFETY: a matching row holds the key.
            for slot in unsafe { key.slots(bit, 0, true) } {
                visit_slot(slot, bit);
            }
            rest &= rest - 1;
        }
    }
}
