//! The loops that run a query.

use std::ops::Range;

use super::term::{Place, Term, Visit};
use crate::change::Stamp;
use crate::entity::Entity;
use crate::kind::keying::{Keying, Start};
use crate::storage::{Location, MAX_ROWS, Regularity, Rows, SegmentId, Word};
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

    /// Copies the columns that the query may write, if a fork shares them.
    ///
    /// # Safety
    /// The caller has the right to write them, and no item of this query is alive.
    #[inline(never)]
    pub unsafe fn unshare(&self) {
        for &segment in self.segments() {
            let words = |rows: &Rows| 0..rows.len().div_ceil(64);
            if self.enter(segment).is_some_and(|entered| words(entered.1).any(|word| self.mask(entered, word) != 0)) {
                // SAFETY: as the caller promises.
                unsafe { Q::unshare(self.terms, segment) }
            }
        }
    }

    /// As `unshare`, for one segment.
    ///
    /// # Safety
    /// As for `unshare`.
    #[inline(always)]
    pub unsafe fn unshare_segment(&self, segment: SegmentId) {
        if Self::WRITES && self.scope.world.storage.may_share() {
            // SAFETY: as the caller promises.
            unsafe { Q::unshare(self.terms, segment) }
        }
    }

    /// The slots of the primary key's instances in a matching row. Where it does not repeat, any one number.
    #[inline(always)]
    pub fn instances(word: Q::InWord<'w>, bit: usize) -> Range<usize> {
        // SAFETY: only a multi-instance key repeats, and a matching row holds it.
        Q::repeating::<Start>(word).map_or(0..1, |key| unsafe { key.slots(bit, 0, true, Regularity::Unknown) })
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
        self.find_at(self.scope.world.storage.directory.get(entity)?)
    }

    /// As `find`, for a living entity's location.
    #[inline(always)]
    pub fn find_at(&self, location: Location) -> Option<(Q::InWord<'w>, usize)> {
        if self.scope.world.storage.is_dormant(location) && !self.scope.includes_dormant {
            return None;
        }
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
    pub unsafe fn run(&self, span: Span<'w>, visit: impl FnMut(Q::Item<'_>)) {
        let (first, end) = (span.words.start, span.words.end);
        // SAFETY: as the caller promises.
        unsafe { self.run_words(span.segments, move || first..end, visit) }
    }

    /// As `run`, for the same `words` of each segment. As a function they can be a constant.
    ///
    /// # Safety
    /// As for `run`.
    #[inline(always)]
    pub unsafe fn run_words(
        &self,
        mut segments: &'w [SegmentId],
        words: impl Fn() -> Range<usize> + Copy,
        mut visit: impl FnMut(Q::Item<'_>),
    ) {
        let dispatch = self.scope.world.storage.options.dispatch;
        // Two loops take turns, so that the one for plain arrays is small enough to enter a segment in a few cycles.
        loop {
            // SAFETY: as the caller promises.
            unsafe {
                if !Self::REPEATS {
                    segments = dispatch.run(
                        self,
                        &mut visit,
                        #[inline(always)]
                        move |scan, visit| scan.run_while_whole(segments, words(), visit),
                    );
                }
                let Some(&segment) = segments.split_off_first() else { return };
                dispatch.run(
                    self,
                    &mut visit,
                    #[inline(always)]
                    move |scan, visit| scan.run_by_words(segment, words(), visit),
                );
            }
        }
    }

    /// Runs segments until one has both matches and gaps, and returns those that are left.
    ///
    /// # Safety
    /// As for `run`, and the primary key does not repeat.
    #[inline(always)]
    unsafe fn run_while_whole(
        &self,
        mut segments: &'w [SegmentId],
        words: Range<usize>,
        visit: &mut impl FnMut(Q::Item<'_>),
    ) -> &'w [SegmentId] {
        while let Some((&segment, later)) = segments.split_first() {
            if let Some(terms) = Q::in_segment::<Start>(self.terms, self.place(segment)) {
                let rows = self.place(segment).rows();
                if rows.living - rows.resting != rows.len() || !Q::is_whole(terms, rows.len()) {
                    break;
                }
                let word = Q::in_word::<Start>(terms, words.start);
                for step in 0..rows.len().min(words.end.saturating_mul(64)).saturating_sub(words.start * 64) {
                    // SAFETY: every row matches, and its item is gone before the next is made.
                    visit(unsafe { Q::item::<Start>(word, Visit::regular(step, Regularity::OneEach)) });
                }
            }
            segments = later;
        }
        segments
    }

    /// # Safety
    /// As for `run`.
    #[inline(always)]
    unsafe fn run_by_words(&self, segment: SegmentId, words: Range<usize>, visit: &mut impl FnMut(Q::Item<'_>)) {
        let Some(entered @ (terms, rows)) = self.enter(segment) else { return };
        if rows.holes() > 0 && words.start == 0 {
            let storage = &self.scope.world.storage;
            storage.note_holes_passed(storage.segment(segment));
        }
        let (mut index, end, mut empty_words) = (words.start, rows.len().div_ceil(64).min(words.end), 0);
        while index < end {
            let mut mask = self.mask(entered, index);
            empty_words = if mask == 0 { empty_words + 1 } else { 0 };
            if empty_words == WORDS_BEFORE_SKIP {
                (index, empty_words) = (self.skip(entered, index + 1), 0);
                continue;
            }
            if mask != 0 {
                let word = Q::in_word::<Start>(terms, index);
                // SAFETY: each visit is to a matching row, and its item is gone before the next is made.
                let mut visit = |at: Visit| visit(unsafe { Q::item::<Start>(word, at) });
                if let Some(key) = Q::repeating::<Start>(word) {
                    // SAFETY: the view is that of a multi-instance column, which nothing changes meanwhile.
                    unsafe { run_instances(key, mask, &mut visit) }
                } else if mask == u64::MAX {
                    for step in 0..64 {
                        visit(Visit::row(0, step));
                    }
                } else {
                    while mask != 0 {
                        visit(Visit::row(mask.trailing_zeros() as usize, 0));
                        mask &= mask - 1;
                    }
                }
            }
            index += 1;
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
        visit(Visit { slot, instance, ..Visit::row(bit, 0) });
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
            for slot in unsafe { key.slots(bit, 0, true, Regularity::Unknown) } {
                visit_slot(slot, bit);
            }
            rest &= rest - 1;
        }
    }
}
