//! Queries: visiting the entities that hold some components.
//!
//! Inlining is forced only in a release build. A debug build would else compile a term again in each query that has it,
//! and a whole query again after each edit to its system.
#![allow(unsafe_code)]

mod array_mode;
mod borrows;
mod column_slice;
mod combinations;
mod composite;
mod cursor;
mod dynamic;
mod extras;
mod filters;
mod id_range;
mod iter;
mod listed;
mod parallel;
mod picked;
mod reading;
mod scan;
mod slices;
mod sorted;
mod split;
mod term;
mod visits;
mod walk;

pub use array_mode::All;
pub use column_slice::ColumnSlice;
pub use combinations::Combinations;
pub use composite::{Reading, TermStruct};
pub use dynamic::DynamicQuery;
pub use extras::{Has, Instance};
pub use filters::{Added, Changed, Or, With, Without};
pub use id_range::IdRange;
pub use iter::Iter;
pub use picked::Picked;
pub use reading::{Lending, ReadItem, ReadIter};
use scan::Scan;
pub(crate) use scan::Scope;
pub use slices::Sliced;
pub use term::{Filter, Place, ReadOnly, Term, Visit};
use visits::Visits;

use crate::change::Stamp;
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::kind::keying::{Iterable, Start};
use crate::uses::Verdict;
use crate::world::World;

/// The entities that match the terms `Q` and pass the filter `F`. It comes from [`World::query`], or is a system's
/// parameter. [`Term`] lists the terms.
///
/// The first term that names a component is the *primary key*: an entity is visited once for each instance of it.
///
/// ```
/// use cogline_ecs::{All, Component, World};
///
/// #[derive(Component)]
/// #[component(multi)]
/// struct Lamp { watts: u32 }
/// #[derive(Component)]
/// struct Battery { charge: u32 }
///
/// let mut world = World::new();
/// world.spawn((Battery { charge: 100 }, Lamp { watts: 5 }, Lamp { watts: 20 }));
///
/// // Two visits, each with the one battery.
/// world.query::<(&Lamp, &mut Battery)>().for_each(|(lamp, battery)| battery.charge -= lamp.watts);
/// // One visit, with both lamps.
/// for (battery, lamps) in world.query::<(&Battery, All<&Lamp>)>() {
///     assert_eq!((battery.charge, lamps.len()), (75, 2));
/// }
/// ```
pub struct Query<'w, Q: Term, F: Filter = ()> {
    scan: Scan<'w, (Q, F)>,
}

/// Refuses terms that borrow one type twice, once mutably. Returns whether that must be asked again at run time.
///
/// Each public call evaluates it as a constant of its own, so that the compiler's message points at the user's line.
pub(crate) const fn is_undecided<Q: Term>() -> bool {
    match Q::USES.verdict() {
        Verdict::Clash(identity) => panic!("{}", identity.borrowed_twice),
        verdict => matches!(verdict, Verdict::AskAtRunTime),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn check<Q: Term>(is_undecided: bool) -> Result<()> {
    is_undecided.then(|| Q::USES.clash()).flatten().map_or(Ok(()), |name| Err(Error::BorrowConflict { name }))
}

impl World {
    /// The entities that match `Q`. There is nothing to prepare or keep: making a query costs nanoseconds.
    ///
    /// # Panics
    /// If `Q` borrows a generic component type twice, once mutably. For any other type, that does not compile.
    #[inline]
    pub fn query<Q: Term>(&mut self) -> Query<'_, Q> {
        self.checked_query(const { is_undecided::<Q>() })
    }

    /// The entities that match `Q` and pass `F`.
    ///
    /// # Panics
    /// As [`query`](Self::query).
    #[inline]
    pub fn query_filtered<Q: Term, F: Filter>(&mut self) -> Query<'_, Q, F> {
        self.checked_query(const { is_undecided::<(Q, F)>() })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn checked_query<Q: Term, F: Filter>(&mut self, is_undecided: bool) -> Query<'_, Q, F> {
        check::<(Q, F)>(is_undecided).unwrap_or_else(|error| panic!("{error}"));
        self.storage.tidy();
        // SAFETY: the terms were just checked, and the world is borrowed mutably.
        unsafe { Query::new(Scope::of(self)) }
    }

    /// A query that only reads, and so can share the world.
    #[inline]
    pub fn view<Q: ReadOnly>(&self) -> Query<'_, Q> {
        self.view_filtered()
    }

    /// As [`view`](Self::view), with a filter.
    #[inline]
    pub fn view_filtered<Q: ReadOnly, F: Filter>(&self) -> Query<'_, Q, F> {
        // SAFETY: it only reads, and the world is borrowed.
        unsafe { Query::new(Scope::of(self)) }
    }
}

