//! The terms that never filter: `Option`, `Has`, `Entity` and `Instance`.

use std::marker::PhantomData;

use super::filters::With;
use super::term::{Place, ReadOnly, Term, Visit};
use crate::component::Component;
use crate::dispatch::prefetch;
use crate::entity::Entity;
use crate::kind::keying::{Keying, Once};
use crate::storage::{Regularity, SegmentId};
use crate::uses::Uses;
use crate::world::World;

// SAFETY: it asks `Q` only for rows that `Q` matches, and declares the same uses.
unsafe impl<Q: Term> Term for Option<Q> {
    type Item<'a> = Option<Q::Item<'a>>;
    type After<K: Keying> = Q::After<K::BeforeOptional>;
    type InWorld<'w> = Q::InWorld<'w>;
    type InSegment<'w> = Option<Q::InSegment<'w>>;
    type InWord<'w> = Option<(Q::InWord<'w>, u64)>;
    const USES: Uses = Q::USES;

    #[inline(always)]
    fn in_world(world: &World) -> Self::InWorld<'_> {
        Q::in_world(world)
    }

    #[inline(always)]
    unsafe fn unshare(world: Self::InWorld<'_>, segment: SegmentId) {
        // SAFETY: as the caller promises.
        unsafe { Q::unshare(world, segment) }
    }

    #[inline(always)]
    fn in_segment<'w, K: Keying>(world: Self::InWorld<'w>, place: Place<'w>) -> Option<Self::InSegment<'w>> {
        Some(Q::in_segment::<Once>(world, place))
    }

    #[inline(always)]
    fn is_whole(segment: Self::InSegment<'_>, rows: usize) -> bool {
        segment.is_none_or(|segment| Q::is_whole(segment, rows))
    }

    #[inline(always)]
    fn mask<K: Keying>(_: Self::InSegment<'_>, _: usize) -> u64 {
        u64::MAX
    }

    #[inline(always)]
    fn in_word<'w, K: Keying>(segment: Self::InSegment<'w>, word: usize) -> Self::InWord<'w> {
        segment.map(|segment| (Q::in_word::<Once>(segment, word), Q::mask::<Once>(segment, word)))
    }

    #[inline(always)]
    fn regularity(segment: Self::InSegment<'_>, living: usize) -> Regularity {
        segment.map_or(Regularity::OneEach, |segment| Q::regularity(segment, living))
    }

    #[inline(always)]
    fn prefetch(word: Self::InWord<'_>, visit: Visit) {
        if let Some((word, _)) = word {
            Q::prefetch(word, visit);
        }
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a, K: Keying>(word: Self::InWord<'w>, visit: Visit) -> Self::Item<'a> {
        let ((word, mask), bit) = (word?, visit.bit + visit.step);
        let visit = match visit.regularity {
            Regularity::Unknown if mask >> bit & 1 == 0 => return None,
            Regularity::Unknown => Visit { bit, step: 0, ..visit },
            _ => visit,
        };
        // SAFETY: the row matches `Q`, and the rest is as the caller promises.
        Some(unsafe { Q::item::<Once>(word, visit) })
    }
}

// SAFETY: `Q` only reads.
unsafe impl<Q: ReadOnly> ReadOnly for Option<Q> {}

/// A term that gives whether the entity holds `T`, without borrowing it.
pub struct Has<T>(PhantomData<T>);

// SAFETY: it borrows nothing.
unsafe impl<T: Component> Term for Has<T> {
    type Item<'a> = bool;
    type After<K: Keying> = K;
    type InWorld<'w> = <With<T> as Term>::InWorld<'w>;
    /// The column, or the answer for every entity.
    type InSegment<'w> = Result<<With<T> as Term>::InSegment<'w>, bool>;
    type InWord<'w> = u64;
    const USES: Uses = With::<T>::USES;

    #[inline(always)]
    fn in_world(world: &World) -> Self::InWorld<'_> {
        With::<T>::in_world(world)
    }

    #[inline(always)]
    fn in_segment<'w, K: Keying>(world: Self::InWorld<'w>, place: Place<'w>) -> Option<Self::InSegment<'w>> {
        Some(match With::<T>::in_segment::<K>(world, place) {
            Some(column) if column.holders() < place.rows().living => Ok(column),
            column => Err(column.is_some()),
        })
    }

    #[inline(always)]
    fn is_whole(column: Self::InSegment<'_>, _: usize) -> bool {
        column.is_err()
    }

    #[inline(always)]
    fn mask<K: Keying>(_: Self::InSegment<'_>, _: usize) -> u64 {
        u64::MAX
    }

    #[inline(always)]
    fn in_word<'w, K: Keying>(column: Self::InSegment<'w>, word: usize) -> Self::InWord<'w> {
        column.map_or_else(|is_held| if is_held { u64::MAX } else { 0 }, |column| column.present().word(word))
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a, K: Keying>(present: Self::InWord<'w>, visit: Visit) -> Self::Item<'a> {
        // A step passes the end of the word only where all words are alike.
        present >> ((visit.bit + visit.step) % 64) & 1 == 1
    }
}

