//! Visiting one match at a time: table by table, or merged into id order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::ops::{Range, RangeInclusive};

use super::scan::Scan;
use super::term::{Filter, Term, Visit};
use crate::entity::Entity;
use crate::kind::keying::Start;
use crate::storage::bitmap::mask_of;
use crate::storage::{Rows, SegmentId};

pub(super) const ALL_IDS: RangeInclusive<Entity> = Entity::NONE..=Entity::from_id(u64::MAX - 1);

/// Steps through the matches of some segments, in their order.
struct Walk<'w, Q: Term> {
    scan: Scan<'w, Q>,
    ids: RangeInclusive<Entity>,
    segments: &'w [SegmentId],
    entered: Option<(Q::InSegment<'w>, &'w Rows)>,
    /// The rows of the entered segment that lie after the present word, and within `ids`.
    rows: Range<usize>,
    word: Option<Q::InWord<'w>>,
    word_ids: &'w [Entity],
    /// The matching rows of the word that are not finished. The lowest is the present one.
    mask: u64,
    instance: usize,
}

impl<'w, Q: Term> Walk<'w, Q> {
    #[inline]
    fn new(scan: Scan<'w, Q>, segments: &'w [SegmentId], ids: RangeInclusive<Entity>) -> Self {
        Self { scan, ids, segments, entered: None, rows: 0..0, word: None, word_ids: &[], mask: 0, instance: 0 }
    }

    /// Moves on to the next word with a match.
    #[inline]
    fn advance(&mut self) -> Option<()> {
        loop {
            while let Some(entered) = self.entered.filter(|_| !self.rows.is_empty()) {
                let word = self.rows.start / 64;
                self.mask = self.scan.mask(entered, word) & mask_of(&self.rows, word);
                self.rows.start = word * 64 + 64;
                if self.mask != 0 {
                    (self.word, self.word_ids) =
                        (Some(Q::in_word::<Start>(entered.0, word)), &entered.1.ids[word * 64..]);
                    return Some(());
                }
                self.rows.start = self.scan.skip(entered, word + 1) * 64;
            }
            let segment = *self.segments.split_off_first()?;
            self.entered = self.scan.enter(segment);
            if let Some((_, rows)) = self.entered {
                self.rows =
                    rows.first_from(*self.ids.start())..rows.first_from(Entity::from_id(self.ids.end().id() + 1));
                let storage = &self.scan.scope.world.storage;
                if rows.holes() > 0 && self.rows.start == 0 {
                    storage.note_holes_passed(storage.segment(segment));
                }
            }
        }
    }

    /// The entity of the next visit.
    #[inline]
    fn peek(&mut self) -> Option<Entity> {
        if self.mask == 0 {
            self.advance()?;
        }
        Some(self.word_ids[self.mask.trailing_zeros() as usize])
    }

    #[inline(always)]
    fn next(&mut self) -> Option<(Q::InWord<'w>, Visit)> {
        if self.mask == 0 {
            self.advance()?;
        }
        let (word, bit) = (self.word?, self.mask.trailing_zeros() as usize);
        let slots = Scan::<Q>::instances(word, bit);
        let visit = Visit { slot: slots.start + self.instance, instance: self.instance, ..Visit::row(bit, 0) };
        if Scan::<Q>::REPEATS && visit.slot + 1 < slots.end {
            self.instance += 1;
        } else {
            (self.mask, self.instance) = (self.mask & (self.mask - 1), 0);
        }
        Some((word, visit))
    }
}

/// Merges the walks of several tables.
struct Merge<'w, Q: Term> {
    walks: Vec<Walk<'w, Q>>,
    /// The next entity of each walk that has one.
    heads: BinaryHeap<Reverse<(Entity, usize)>>,
}

impl<'w, Q: Term> Merge<'w, Q> {
    #[inline(never)]
    fn next(&mut self) -> Option<(Q::InWord<'w>, Visit)> {
        let mut head = self.heads.peek_mut()?;
        let walk = &mut self.walks[head.0.1];
        let next = walk.next();
        match walk.peek() {
            Some(entity) => head.0.0 = entity,
            None => _ = PeekMut::pop(head),
        }
        next
    }
}

/// The visits of a query, before they are turned into items.
pub(super) struct Visits<'w, Q: Term> {
    walk: Walk<'w, Q>,
    /// If there is one, `walk` is empty.
    merge: Option<Box<Merge<'w, Q>>>,
}

impl<'w, Q: Term> Visits<'w, Q> {
    #[inline]
    pub fn new(scan: Scan<'w, Q>) -> Self {
        if scan.scope.is_in_id_order {
            return Self::in_id_order(scan, ALL_IDS);
        }
        Self { walk: Walk::new(scan, scan.segments(), ALL_IDS), merge: None }
    }

    pub fn in_id_order(scan: Scan<'w, Q>, ids: RangeInclusive<Entity>) -> Self {
        let storage = &scan.scope.world.storage;
        let mut walks = Vec::new();
        let mut heads = BinaryHeap::new();
        for table in storage.by_table(scan.segments()) {
            let segments = storage.segments_from(table, *ids.start());
            let segments =
                &segments[..segments.partition_point(|&segment| storage.segment(segment).floor <= *ids.end())];
            let mut walk = Walk::new(scan, segments, ids.clone());
            if let Some(entity) = walk.peek() {
                heads.push(Reverse((entity, walks.len())));
                walks.push(walk);
            }
        }
        if walks.len() == 1 {
            return Self { walk: walks.remove(0), merge: None };
        }
        Self { walk: Walk::new(scan, &[], ids), merge: Some(Box::new(Merge { walks, heads })) }
    }

    /// Makes the next visit without borrowing anything, and gives its entity.
    pub fn next_entity(&mut self) -> Option<Entity> {
        let Some(merge) = &mut self.merge else { return self.walk.peek().inspect(|_| _ = self.walk.next()) };
        merge.heads.peek().map(|head| head.0.0).inspect(|_| _ = merge.next())
    }

    /// # Safety
    /// As for `Term::item`, apart from the visit's matching.
    #[inline(always)]
    pub unsafe fn next<'a>(&mut self) -> Option<Q::Item<'a>>
    where
        'w: 'a,
    {
        let (word, visit) = match self.walk.next() {
            Some(next) => next,
            None => self.merge.as_mut()?.next()?,
        };
        // SAFETY: a walk only stops at matches, and the rest is as the caller promises.
        Some(unsafe { Q::item::<Start>(word, visit) })
    }
}

/// The iterator of a [`Query`](crate::Query).
pub struct Iter<'w, Q: Term, F: Filter = ()>(Visits<'w, (Q, F)>);

impl<'w, Q: Term, F: Filter> Iter<'w, Q, F> {
    /// # Safety
    /// The caller has the right to all of the terms' uses for `'w`, has called `unshare`, and no two visits borrow one
    /// value mutably.
    #[inline]
    pub(super) unsafe fn new(scan: Scan<'w, (Q, F)>) -> Self {
        Self(Visits::new(scan))
    }
}

impl<'w, Q: Term, F: Filter> Iterator for Iter<'w, Q, F> {
    type Item = Q::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: as `new` requires, and no visit comes twice.
        unsafe { self.0.next() }.map(|(item, _)| item)
    }
}
