//! Visiting lists of entities in parallel, where each job has a range of ids to itself.

use std::mem::MaybeUninit;
use std::ops::RangeInclusive;

use super::Query;
use super::scan::{Entered, Scan};
use super::term::{Filter, Term};
use crate::entity::Entity;
use crate::kind::keying::Start;
use crate::storage::{Location, Reach, SegmentId};
use crate::threads;

/// How many entities are found before any is visited.
const GROUP: usize = 128;
/// How many visits pass between the look at an item and its own visit.
const LOOK_AHEAD: usize = 8;
/// A world with no more entities than this lies in the cache, and gains nothing by looking ahead.
const ENTITIES_IN_CACHE: usize = 8192;
/// Where one id in so many is listed, the processor sees for itself what comes next.
const DENSE_STRIDE: u64 = 4;
/// Segments whose numbers differ by a multiple of this share a bookmark.
const BOOKMARKS: usize = 8;

impl<'w, Q: Term, F: Filter> Query<'w, Q, F> {
    /// Runs jobs on the current rayon pool, each with the part of the query that lies in its range of ids. This is the
    /// way to visit only the entities whose time has come: its cost does not depend on how many others there are.
    ///
    /// A job may carry whatever it needs to itself, such as the timers of its ids and a list for its results.
    ///
    /// ```
    /// # use cogline_ecs::{Component, Entity, World};
    /// #[derive(Component)]
    /// struct Eggs(u32);
    ///
    /// let mut world = World::new();
    /// let hens = [1, 2, 3, 4].map(|eggs| world.spawn(Eggs(eggs)));
    /// let laying = [hens[0], hens[1], hens[3]];
    /// let mut baskets = [0, 0];
    ///
    /// let coops = laying.chunks(2).zip(&mut baskets);
    /// let jobs = coops.map(|(coop, basket)| (coop[0]..=coop[coop.len() - 1], (coop, basket)));
    /// world.query::<&mut Eggs>().par_split_by_id(jobs, |range, (coop, basket)| {
    ///     range.visit(coop, |_| {}, |_, eggs| *basket += std::mem::take(&mut eggs.0));
    /// });
    /// assert_eq!(baskets, [3, 4]);
    /// ```
    ///
    /// # Panics
    /// If the ranges do not ascend, or overlap.
    pub fn par_split_by_id<'q, J: Send>(
        &'q mut self,
        jobs: impl IntoIterator<Item = (RangeInclusive<Entity>, J)>,
        work: impl Fn(&mut IdRange<'q, 'w, Q, F>, J) + Sync,
    ) {
        let mut jobs = jobs.into_iter().peekable();
        let Some(first) = jobs.next() else { return };
        let is_unshared = jobs.peek().is_some();
        if is_unshared {
            self.ready_to_write();
        }
        let scan = &self.scan;
        let run = |(ids, job)| work(&mut IdRange::new(scan, ids, is_unshared), job);
        if !is_unshared {
            return run(first);
        }
        let mut taken = None;
        let jobs = std::iter::once(first).chain(jobs).inspect(|(ids, _)| {
            assert!(taken < Some(*ids.start()), "the ranges of `par_split_by_id` must ascend and not overlap");
            taken = Some(*ids.start().max(ids.end()));
        });
        threads::for_each(jobs, run);
    }
}

/// The part of a query that one job of [`Query::par_split_by_id`] has to itself.
pub struct IdRange<'q, 'w, Q: Term, F: Filter = ()> {
    scan: &'q Scan<'w, (Q, F)>,
    /// The ids that have not been passed yet.
    ids: RangeInclusive<Entity>,
    /// Whether all that the query may write is the world's own already.
    is_unshared: bool,
    bookmarks: [Bookmark<'w, (Q, F)>; BOOKMARKS],
}

impl<'q, 'w, Q: Term, F: Filter> IdRange<'q, 'w, Q, F> {
    #[inline(always)]
    fn new(scan: &'q Scan<'w, (Q, F)>, ids: RangeInclusive<Entity>, is_unshared: bool) -> Self {
        Self { scan, ids, is_unshared, bookmarks: [Bookmark::NONE; _] }
    }