// SAFETY: it borrows nothing.
unsafe impl<T: Component> ReadOnly for Has<T> {}

// SAFETY: every visited row has an id.
unsafe impl Term for Entity {
    type Item<'a> = Entity;
    type After<K: Keying> = K;
    type InWorld<'w> = ();
    type InSegment<'w> = *const Entity;
    type InWord<'w> = *const Entity;
    const USES: Uses = Uses::NOTHING;

    #[inline(always)]
    fn in_world(_: &World) {}

    #[inline(always)]
    fn in_segment<'w, K: Keying>((): Self::InWorld<'w>, place: Place<'w>) -> Option<Self::InSegment<'w>> {
        Some(place.rows().ids.as_ptr())
    }

    #[inline(always)]
    fn is_whole(_: *const Entity, _: usize) -> bool {
        true
    }

    #[inline(always)]
    fn mask<K: Keying>(_: *const Entity, _: usize) -> u64 {
        u64::MAX
    }

    #[inline(always)]
    fn in_word<'w, K: Keying>(ids: Self::InSegment<'w>, word: usize) -> Self::InWord<'w> {
        ids.wrapping_add(word * 64)
    }

    #[inline(always)]
    fn prefetch(ids: *const Entity, visit: Visit) {
        prefetch(ids.wrapping_add(visit.bit + visit.step));
    }

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a, K: Keying>(ids: Self::InWord<'w>, visit: Visit) -> Self::Item<'a> {
        // SAFETY: the visit is to a row of the segment.
        unsafe { *ids.add(visit.bit + visit.step) }
    }
}

// SAFETY: it borrows nothing.
unsafe impl ReadOnly for Entity {}

/// A term that gives a `usize`: which of the entity's instances of the primary key this visit is to, from 0.
pub struct Instance;

// SAFETY: it borrows nothing.
unsafe impl Term for Instance {
    type Item<'a> = usize;
    type After<K: Keying> = K;
    type InWorld<'w> = ();
    type InSegment<'w> = ();
    type InWord<'w> = ();
    const USES: Uses = Uses::NOTHING;

    #[inline(always)]
    fn in_world(_: &World) {}

    #[inline(always)]
    fn in_segment<'w, K: Keying>((): Self::InWorld<'w>, _: Place<'w>) -> Option<Self::InSegment<'w>> {
        Some(())
    }

    #[inline(always)]
    fn is_whole((): (), _: usize) -> bool {
        true
    }

    #[inline(always)]
    fn mask<K: Keying>((): (), _: usize) -> u64 {
        u64::MAX
    }

    #[inline(always)]
    fn in_word<'w, K: Keying>((): Self::InSegment<'w>, _: usize) -> Self::InWord<'w> {}

    #[inline(always)]
    unsafe fn item<'a, 'w: 'a, K: Keying>((): Self::InWord<'w>, visit: Visit) -> Self::Item<'a> {
        visit.instance
    }
}

// SAFETY: it borrows nothing.
unsafe impl ReadOnly for Instance {}
