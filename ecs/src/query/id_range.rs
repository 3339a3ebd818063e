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
/// Where one id in so many is listed, at even steps, the processor sees for itself what comes next.
const DENSE_STRIDE: u64 = 8;
/// Segments whose numbers differ by a multiple of this share a bookmark.
const BOOKMARKS: usize = 8;
/// No location has this segment, not even [`Location::NOWHERE`].
const UNUSED: SegmentId = SegmentId::MAX;

impl<'w, Q: Term, F: Filter> Query<'w, Q, F> {
    /// Runs jobs on the current rayon pool, each with the part of the query that lies in its range of ids. This is the
    /// way to visit only the entities whose time has come: its cost does not depend on how many others there are.
    /// After a [fork](crate::World::fork), however, two or more jobs first copy all that the query may write.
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
        // A lone job copies from a fork only the segments that it reaches.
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
    /// Neighbours in a list mostly lie in the same few segments, so those stay entered.
    segments: [SegmentId; BOOKMARKS],
    /// Each is there once its segment is not [`UNUSED`]. It is `None` if nothing there can match.
    bookmarks: Bookmarks<'w, (Q, F)>,
}

impl<'q, 'w, Q: Term, F: Filter> IdRange<'q, 'w, Q, F> {
    #[inline(always)]
    fn new(scan: &'q Scan<'w, (Q, F)>, ids: RangeInclusive<Entity>, is_unshared: bool) -> Self {
        Self { scan, ids, is_unshared, segments: [UNUSED; _], bookmarks: [const { MaybeUninit::uninit() }; _] }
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
            let count = match looks_ahead {
                true => self.find::<true>(entities, &mut found),
                false => self.find::<false>(entities, &mut found),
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
        let stride = entities.get(1).map_or(u64::MAX, |second| second.id() - first.id());
        let is_dense = stride <= DENSE_STRIDE && last.id() - first.id() == stride * (entities.len() as u64 - 1);
        !is_dense && self.scan.scope.world.storage.living > ENTITIES_IN_CACHE
    }

    /// Writes the item of each of up to [`GROUP`] admitted entities that matches, and counts them. Apart from the
    /// visits, their cache misses overlap, and neither loop takes the other's registers.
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
            let Some((view, matches)) = self.bookmark(first.segment()).and_then(|mark| mark.find(scan, first)) else {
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

    #[inline(always)]
    fn bookmark(&mut self, segment: SegmentId) -> Option<&Bookmark<'w, (Q, F)>> {
        let place = segment as usize % BOOKMARKS;
        if self.segments[place] != segment {
            self.enter(segment, place);
        }
        // SAFETY: its segment is set.
        unsafe { self.bookmarks[place].assume_init_ref() }.as_ref()
    }

    #[inline(never)]
    fn enter(&mut self, segment: SegmentId, place: usize) {
        let exists = segment != Location::NOWHERE.segment();
        if exists && !self.is_unshared {
            // SAFETY: the query has the rights. A segment of which an item is alive has been unshared before.
            unsafe { self.scan.unshare_segment(segment) };
        }
        self.bookmarks[place].write(if exists { self.scan.enter(segment).map(Bookmark::new) } else { None });
        self.segments[place] = segment;
    }
}

type Bookmarks<'w, Q> = [MaybeUninit<Option<Bookmark<'w, Q>>>; BOOKMARKS];

/// A segment that has been entered.
struct Bookmark<'w, Q: Term> {
    entered: Entered<'w, Q>,
    /// Whether all its living entities match.
    is_whole: bool,
    /// All rows of a word if one view serves them, and otherwise none.
    reached: u64,
}

impl<'w, Q: Term> Bookmark<'w, Q> {
    #[inline(always)]
    fn new(entered: Entered<'w, Q>) -> Self {
        let Entered { terms, rows } = entered;
        let is_whole = rows.resting == 0 && Q::is_whole(terms, rows.living);
        Self { entered, is_whole, reached: if Q::reach(terms) == Reach::Row { 0 } else { u64::MAX } }
    }

    /// The view of a living entity that matches, and the rows of its word that the view serves if they live.
    #[inline(always)]
    fn find(&self, scan: &Scan<'w, Q>, at: Location) -> Option<(Q::View<'w>, u64)> {
        let matches = if self.is_whole { u64::MAX } else { scan.mask(self.entered, at.row() / 64) };
        let is_match = matches >> (at.row() % 64) & 1 == 1;
        is_match.then(|| (Q::view::<Start>(self.entered.terms, at.row()), matches & self.reached))
    }
}