impl<'w, Q: Term, F: Filter> Query<'w, Q, F> {
    /// # Safety
    /// `check` passes for `Q`, and for `'w` nothing else writes what the terms use or reads what they write.
    #[inline]
    pub(crate) unsafe fn new(scope: Scope<'w>) -> Self {
        Self { scan: Scan { scope, terms: <(Q, F)>::in_world(scope.world) } }
    }

    /// Makes `for_each` and the iterators run in id order, in either layout. Merging tables costs some speed.
    #[must_use]
    pub fn in_id_order(mut self) -> Self {
        self.scan.scope.is_in_id_order = true;
        self
    }

    /// Takes in dormant entities too.
    #[must_use]
    pub fn including_dormant(mut self) -> Self {
        self.scan.scope.includes_dormant = true;
        self
    }

    /// Makes [`Added`] and [`Changed`] count from this moment. By default they count from the system's last run, and
    /// outside a system from the world's beginning.
    #[must_use]
    pub fn since(mut self, stamp: Stamp) -> Self {
        self.scan.scope.since = stamp;
        self
    }

    /// The same query for a shorter time, to give away or to adapt while this one is kept.
    #[inline]
    pub fn reborrow(&mut self) -> Query<'_, Q, F> {
        // SAFETY: it has this query's rights, and this query is borrowed mutably meanwhile.
        unsafe { Query::new(self.scan.scope) }
    }

    /// The scan, with all that it may write made the world's own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ready_to_write(&mut self) -> &Scan<'w, (Q, F)> {
        if Scan::<Q>::WRITES && self.scan.scope.world.storage.may_share() {
            // SAFETY: the query has the rights, and as it is borrowed mutably none of its items is alive.
            unsafe { self.scan.unshare() };
        }
        &self.scan
    }

    /// Calls `visit` for each match. This is the fastest way through a query: full columns run as vectorised loops.
    #[inline]
    pub fn for_each(&mut self, mut visit: impl FnMut(Q::Item<'_>)) {
        let visits = Visits::new(*self.ready_to_write());
        // SAFETY: the query has the rights and has unshared.
        unsafe {
            visits.for_each(
                #[inline(always)]
                move |(item, _)| visit(item),
            );
        }
    }

    /// An iterator over any query but one whose primary key repeats while another term writes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn iter_mut(&mut self) -> Iter<'_, Q, F>
    where
        Q::After<Start>: Iterable,
    {
        self.reborrow().into_iter()
    }

    /// As [`get`](Self::get), to write to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn get_mut(&mut self, entity: Entity) -> Option<Q::Item<'_>> {
        let location = self.scan.scope.world.storage.directory.get(entity)?;
        // SAFETY: the query has the rights, and is borrowed mutably for as long as the item lives.
        unsafe {
            self.scan.unshare_segment(location.segment());
            self.scan.find_at(location).map(|found| Scan::<(Q, F)>::first_item(found).0)
        }
    }

    /// The items of several entities at once. `None` if one does not match, or is named twice.
    pub fn get_many_mut<const N: usize>(&mut self, entities: [Entity; N]) -> Option<[Q::Item<'_>; N]> {
        if (0..N).any(|index| entities[..index].contains(&entities[index]) || !self.contains(entities[index])) {
            return None;
        }
        // SAFETY: as in `get_mut`, and different entities borrow different values.
        unsafe {
            let locations = entities.iter().filter_map(|&entity| self.scan.scope.world.storage.directory.get(entity));
            locations.for_each(|location| self.scan.unshare_segment(location.segment()));
            Some(entities.map(|entity| self.scan.get(entity).expect("it was just found").0))
        }
    }

    /// The item of the only entity that matches. `None` if there is none, or more than one.
    pub fn single(&mut self) -> Option<Q::Item<'_>> {
        self.get_mut(self.scan.only_entity()?)
    }

    /// Whether the entity matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.scan.find(entity).is_some()
    }

    /// How many visits the query makes.
    pub fn count(&self) -> usize {
        self.scan.count()
    }

    /// Whether nothing matches.
    pub fn is_empty(&self) -> bool {
        self.scan.is_empty()
    }
}

impl<Q: ReadOnly, F: Filter> Clone for Query<'_, Q, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q: ReadOnly, F: Filter> Copy for Query<'_, Q, F> {}

impl<'w, Q: Term<After<Start>: Iterable>, F: Filter> IntoIterator for Query<'w, Q, F> {
    type Item = Q::Item<'w>;
    type IntoIter = Iter<'w, Q, F>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_iter(mut self) -> Self::IntoIter {
        // SAFETY: the query gives up its rights, and in an iterable one no two visits borrow one value mutably.
        unsafe { Iter::new(*self.ready_to_write()) }
    }
}

impl<'a, Q: Term<After<Start>: Iterable>, F: Filter> IntoIterator for &'a mut Query<'_, Q, F> {
    type Item = Q::Item<'a>;
    type IntoIter = Iter<'a, Q, F>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