    /// Visits those of the listed entities that match, with the item that [`Query::get_mut`] gives, and says how many
    /// they were. No entity comes twice, so items may be kept and used together later.
    ///
    /// `look_ahead` is a hint, as in [`Picked::looking_ahead`](crate::Picked::looking_ahead).
    ///
    /// # Panics
    /// Unless the ids lie in the range and ascend, from one call to the next too.
    #[inline(always)]
    pub fn visit(
        &mut self,
        entities: &[Entity],
        look_ahead: impl Fn(&Q::Item<'q>),
        mut visit: impl FnMut(Entity, Q::Item<'q>),
    ) -> usize {
        let looks_ahead = self.admit(entities);
        let mut found = [const { MaybeUninit::uninit() }; GROUP];
        let mut visited = 0;
        for entities in entities.chunks(GROUP) {
            let count = if looks_ahead {
                self.find::<true>(entities, &mut found)
            } else {
                self.find::<false>(entities, &mut found)
            };
            let found = &found[..count];
            let mut ahead = if looks_ahead { found } else { &[] }.iter();
            // SAFETY: `find` has written as many as it counts. Each is looked at before it is moved out, and that once.
            unsafe {
                for upcoming in ahead.by_ref().take(LOOK_AHEAD) {
                    look_ahead(&upcoming.assume_init_ref().1);
                }
                for next in found {
                    if let Some(upcoming) = ahead.next() {
                        look_ahead(&upcoming.assume_init_ref().1);
                    }
                    let (entity, item) = next.assume_init_read();
                    visit(entity, item);
                }
            }
            visited += count;
        }
        visited
    }

    /// Takes the ids up to the list's last out of the range, and says whether it pays to look ahead in the list.
    #[inline]
    fn admit(&mut self, entities: &[Entity]) -> bool {
        let (Some(&first), Some(&last)) = (entities.first(), entities.last()) else { return false };
        let is_in_range = self.ids.contains(&first) && self.ids.contains(&last);
        assert!(
            is_in_range && entities.is_sorted_by(|a, b| a < b),
            "an `IdRange` takes its own ids, once and in order"
        );
        self.ids = match last.id().checked_add(1) {
            Some(next) => Entity::from_id(next)..=*self.ids.end(),
            None => last..=Entity::from_id(0),
        };
        let is_scattered = last.id() - first.id() > entities.len() as u64 * DENSE_STRIDE;
        is_scattered && self.scan.scope.world.storage.living > ENTITIES_IN_CACHE
    }

    /// Writes the item of each admitted entity that matches, and counts them. Apart from the visits, their cache misses
    /// overlap, and neither loop takes the other's registers.
    #[inline(never)]
    fn find<const LOOKS_AHEAD: bool>(
        &mut self,
        entities: &[Entity],
        found: &mut [MaybeUninit<(Entity, Q::Item<'q>)>; GROUP],
    ) -> usize {
        let scan = self.scan;
        let mut locations = [const { MaybeUninit::uninit() }; GROUP];
        let locations = scan.scope.world.storage.directory.locate(entities, &mut locations);
        let (mut next, mut count) = (0, 0);
        while let Some(&first) = locations.get(next) {
            let bookmark = &mut self.bookmarks[first.segment() as usize % BOOKMARKS];
            // SAFETY: the query has the rights. A segment of which an item is alive has been unshared before.
            let Some((view, matches)) = (unsafe { bookmark.find(scan, first, self.is_unshared) }) else {
                next += 1;
                continue;
            };
            let mut row = first.row();
            loop {
                if LOOKS_AHEAD {
                    <(Q, F)>::prefetch(view, row);
                }
                // SAFETY: the row matches and the view reaches it. The query has the rights and has unshared the
                // segment. No other range has the entity, and this one admits it once.
                let (item, _) = unsafe { Scan::<(Q, F)>::first_item((view, row)) };
                found[count % GROUP].write((entities[next], item));
                (next, count) = (next + 1, count + 1);
                // Neighbours in the list often lie in one word, and then share the view.
                match locations.get(next) {
                    Some(at) if at.word() == first.word() && matches >> (at.row() % 64) & 1 == 1 => row = at.row(),
                    _ => break,
                }
            }
        }
        count
    }
}

/// A segment in which an entity has been found. Neighbours in a list mostly lie in the same few.
struct Bookmark<'w, Q: Term> {
    segment: SegmentId,
    /// Whether all its living entities match.
    is_whole: bool,
    /// All rows of a word if one view serves them, and otherwise none.
    reached: u64,
    /// It is there once `segment` is one.
    entered: MaybeUninit<Option<Entered<'w, Q>>>,
}

impl<'w, Q: Term> Bookmark<'w, Q> {
    /// No location has this number.
    const NONE: Self = Self { segment: SegmentId::MAX, is_whole: false, reached: 0, entered: MaybeUninit::uninit() };

    /// The view of a row that matches, and the matching rows of its word that the view reaches besides.
    ///
    /// # Safety
    /// As for `Scan::unshare_segment`, unless that has been done.
    #[inline(always)]
    unsafe fn find(&mut self, scan: &Scan<'w, Q>, at: Location, is_unshared: bool) -> Option<(Q::View<'w>, u64)> {
        if self.segment != at.segment() {
            // SAFETY: as the caller promises.
            unsafe { self.enter(scan, at.segment(), is_unshared) };
        }
        // SAFETY: a segment has been entered.
        let entered = unsafe { self.entered.assume_init_ref() }.as_ref()?;
        let matches = if self.is_whole { u64::MAX } else { scan.mask(*entered, at.row() / 64) };
        let is_match = matches >> (at.row() % 64) & 1 == 1;
        is_match.then(|| (Q::view::<Start>(entered.terms, at.row()), matches & self.reached))
    }

    /// # Safety
    /// As for `find`.
    #[inline(never)]
    unsafe fn enter(&mut self, scan: &Scan<'w, Q>, segment: SegmentId, is_unshared: bool) {
        let exists = segment != Location::NOWHERE.segment();
        if exists && !is_unshared {
            // SAFETY: as the caller promises.
            unsafe { scan.unshare_segment(segment) };
        }
        let entered = self.entered.write(if exists { scan.enter(segment) } else { None });
        if let Some(Entered { terms, rows }) = *entered {
            self.is_whole = rows.resting == 0 && Q::is_whole(terms, rows.living);
            self.reached = if Q::reach(terms) == Reach::Row { 0 } else { u64::MAX };
        }
        self.segment = segment;
    }
}
